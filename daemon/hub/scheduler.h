/* Works out when the turns of schedules come, and submits their jobs then. */
#pragma once

#include "hub/lab.h"
#include "model/schedule.h"

/* Reads the members "cron", "timezone" and "interval". */
int timing_parse(struct arena *arena, struct map members, struct timing *timing,
                 struct error *error);

/* Fails the transaction when there are too many schedules. */
void scheduler_add(struct db *db, const struct schedule *schedule);
/* Stores what a user may set: the name, the spec, the timing and the state. A schedule without an
 * id is a new one. Gives it as it is stored, or NULL when the transaction has failed. */
struct schedule *scheduler_save(struct db *db, const struct schedule *wanted);

struct scheduler {
    const struct lab *lab;
    int64_t clock_offset_ms; /* when the schedules were last checked against the calendar */
};

/* Its context is a scheduler. */
ticker_step scheduler_step;
