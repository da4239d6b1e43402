/* Cron expressions: minute, hour, day of month, month and day of week, as crontab(5) has them. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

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
