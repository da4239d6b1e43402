/* Sends alerts to the webhooks, in order and at least once. Each has a thread of its own, so that
 * one which hangs delays no other. */
#pragma once

#include "hub/lab.h"

struct notifier;

/* There may be no `urls`. The strings are not copied. */
struct notifier *notifier_create(const struct lab *lab, struct strings urls, struct error *error);
/* From any thread. Both accept NULL. */
void notifier_wake(struct notifier *notifier);
void notifier_destroy(struct notifier *notifier);
