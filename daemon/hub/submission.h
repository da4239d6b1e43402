/* From a spec to a job in the queue, for whichever machines of the lab it is meant. */
#pragma once

#include "hub/lab.h"

/* {"target", "corpus", "runtime", "platform", "machine"}: the names that the lab knows. */
json_t *submission_names(const struct lab *lab, struct error *error);
/* spec_plan() with those names. */
json_t *submission_plan(const struct lab *lab, const json_t *spec, struct error *error);
/* Decides where the plan goes, and refuses one that no machine could take. Sets its "route", or for
 * several machines its "routes". A plan with a "machine" goes to the one of that name. */
int submission_route(const struct lab *lab, json_t *plan, struct error *error);
