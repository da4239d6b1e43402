#include "formats/comparison_text.h"

#include "analysis/differences.h"
#include "analysis/groups.h"
#include "base/units.h"
#include "formats/csv.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *labelled(struct arena *arena, const char *name, const char *label)
{
    return label ? arena_printf(arena, "%s (%s)", name, label) : name;
}

static void add_row(struct table *table, const struct comparison_row *row, const char *unit)
{
    const char *name = labelled(&table->arena, row->name, row->base.label);
    if (string_is(row->base.machine, row->other.machine))
        table_add(table, name);
    else
        table_addf(table, "%s [%s, %s]", name, row->base.machine, row->other.machine);
    table_add_quantity(table, row->base.median, unit);
    table_add_quantity(table, row->other.median, unit);
    table_add_ratio(table, row->contrast.ratio, row->contrast.ratio_ci);
    table_addf(table, isnan(row->contrast.p_value) ? "-" : "%.2g", row->contrast.p_value);
    table_addf(table, "%" PRId64 ", %" PRId64, row->base.samples, row->other.samples);
    table_add_verdict(table, verdict_names[row->contrast.verdict],
                      row->provisional ? " (provisional)" : "");
    table_add(table, row->causes.note);
}

static void add_remarks(struct arena *arena, struct report report,
                        const struct comparison *comparison)
{
    const struct metric *metric = comparison->metric;
    report_line(report,
                "Metric: %s. A ratio is the other's median over the base's, and %s is better.",
                metric->name, metric->higher_is_better ? "more" : "less");
    if (!comparison->rows.count)
        report_line(report, "No case matched.");
    else if (!isnan(comparison->geomean_ratio))
        report_line(report, "Geometric mean over the shared cases: %.2f",
                    comparison->geomean_ratio);
    bool provisional = false;
    FOR_EACH (row, comparison->rows)
        provisional |= row->provisional;
    if (provisional)
        report_line(report,
                    "Provisional: the runs come from different jobs, with too little history to "
                    "rule out drift. Repeat each in five more jobs, or run both in one.");
    report_lines(report, "Only in the base: ", comparison->only_in_base);
    report_lines(report, "Only in the other: ", comparison->only_in_other);
    struct strings not_done = {0};
    FOR_EACH (run, comparison->not_done)
        LIST_ADD(arena, &not_done,
                 arena_printf(arena, "In the %s, %s is %s", run->side, run->name,
                              run_state_names[run->state]));
    report_lines(report, "", not_done);
    if (comparison->gate && comparison->gate->passed)
        report_line(report, "Gate passed.");
    else if (comparison->gate)
        report_lines(report, "Gate failed: ", comparison->gate->failures);
}

void comparison_report(struct report report, const struct comparison *comparison)
{
    LOCAL_ARENA(arena);
    struct table table;
    table_init(&table, "lrrrrrll",
               "case|base|other|ratio (95% interval)|p|samples|verdict|differences");
    FOR_EACH (row, comparison->rows)
        add_row(&table, row, comparison->metric->unit);
    report_table(report, &table);
    report_gap(report);
    add_remarks(&arena, report, comparison);
}

static const char *mark_of(const struct cell_verdict *judged)
{
    if (judged->verdict == VERDICT_NO_CLEAR_DIFFERENCE)
        return "~";
    return judged->verdict == VERDICT_TOO_FEW_SAMPLES || judged->provisional ? "?" : " ";
}

static void add_cell(struct table *table, const struct matrix_cell *cell, const char *unit)
{
    const struct cell_verdict *judged = cell->against_base;
    if (cell->run_id && cell->state != RUN_DONE)
        table_add(table, run_state_names[cell->state]);
    else if (judged && !isnan(judged->ratio))
        table_addf(table, "%s %5.2fx%s", quantity_text(cell->median, unit).text, judged->ratio,
                   mark_of(judged));
    else
        table_add_quantity(table, cell->run_id ? cell->median : NAN, unit);
}

static void add_table(struct arena *arena, struct report report, const struct matrix *matrix,
                      const struct group *work)
{
    char *alignments = ARENA_NEW(arena, char, matrix->columns.count + 1);
    memset(alignments, 'r', matrix->columns.count + 1);
    *alignments = 'l';
    struct table table;
    table_init(&table, alignments, "case");
    FOR_EACH (column, matrix->columns)
        table_add_column(&table, column->name);
    FOR_EACH (position, work->positions) {
        const struct matrix_row *row = &matrix->rows.items[*position];
        table_add(&table, labelled(arena, row->name, row->label));
        FOR_EACH (cell, row->cells)
            add_cell(&table, cell, matrix->unit);
    }
    text_add(report.out, "\n");
    report_heading(report, 2, work->name);
    report_table(report, &table);
}

