/* Verdicts on paired runs, and the gate that follows from them. */
#pragma once

#include "base/json.h"

struct history_source {
    /* The metric's medians in the run's series around its time, oldest first, one per job, without
     * the two jobs that are being compared. */
    json_t *(*read)(void *context, const json_t *run, const json_t *counterpart,
                    const char *metric);
    void *context;
};

/* `matching` is from pairing_match(). */
json_t *comparison_of(const json_t *matching, const char *metric, struct history_source history);
/* Why the comparison fails a gate of `percent`, as a list that is empty when it passes. */
json_t *comparison_gate_failures(const json_t *comparison, double percent);
