/* Where the machines of a job with `together` wait for each other. It is kept in memory alone, and
 * is safe on any thread. */
#pragma once

#include "hub/lab.h"

struct barriers *barriers_create(void);
void barriers_destroy(struct barriers *barriers);

/* Notes an arrival of a machine's child job, and does not wait. The start is by the hub's steady
 * clock. Its time is 0 while some machines have yet to come; the parent, whose id goes into
 * `group`, is announced when they have. Asking again changes nothing. */
int barriers_arrive(struct arena *arena, const struct lab *lab, const char *machine_id,
                    struct arrival arrival, struct group_start *start, struct id *group,
                    struct error *error);
