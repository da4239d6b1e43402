/* What else went on while a run's samples were taken, and what to tell the user about it. */
#pragma once

#include "base/json.h"
#include "os/os.h"

/* Sums over samples. One sample's share may be negative, as ticks fall; the errors cancel. */
struct noise {
    struct activity others;
    int64_t elapsed_ns;
};

void noise_add(struct noise *total, struct noise sample);
/* {"other_cpu_cores", "steal_cores", "other_io_bytes_per_second", "drift_ratio", "outliers"}, with
 * a warning for each that matters. */
json_t *noise_report(struct noise total, const json_t *samples_ns, json_t *warnings);
