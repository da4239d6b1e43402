/* How the speed of timed work changed while it ran. */
#pragma once

#include "model/record.h"

#define TIMELINE_MAX_POINTS 1000

struct timeline_point {
    double bandwidth;
    double iops;
    double latency_p99;
    double latency_max;
};
DEFINE_LIST(timeline_points, struct timeline_point);

struct timeline {
    int64_t interval_ns;
    struct integers sample_starts;
    struct timeline_points points;
};

struct cliff {
    double after_bytes;
    double after_ns;
    double ratio;
};

extern const struct record_type timeline_type, cliff_type;

/* Adds a sample's points to those of its run, which may still be NULL. With very many samples, the
 * run's timeline ends early. */
void timeline_append(struct arena *arena, struct timeline **all, const struct timeline *own);
/* Empty when the timeline does not have that sample. */
struct timeline_points timeline_of_sample(const struct timeline *timeline, size_t sample);
/* NULL unless the speed fell and stayed down. Each sample moved `ramp_bytes` before its points. */
struct cliff *timeline_find_cliff(struct arena *arena, const struct timeline *timeline,
                                  double ramp_bytes);