static void add_legend(struct arena *arena, struct report report, struct matrix_columns columns)
{
    const char *base = columns.items[0].name;
    text_add(report.out, "\n");
    report_line(report,
                "Medians, and their ratio to %s. ~ no clear difference; ? too few samples or "
                "earlier jobs to be sure.",
                base);
    struct strings lines = {0};
    FOR_EACH (column, columns) {
        if (!column->shared_cases)
            continue;
        struct text line = {0};
        text_addf(&line, "%s: %.2f times %s, by geometric mean of %" PRId64 " cases%s",
                  column->name, column->geomean_ratio, base, column->shared_cases,
                  column->conditions.count ? "; differs in " : "");
        differences_add_text(&line, column->conditions);
        LIST_ADD(arena, &lines, arena_take_text(arena, &line));
    }
    report_lines(report, "", lines);
}

void matrix_report(struct report report, const struct matrix *matrix)
{
    LOCAL_ARENA(arena);
    struct groups works = {0};
    for (size_t i = 0; i < matrix->rows.count; i++)
        groups_add(&arena, &works, matrix->rows.items[i].work, i);
    FOR_EACH (work, works.list)
        add_table(&arena, report, matrix, *work);
    if (matrix->columns.count > 1)
        add_legend(&arena, report, matrix->columns);
}

/* The end of an interval is written with a decimal point even when it is whole. */
static struct value end_of_interval(double end)
{
    return (struct value){.kind = isnan(end) ? VALUE_NULL : VALUE_REAL, .real = end};
}

static void add_csv_row(struct arena *arena, struct text *out, const struct comparison_row *row,
                        const struct metric *metric)
{
    const struct value cells[] = {
        value_of_text(row->name),
        value_of_text(row->base.label),
        value_of_text(row->base.machine),
        value_of_text(row->other.machine),
        value_of_text(metric->name),
        value_of_text(metric->unit),
        value_of_number(row->base.median),
        value_of_number(row->other.median),
        value_of_integer(row->base.samples),
        value_of_integer(row->other.samples),
        value_of_number(row->contrast.ratio),
        end_of_interval(row->contrast.ratio_ci.low),
        end_of_interval(row->contrast.ratio_ci.high),
        value_of_number(row->contrast.p_value),
        value_of_text(verdict_names[row->contrast.verdict]),
        value_of_flag(row->provisional),
        value_of_text(strings_join(arena, row->causes.settings, " ")),
        value_of_text(strings_join(arena, row->causes.conditions, " ")),
        value_of_flag(row->causes.confounded),
    };
    csv_add_line(out, cells, COUNT_OF(cells));
}

/* Such a line has only the name, and the side in place of a verdict. */
static void add_csv_unpaired(struct text *out, struct strings names, const char *side)
{
    enum { VERDICT_COLUMN = 14, COLUMNS = 19 };
    FOR_EACH (name, names) {
        const struct value cells[COLUMNS] = {value_of_text(*name), [VERDICT_COLUMN] =
                                                                       value_of_text(side)};
        csv_add_line(out, cells, COLUMNS);
    }
}

void comparison_csv(struct text *out, const struct comparison *comparison)
{
    LOCAL_ARENA(arena);
    text_add(
        out,
        "name,label,base_machine,other_machine,metric,unit,base_median,other_median,base_samples,"
        "other_samples,ratio,ratio_ci_low,ratio_ci_high,p_value,verdict,provisional,differences,"
        "condition_differences,confounded\r\n");
    FOR_EACH (row, comparison->rows)
        add_csv_row(&arena, out, row, comparison->metric);
    add_csv_unpaired(out, comparison->only_in_base, "only_in_base");
    add_csv_unpaired(out, comparison->only_in_other, "only_in_other");
}

static void add_csv_cell(struct text *out, const struct matrix *matrix,
                         const struct matrix_row *row, size_t column)
{
    const struct matrix_cell *cell = &row->cells.items[column];
    const struct cell_verdict *judged = cell->against_base;
    const struct value cells[] = {
        value_of_text(row->name),
        value_of_text(matrix->columns.items[column].name),
        value_of_text(run_state_names[cell->state]),
        value_of_text(matrix->metric),
        value_of_text(matrix->unit),
        value_of_number(cell->median),
        value_of_number(judged ? judged->ratio : NAN),
        end_of_interval(judged ? judged->ratio_ci.low : NAN),
        end_of_interval(judged ? judged->ratio_ci.high : NAN),
        value_of_text(judged ? verdict_names[judged->verdict] : NULL),
        judged ? value_of_flag(judged->provisional) : (struct value){0},
        value_of_text(cell->run_id),
    };
    csv_add_line(out, cells, COUNT_OF(cells));
}

void matrix_csv(struct text *out, const struct matrix *matrix)
{
    text_add(out, "name,column,state,metric,unit,median,ratio,ratio_ci_low,ratio_ci_high,verdict,"
                  "provisional,run_id\r\n");
    FOR_EACH (row, matrix->rows)
        for (size_t column = 0; column < row->cells.count; column++)
            if (row->cells.items[column].run_id)
                add_csv_cell(out, matrix, row, column);
}
