/* Sends alerts to the webhooks, in order and at least once. Each has a thread of its own, so that
 * one which hangs delays no other. */
#pragma once

#include "hub/lab.h"

struct notifier;

/* `urls` may be empty. */
struct notifier *notifier_create(const struct lab *lab, const json_t *urls, struct error *error);
/* From any thread. Both accept NULL. */
void notifier_wake(struct notifier *notifier);
void notifier_destroy(struct notifier *notifier);
