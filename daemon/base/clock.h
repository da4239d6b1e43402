/* The two clocks: a steady one for durations and deadlines, the calendar for records. */
#pragma once

#include <stdint.h>
#include <time.h>

#ifndef STEADY_CLOCK
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static inline int64_t clock_steady_ns(void)
{
    struct timespec now;
    clock_gettime(STEADY_CLOCK, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline int64_t clock_unix_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / MILLISECOND;
}

/* Changes only when the calendar is set, or the machine sleeps. */
static inline int64_t clock_calendar_offset_ms(void)
{
    return clock_unix_ms() - clock_steady_ns() / MILLISECOND;
}
