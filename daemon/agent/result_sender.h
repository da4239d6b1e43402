/* The thread that sends an agent's progress and results to the hub, so that no job waits for the
 * network. */
#pragma once

#include "agent/hub_client.h"
#include "agent/spool.h"

struct result_sender;

struct result_sender *result_sender_create(struct hub_client *hub, struct spool *spool,
                                           struct error *error);
/* Accepts NULL. */
void result_sender_destroy(struct result_sender *sender);

/* Only a job's latest progress is sent, at most once a second. */
void result_sender_report(struct result_sender *sender, struct progress_report report);
/* There is a new result, or the hub is back. */
void result_sender_wake(struct result_sender *sender);
