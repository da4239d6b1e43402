/* The thread that carries an agent's progress and results to the hub, so that no job waits for the
 * network. */
#pragma once

#include "agent/hub_client.h"
#include "agent/spool.h"

struct result_sender;

struct result_sender *result_sender_create(struct hub_client *hub_client, struct spool *spool,
                                           struct error *error);
/* Accepts NULL. */
void result_sender_destroy(struct result_sender *result_sender);

/* Takes `progress`. Only a job's latest is sent, at most once a second. */
void result_sender_report(struct result_sender *result_sender, const json_t *claim,
                          json_t *progress);
/* There is a new result, or the hub is back. */
void result_sender_wake(struct result_sender *result_sender);
