/* The event loop of the asynchronous strategies, watched for stalls. */
#pragma once

#include "worker/work.h"

#include <uv.h>

uv_loop_t *loop_get(void);
/* A lane per operation, with a warning when libuv's pool cannot serve them all at once. */
void loop_plan(struct work *work);
/* Calls the strategy's `begin`, runs the loop until nothing is left, and records the longest time
 * that it could not poll. */
void loop_iterate(struct work *work);
/* A count or descriptor, or a negative errno. Readies the request for its next use. */
int64_t loop_take_result(uv_fs_t *request);
