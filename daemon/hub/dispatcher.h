/* Keeps the queue moving: ends the leases of silent agents, assigns jobs, and drives the hub's own
 * pool as an agent drives its own. */
#pragma once

#include "hub/lab.h"

struct dispatcher;

/* `identity` is the hub's machine as machines_join() takes it, less what its host offers. Recovers
 * from the last stop, and starts the lab's dispatcher thread. */
struct dispatcher *dispatcher_create(const struct lab *lab, const json_t *identity,
                                     struct error *error);
/* Stops the jobs that run here and puts them back in the queue. Accepts NULL. */
void dispatcher_destroy(struct dispatcher *dispatcher);
