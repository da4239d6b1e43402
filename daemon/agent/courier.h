/* The thread that carries an agent's progress and results to the hub, so that no job waits for the
 * network. */
#pragma once

#include "agent/spool.h"
#include "agent/uplink.h"

struct courier;

struct courier *courier_create(struct uplink *uplink, struct spool *spool, struct error *error);
/* Accepts NULL. */
void courier_destroy(struct courier *courier);

/* Takes `progress`. Only a job's latest is sent, at most once a second. */
void courier_report(struct courier *courier, const json_t *claim, json_t *progress);
/* There is a new result, or the hub is back. */
void courier_wake(struct courier *courier);
