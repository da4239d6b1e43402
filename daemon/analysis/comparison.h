/* Pairs of runs: the verdicts on them, and the gate that follows. */
#pragma once

#include "analysis/differences.h"
#include "model/metric.h"

/* Which run of one side is compared with which of the other. */
struct pairing_rule {
    bool any_two;                 /* each side is one run, to be compared whatever it is */
    const struct setting *varied; /* or NULL, to pair equal cases */
    struct value base_value;
    struct value other_value;
};

struct run_pair {
    const struct run *base;
    const struct run *other;
};
DEFINE_LIST(run_pairs, struct run_pair);
DEFINE_LIST(run_pointers, const struct run *);

struct pairing {
    struct run_pairs pairs;
    struct run_pointers only_in_base;
    struct run_pointers only_in_other;
};

/* Only runs that are done pair up. With a varied setting, runs that do not have their side's value
 * are left out altogether. */
struct pairing pairing_match(struct arena *arena, struct runs base, struct runs other,
                             const struct pairing_rule *rule);

/* What the samples of two runs say, before a verdict is drawn from it. */
struct evidence {
    const struct metric *metric;
    struct compared_run base;
    struct compared_run other;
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

/* The caller sets the name and the runs, and matrix_of() the rest. */
struct matrix_column {
    const char *name;
    struct run_pointers runs;
    double geomean_ratio;
    int64_t shared_cases;
    struct differences conditions;
};
DEFINE_LIST(matrix_columns, struct matrix_column);

struct matrix_cell {
    const char *run_id; /* NULL where the case was not run */
    const struct run *run;
    const char *job_id;
    enum run_state state;
    double median;
    struct comparison_row *against_base; /* where both this cell and the row's first are done */
};
DEFINE_LIST(matrix_cells, struct matrix_cell);

struct matrix_row {
    const char *name;
    const char *label;
    const char *work;
    struct matrix_cells cells; /* one for each column */
};
DEFINE_LIST(matrix_rows, struct matrix_row);

/* Cases by columns of runs, each judged against the first column. */
struct matrix {
    const char *metric;
    const char *unit;
    struct matrix_columns columns;
    struct matrix_rows rows;
};

extern const struct record_type matrix_type;

/* The verdicts allow for the number of cells. */
struct matrix *matrix_of(struct arena *arena, struct matrix_columns columns,
                         const struct metric *metric, struct history_source history);
