/* From a spec to a job in the queue, in three steps: plan, route and queue. */
#pragma once

#include "hub/lab.h"
#include "model/job.h"
#include "model/machine.h"

/* The names that a spec may use in this lab. */
struct lab_names {
    struct offers offers; /* of all machines together */
    struct strings platforms;
    struct strings machines;
};

struct submission {
    struct map spec;
    struct plan plan;
    /* These three are optional. */
    const char *machine; /* the name of the machine that it must run on */
    const char *schedule_id;
    const char *idempotency_key;
    /* submission_route() sets the first for a job on one machine, and else the second. */
    struct route *route;
    struct routes child_routes;
};

int submission_names(struct arena *arena, const struct lab *lab, struct lab_names *names,
                     struct error *error);
/* Starts a submission from a spec, which is checked against those names. */
int submission_plan(struct arena *arena, const struct lab *lab, struct map spec,
                    struct submission *submission, struct error *error);
/* Decides where the job may go, and refuses one that no machine could take. */
int submission_route(struct arena *arena, const struct lab *lab, struct submission *submission,
                     struct error *error);
/* Queues a routed job, or stores one without cases as done. A repeated idempotency key stores
 * nothing, and gives the id of the first job. */
struct id submission_queue(struct db *db, const struct submission *submission);
