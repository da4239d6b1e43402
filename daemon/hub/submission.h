/* From a spec to a job in the queue, in three steps: plan, route and queue. */
#pragma once

#include "hub/lab.h"

/* The names that a spec may use in this lab. */
struct lab_names {
    struct offers offers; /* of all machines together */
    struct strings platforms;
    struct strings machines;
    struct machines in_lab; /* what those names come from */
};

struct submission {
    struct map spec;
    struct plan plan;
    struct repository *repository; /* for a job that runs a project's code */
    /* These three are optional. */
    const char *machine; /* the name of the machine that it must run on */
    const char *schedule_id;
    const char *idempotency_key;
    /* submission_route() sets the first for a job on one machine, and else the second. */
    struct route *route;
    struct routes child_routes;
    const char *unchecked; /* why the hub could not check that the cases fit it, or NULL */
};

int submission_names(struct arena *arena, const struct lab *lab, struct lab_names *names,
                     struct error *error);
/* Starts a submission from a spec, which is checked against those names. */
int submission_plan(struct arena *arena, const struct lab *lab, struct map spec, bool may_run_code,
                    struct submission *submission, struct error *error);
/* Fills the error for a caller without the role `run`. Returns -1. */
int submission_forbid_code(struct error *error);
/* Decides where the job may go, and refuses one that no machine could take. */
int submission_route(struct arena *arena, const struct lab *lab, struct submission *submission,
                     struct error *error);
/* Queues a routed job, or stores one without cases as done. A repeated idempotency key stores
 * nothing, and gives the id of the first job. */
struct id submission_queue(struct db *db, const struct submission *submission);

/* Which machines may run a job, and which of those should. */

DEFINE_LIST(candidates, struct machine *);

/* A route that asks only for the targets, corpora and runtimes that the cases use. */
struct route routing_for_cases(struct arena *arena, struct planned_cases cases);
/* Whether the machine could take the job, whatever state it is in now. */
bool routing_matches(const struct route *route, const struct machine *machine);
/* The machines that are worth waiting for: in service, and with the most of the runtimes. If the
 * hub is among them it is chosen alone, so that a series stays on one machine. */
struct candidates routing_best(struct arena *arena, const struct route *route, struct machines lab);
/* Such as "platform ssd and target nvme". It is empty for a route that any machine meets. */
const char *routing_demands(struct arena *arena, const struct route *route);
/* The words that follow "waits for". */
const char *routing_awaited(struct arena *arena, const struct route *route, struct machines lab);
/* The machine that stands for Slurm's node of that name, or NULL. */
const struct machine *routing_find_node(struct machines machines, const char *node);
