/* Verdicts on pairs of runs, and the gate that follows from them. */
#pragma once

#include "analysis/pairing.h"
#include "model/comparison.h"
#include "model/metric.h"
#include "stats/significance.h"

/* What the samples of two runs say, before a verdict is drawn from it. */
struct evidence {
    const struct metric *metric;
    double base_median;
    double other_median;
    size_t base_samples;
    size_t other_samples;
    struct ratio ratio;
    double p_value;
    double smallest_p; /* that these numbers of samples could have given */
};

struct evidence evidence_gather(const struct run *base, const struct run *other,
                                const struct metric *metric);
/* Whether the interval leaves out 1 even when it is widened for so many tests. */
bool evidence_stands_out(const struct evidence *evidence, size_t tests);
/* `adjusted_p` allows for all the `tests` that are read together. */
struct contrast evidence_judge(const struct evidence *evidence, double adjusted_p, size_t tests);

/* NaN for infinity, which is what dividing by a median of 0 gives. */
double finite_or_nan(double value);
/* Unknown unless both ends are finite. */
struct interval interval_of(struct ratio ratio);

struct history_source {
    /* The metric's medians in the run's series around its time, one for each job and the oldest
     * first. The jobs of the two runs are left out. */
    struct numbers (*read)(struct arena *arena, void *context, const struct run *run,
                           const struct run *counterpart, const struct metric *metric);
    void *context;
};

/* A row for each pair, in their order. The verdicts allow for the number of rows. */
struct comparison_rows comparison_judge(struct arena *arena, struct run_pairs pairs,
                                        const struct metric *metric, struct history_source history);

struct unfinished_run {
    const char *side;
    const char *name;
    enum run_state state;
    const char *error;
};
DEFINE_LIST(unfinished_runs, struct unfinished_run);

struct gate {
    double percent;
    bool passed;
    struct strings failures;
};

struct comparison {
    const struct metric *metric;
    const char *metric_name;
    struct comparison_rows rows;
    double geomean_ratio;
    struct strings only_in_base;
    struct strings only_in_other;
    struct unfinished_runs not_done;
    struct gate *gate;
};

extern const struct record_type comparison_type;

struct comparison comparison_of(struct arena *arena, const struct pairing *pairing,
                                const struct metric *metric, struct history_source history);
/* A row fails when it is clearly worse, and by more than `percent` of the base. */
struct gate *comparison_gate(struct arena *arena, const struct comparison *comparison,
                             double percent);
