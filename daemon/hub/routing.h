/* Which machines may run a job. Machines are rows of machines_for_routing(); a route is
 *
 *   {"target", "corpus", "runtime": the names that its cases use,
 *    "platform": a tag, "or_hub": true when that was taken as a plain label,
 *    "machine": the id of the only one, "slurm": true when Slurm places it, on "node" if given,
 *    "turns": the parent whose children run one at a time}
 *
 * where every member is optional. */
#pragma once

#include "base/json.h"

/* A route with the three lists of names. */
json_t *routing_needs_of(const json_t *cases);
/* Whatever its state. */
bool routing_matches(const json_t *route, const json_t *machine);
json_t *routing_matching(const json_t *route, const json_t *machines);
/* Those worth waiting for: in service, with the most of the runtimes, and then the hub alone if it
 * is among them, so that a series stays on one machine. */
json_t *routing_best(const json_t *route, const json_t *machines);
/* "platform ssd and target nvme", or nothing for a route that any machine meets. */
void routing_add_demands(struct text *out, const json_t *route);
/* Completes "waits for". */
json_t *routing_awaited(const json_t *route, const json_t *machines);
