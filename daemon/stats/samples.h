/* BRIDGE: the whole file. */
#pragma once

#include <jansson.h>
#include <stddef.h>

struct samples {
    double *values;
    size_t count;
};
struct change_point {
    size_t index;
    double ratio;
};
struct change_points {
    struct change_point *points;
    size_t count;
};

struct samples samples_from_json(const json_t *numbers);
struct summary;
struct ratio;
struct summary stats_summarise(const double *samples, size_t count);
json_t *stats_summary_to_json(struct summary summary);
double stats_median_of_json(const json_t *numbers);
double stats_median(const double *samples, size_t count);
double stats_rank_test(struct samples a, struct samples b);
struct ratio stats_ratio(struct samples base, struct samples other);
json_t *stats_ratio_interval_to_json(struct ratio ratio);
struct change_points stats_find_change_points(struct samples history);
void stats_report_disturbance(json_t *report, const json_t *samples_ns, json_t *warnings);
