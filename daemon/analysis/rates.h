/* Latency against load, from the cases of a job that differ only in their `rate`. */
#pragma once

#include "model/findings.h"

/* rates.c explains each field. */
struct rate_point {
    const char *run_id;
    struct value rate;
    double iops;
    double bandwidth;
    double latency_p50;
    double latency_p99;
    bool kept_up;
    bool within_limits;
    double asked_bandwidth; /* for sorting; clients do not see it */
};

struct rate_curve {
    const char *name;
    const char *machine;
    DEFINE_LIST(rate_points, struct rate_point) points;
    struct value sustainable_rate;
};
DEFINE_LIST(rate_curves, struct rate_curve);

struct rate_findings {
    struct rate_curves curves;
    struct value sustainable_rate;
};

extern const struct record_type rate_findings_type;

struct short_text rate_text(struct value rate);
/* NULL unless the job sweeps `rate`. The limits on latency are those among its claims. */
struct rate_findings *rates_judge(struct arena *arena, struct runs runs, struct claims claims);
