/* The event loop of the asynchronous strategies, watched for stalls. */
#pragma once

#include "worker/work.h"

#include <uv.h>

extern uv_loop_t event_loop;

void loop_init(struct work *work);
/* Also plans a lane per operation, with a warning when libuv's pool cannot serve them all at once.
 */
void loop_plan(struct work *work);
/* Calls the strategy's `begin`, runs the loop until nothing is left, and records the longest time
 * that it could not poll. */
void loop_iterate(struct work *work);
