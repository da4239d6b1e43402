/* Ends the jobs that an agent should have ended, at their max_duration or on a cancel, but has not.
 * The hub's own slots need no such help. All this is in memory, so after a restart each job has its
 * whole time again. Safe on any thread. */
#pragma once

#include "hub/lab.h"

/* The agent has so long to end the job itself, which keeps the samples. */
#define DEADLINE_GRACE (10 * SECOND)

struct deadlines *deadlines_create(const struct lab *lab);
/* Accepts NULL. */
void deadlines_destroy(struct deadlines *deadlines);

/* For a ticker that every change of a job wakes. */
int64_t deadlines_step(void *deadlines, const struct cancel_token *stop);
/* One look at the running jobs, at a time on the steady clock. Says whether there were any. */
bool deadlines_enforce(struct deadlines *deadlines, int64_t now_ns);

/* What an agent holds, by its latest poll. Returns true when that frees the machine. */
bool deadlines_note_holding(struct deadlines *deadlines, const char *machine_id,
                            struct attempts holding);
/* The machine still holds a job that the hub had to end, so another would not start there. Accepts
 * NULL for `deadlines`. */
bool deadlines_is_stuck(struct deadlines *deadlines, const char *machine_id);
