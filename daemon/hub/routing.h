/* Which machines may run a job, and which of those should. */
#pragma once

#include "model/case.h"
#include "model/machine.h"

DEFINE_LIST(candidates, struct machine *);

/* A route that asks only for the targets, corpora and runtimes that the cases use. */
struct route routing_for_cases(struct arena *arena, struct planned_cases cases);
/* Whether the machine could take the job, whatever state it is in now. */
bool routing_matches(const struct route *route, const struct machine *machine);
/* The machines that are worth waiting for: in service, and with the most of the runtimes. If the
 * hub is among them it is chosen alone, so that a series stays on one machine. */
struct candidates routing_best(struct arena *arena, const struct route *route,
                               struct machines machines);
/* Such as "platform ssd and target nvme". It is empty for a route that any machine meets. */
const char *routing_demands(struct arena *arena, const struct route *route);
/* The words that follow "waits for". */
const char *routing_awaited(struct arena *arena, const struct route *route,
                            struct machines machines);
/* The machine that stands for Slurm's node of that name, or NULL. */
const struct machine *routing_find_node(struct machines machines, const char *node);
