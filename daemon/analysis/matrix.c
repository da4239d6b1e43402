#include "analysis/matrix.h"

#include "analysis/answer.h"
#include "analysis/groups.h"
#include "analysis/processor_names.h"

#include <math.h>

#define RECORD struct matrix_column
PRIVATE_RECORD_TYPE(column_type, "Column", "One side of a matrix.") = {
    FIELD(name, NULLABLE),
    FIELD(base, OPTIONAL, "The column that it is judged against, where that is not the first."),
    FIELD(geomean_ratio, NULLABLE),
    FIELD(shared_cases, 0),
    NESTED(conditions, FIELD_RECORDS, difference_type, BY_NAME,
           "How they differ from those of its base."),
    {0},
};
#undef RECORD

#define RECORD struct comparison_row
PRIVATE_RECORD_TYPE(verdict_type, NULL, NULL) = {
    FIELD_NAMED("ratio", contrast.ratio, NULLABLE),
    FIELD_NAMED("ratio_ci", contrast.ratio_ci, NULLABLE),
    CHOICE_NAMED("verdict", contrast.verdict, verdict_names, 0),
    FIELD(provisional, 0),
    {0},
};
#undef RECORD

#define RECORD struct matrix_cell
PRIVATE_RECORD_TYPE(cell_type, "Cell", "One run in a matrix.") = {
    FIELD(run_id, 0),
    FIELD(job_id, 0),
    CHOICE(state, run_state_names, 0),
    FIELD(median, NULLABLE),
    NESTED(against_base, FIELD_POINTER, verdict_type, INLINE),
    {0},
};
#undef RECORD

#define RECORD struct matrix_row
PRIVATE_RECORD_TYPE(row_type, "MatrixRow", "One case; a cell is null where it was not run.") = {
    FIELD(name, 0),
    FIELD(label, NULLABLE),
    FIELD(work, NULLABLE),
    NESTED(cells, FIELD_RECORDS, cell_type, SPARSE),
    {0},
};
#undef RECORD

#define RECORD struct matrix
RECORD_TYPE(matrix_type, "Matrix", "Cases by columns, each judged against the first.") = {
    FIELD(answer, 0, "What it comes to, in a sentence for a person."),
    FIELD(metric, 0),
    FIELD(unit, 0),
    CHOICE(better, better_names, 0),
    NESTED(columns, FIELD_RECORDS, column_type, 0),
    NESTED(rows, FIELD_RECORDS, row_type, 0),
    FIELD(metrics, 0, "The metrics that the runs have."),
    FIELD(notes, OPTIONAL),
    {0},
};

/* One case may run several times in a job, so a row holds the Nth run of a name in each column. */
static void lay_out(struct arena *arena, struct matrix *matrix, const struct metric *metric,
                    bool any_processors)
{
    struct matrix_columns columns = matrix->columns;
    struct matrix_rows rows = {.items = ARENA_NEW(arena, struct matrix_row, 0)};
    struct groups rows_by_name = {0};
    for (size_t column = 0; column < columns.count; column++) {
        struct groups seen = {0};
        struct index base_names = processor_names_match(
            arena, columns.items[columns.items[column].against].runs, columns.items[column].runs);
        if (base_names.count && !any_processors)
            strings_add_once(arena, &matrix->notes, PROCESSOR_NAMES_NOTE);
        FOR_EACH (item, columns.items[column].runs) {
            const struct run *run = *item;
            const char *name = any_processors ? index_get(&base_names, run->name) : NULL;
            name = name ? name : run->name;
            size_t earlier = groups_add(arena, &seen, name, 0)->positions.count - 1;
            if (earlier == groups_find(&rows_by_name, name).count) {
                struct matrix_cells cells = {
                    .items = ARENA_NEW(arena, struct matrix_cell, columns.count),
                    .count = columns.count};
                groups_add(arena, &rows_by_name, name, rows.count);
                LIST_ADD(arena, &rows, {name, run->label, run->work, cells});
            }
            int64_t row = groups_find(&rows_by_name, name).items[earlier];
            double median = run->state == RUN_DONE ? metric_median(metric, run) : NAN;
            rows.items[row].cells.items[column] =
                (struct matrix_cell){run->id, run, run->job_id, run->state, median, NULL};
        }
    }
    matrix->rows = rows;
}

static void add_to_column(struct arena *arena, struct matrix_column *column, struct run_pair pair,
                          double ratio)
{
    struct differences conditions = differences_in_conditions(arena, pair.base, pair.other);
    FOR_EACH (condition, conditions)
        differences_add_once(arena, &column->conditions, *condition);
    if (ratio > 0) {
        double count = (double)column->shared_cases++;
        double sum = count ? log(column->geomean_ratio) * count : 0;
        column->geomean_ratio = exp((sum + log(ratio)) / (count + 1));
    }
}

/* The metric as the first run that has it defines it. */
static const struct metric *metric_for(struct arena *arena, struct matrix_columns columns,
                                       const struct metric *asked)
{
    const struct metric *metric = asked ? asked : DEFAULT_METRIC;
    const struct run *first = NULL;
    FOR_EACH (column, columns)
        FOR_EACH (run, column->runs) {
            if (!isnan(metric_median(metric, *run)))
                return metric_as_in(arena, metric, *run);
            first = first || (*run)->state != RUN_DONE ? first : *run;
        }
    return asked || !first ? metric : metric_main(arena, first);
}

/* Its base is NULL unless the cell is judged. */
static struct run_pair pair_at(struct matrix_columns columns, const struct matrix_row *row,
                               size_t i)
{
    const struct matrix_cell *base = &row->cells.items[columns.items[i].against];
    const struct matrix_cell *own = &row->cells.items[i];
    bool judged = base != own && base->state == RUN_DONE && own->state == RUN_DONE;
    return (struct run_pair){judged ? base->run : NULL, own->run};
}

struct matrix *matrix_of(struct arena *arena, struct matrix_columns columns,
                         const struct metric *metric, struct history_source history,
                         bool any_processors)
{
    struct matrix *matrix = ARENA_NEW(arena, struct matrix, 1);
    metric = metric_for(arena, columns, metric);
    *matrix =
        (struct matrix){metric->name, metric->unit, metric_better(metric), .columns = columns};
    lay_out(arena, matrix, metric, any_processors);
    FOR_EACH (column, columns) {
        column->geomean_ratio = NAN;
        column->base = column->against ? columns.items[column->against].name : NULL;
        FOR_EACH (run, column->runs)
            metric_names_add(arena, &matrix->metrics, *run);
    }

    struct run_pairs pairs = {0};
    FOR_EACH (row, matrix->rows)
        for (size_t i = 1; i < columns.count; i++)
            if (pair_at(columns, row, i).base)
                LIST_ADD(arena, &pairs, pair_at(columns, row, i));
    comparison_note_dropped(arena, &matrix->notes, pairs);
    struct comparison_row *judged = comparison_judge(arena, pairs, metric, history).items;
    FOR_EACH (row, matrix->rows)
        for (size_t i = 1; i < columns.count; i++)
            if (pair_at(columns, row, i).base) {
                add_to_column(arena, &columns.items[i], pair_at(columns, row, i),
                              judged->contrast.ratio);
                row->cells.items[i].against_base = judged++;
            }
    matrix->answer = answer_of_matrix(arena, matrix);
    return matrix;
}
