/* Keeps the queue moving. It ends the leases of silent agents, assigns jobs, and drives the hub's
 * own slots as an agent drives its own. */
#pragma once

#include "hub/lab.h"
#include "os/secret.h"

/* Set `lab` and `identity`, and zero the rest. */
struct dispatcher {
    const struct lab *lab;
    const struct host_report *identity; /* the hub's id, name, version, platforms and workers */
    struct slots *slots;
    struct secret stored_report; /* its digest */
    int64_t next_report_ns;
    struct strings silent; /* machines whose loss has yet to be stored */
    struct arena arena;
};

/* Recovers from the last stop, and starts the lab's dispatcher thread. */
int dispatcher_start(struct dispatcher *dispatcher, struct error *error);
/* Stops the jobs that run here and puts them back in the queue. Call it after a failed start too.
 */
void dispatcher_stop(struct dispatcher *dispatcher);
/* Gives queued jobs to free machines. It also fails the jobs whose only machine is retired, no
 * longer fits, or has been offline for too long. */
void assign_jobs(const struct lab *lab, struct db *db);
