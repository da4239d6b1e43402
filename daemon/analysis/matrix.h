/* Many sides at once, each judged against the first. */
#pragma once

#include "analysis/comparison.h"

/* The caller sets the first three, and matrix_of() the rest. */
struct matrix_column {
    const char *name;
    struct run_pointers runs;
    size_t against;   /* the column that is its base; its own position for a base */
    const char *base; /* the name of that, unless it is the first */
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
    struct comparison_row *against_base; /* where both this cell and that of its base are done */
};
DEFINE_LIST(matrix_cells, struct matrix_cell);

struct matrix_row {
    const char *name;
    const char *label;
    const char *work;
    struct matrix_cells cells; /* one for each column */
};
DEFINE_LIST(matrix_rows, struct matrix_row);

/* Cases by columns of runs, each judged against its base, which is usually the first. */
struct matrix {
    const char *metric;
    const char *unit;
    enum better better;
    struct matrix_columns columns;
    struct matrix_rows rows;
    struct strings metrics;
    struct strings notes;
    const char *answer;
};

extern const struct record_type matrix_type;

/* The verdicts allow for the number of cells. Without a metric it goes by time, or if no run
 * has one, by the main metric of the first. `any_processors` is as in a pairing_rule. */
struct matrix *matrix_of(struct arena *arena, struct matrix_columns columns,
                         const struct metric *metric, struct history_source history,
                         bool any_processors);
