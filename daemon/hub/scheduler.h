/* Works out when the turns of schedules come, and submits their jobs then. */
#pragma once

#include "hub/lab.h"

/* Reads the members "cron", "timezone" and "interval". */
int timing_parse(struct arena *arena, struct map given, struct timing *timing, struct error *error);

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

/* Cron expressions: minute, hour, day of month, month and day of week, as crontab(5) has them. */

enum { CRON_MINUTE, CRON_HOUR, CRON_DAY, CRON_MONTH, CRON_WEEKDAY, CRON_FIELDS };

struct cron {
    uint64_t allowed[CRON_FIELDS]; /* a bit for each value */
    bool either_day;               /* both day fields are restricted, so one of them suffices */
};

/* Also refuses an expression that never comes true, such as the 30th of February. */
int cron_parse(const char *text, struct cron *cron, struct error *error);
/* The first time after `unix_ms`, in UTC or in the machine's zone. A time that daylight saving
 * skips comes an hour late, and one that it repeats comes once. */
int64_t cron_next(const struct cron *cron, int64_t unix_ms, bool local);

/* Schedules that name a machine go on to name it. */
void scheduler_follow_rename(struct db *db, const char *from, const char *to);
