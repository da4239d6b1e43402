/* Sends alerts to the webhooks, in order and at least once. Each has a thread of its own, so that
 * one which hangs delays no other. */
#pragma once

#include "hub/lab.h"

struct notifier;

/* It starts without webhooks. */
struct notifier *notifier_create(const struct lab *lab);
/* A webhook that stays keeps its place and its pause, and a new one gets the alerts from now on.
 * A failure changes nothing. This waits for the store, and is for one thread at a time. */
int notifier_set_urls(struct notifier *notifier, struct strings urls, struct error *error);
/* From any thread. Both accept NULL. */
void notifier_wake(struct notifier *notifier);
void notifier_destroy(struct notifier *notifier);
