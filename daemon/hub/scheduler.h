/* Submits the jobs of schedules when their turns come. */
#pragma once

#include "hub/lab.h"

struct scheduler {
    const struct lab *lab;
    int64_t clock_offset_ms; /* when the schedules were last held against the calendar */
};

/* Its context is a scheduler. */
ticker_step scheduler_step;
