/* Machines that should be alike, and those among them that are not. */
#pragma once

#include "analysis/comparison.h"

enum { FLEET_MIN_MACHINES = 3 };

struct fleet_member {
    const struct run *run;
    const char *machine;
    const char *run_id;
    double median;
    double ratio; /* over the median of the others */
    bool outlier;
};
DEFINE_LIST(fleet_members, struct fleet_member);

/* One case in one metric. */
struct fleet_case {
    const struct metric *judged;
    const char *name;
    const char *label;
    const char *metric;
    const char *unit;
    enum better better;
    double median;
    double spread_percent;
    struct fleet_members machines; /* from the lowest figure to the highest */
};
DEFINE_LIST(fleet_cases, struct fleet_case);

struct outlier {
    const char *machine;
    const char *name;
    const char *metric;
    const char *unit;
    enum better better;
    const char *run_id;
    double median;
    double fleet_median;
    double ratio;
    struct interval ratio_ci;
    enum verdict verdict;
    struct differences conditions;
};
DEFINE_LIST(outliers, struct outlier);

struct fleet {
    const char *answer;
    const char *metric;
    struct strings metrics;
    int64_t machine_count;
    size_t odd_machine_count; /* those that are an outlier in any case */
    struct outliers outliers; /* the furthest comes first */
    struct fleet_cases cases;
    struct unfinished_runs not_done;
    struct strings notes;
};

extern const struct record_type fleet_type;

/* The verdicts allow for the number of machines, cases and metrics. */
struct fleet fleet_of(struct arena *arena, struct runs runs, struct metric_choice metrics);
