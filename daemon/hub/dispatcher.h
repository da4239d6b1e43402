/* Keeps the queue moving. It ends the leases of silent agents, assigns jobs, and drives the hub's
 * own slots as an agent drives its own. */
#pragma once

#include "hub/lab.h"

struct dispatcher;

/* Recovers from the last stop, and starts the lab's dispatcher thread. `identity` has the hub's id,
 * name, version, platforms and workers, and must outlive the dispatcher. */
struct dispatcher *dispatcher_create(const struct lab *lab, const struct host_report *identity,
                                     struct error *error);
/* Stops the jobs that run here and puts them back in the queue. Accepts NULL. */
void dispatcher_destroy(struct dispatcher *dispatcher);
/* Gives queued jobs to free machines. It also fails the jobs whose only machine is retired, no
 * longer fits, or has been offline for too long. */
void assign_jobs(const struct lab *lab, struct db *db);
