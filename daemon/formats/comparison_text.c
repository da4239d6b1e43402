/* Comparisons and matrices as reports. */
#include "analysis/groups.h"
#include "formats/formats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *labelled(struct arena *arena, const char *name, const char *label)
{
    return label ? arena_printf(arena, "%s (%s)", name, label) : name;
}

void comparison_report(struct report report, const struct comparison *comparison)
{
    LOCAL_ARENA(arena);
    const struct metric *metric = comparison->metric;
    struct table table;
    table_init(&table, "lrrrrrll",
               "case|base|other|ratio (95% interval)|p|samples|verdict|differences");
    bool provisional = false;
    FOR_EACH (row, comparison->rows) {
        const char *name = labelled(&table.arena, row->name, row->base.label);
        if (string_is(row->base.machine, row->other.machine))
            table_add(&table, name);
        else
            table_addf(&table, "%s [%s, %s]", name, row->base.machine, row->other.machine);
        TABLE_ADD(&table, quantity_text(row->base.median, metric->unit).text,
                  quantity_text(row->other.median, metric->unit).text);
        table_add_ratio(&table, row->contrast.ratio, row->contrast.ratio_ci);
        table_addf(&table, isnan(row->contrast.p_value) ? "-" : "%.2g", row->contrast.p_value);
        table_addf(&table, "%" PRId64 ", %" PRId64, row->base.samples, row->other.samples);
        table_add_verdict(&table, verdict_names[row->contrast.verdict],
                          row->provisional ? " (provisional)" : "");
        table_add(&table, row->causes.note);

        provisional |= row->provisional;
    }
    report_table(report, &table);
    report_gap(report);
    report_line(report,
                "Metric: %s. A ratio is the other's median over the base's, and %s is better.",
                metric->name, metric->higher_is_better ? "more" : "less");
    if (!comparison->rows.count)
        report_line(report, "No case matched.");
    else if (!isnan(comparison->geomean_ratio))
        report_line(report, "Geometric mean over the shared cases: %.2f",
                    comparison->geomean_ratio);
    if (provisional)
        report_line(report,
                    "Provisional: the runs come from different jobs, with too little history to "
                    "rule out drift. Repeat each in five more jobs, or run both in one.");
    report_lines(report, "Only in the base: ", comparison->only_in_base);
    report_lines(report, "Only in the other: ", comparison->only_in_other);
    struct strings not_done = {0};
    FOR_EACH (run, comparison->not_done)
        STRINGS_ADDF(&arena, &not_done, "In the %s, %s is %s", run->side, run->name,
                     run_state_names[run->state]);
    report_lines(report, "", not_done);
    if (comparison->gate && comparison->gate->passed)
        report_line(report, "Gate passed.");
    else if (comparison->gate)
        report_lines(report, "Gate failed: ", comparison->gate->failures);
}

static void add_cell(struct table *table, const struct matrix_cell *cell, const char *unit)
{
    const struct comparison_row *judged = cell->against_base;
    struct short_text median = quantity_text(cell->run_id ? cell->median : NAN, unit);
    if (!judged || isnan(judged->contrast.ratio)) {
        table_add(table, cell->run_id && cell->state != RUN_DONE ? run_state_names[cell->state]
                                                                 : median.text);
        return;
    }
    enum verdict verdict = judged->contrast.verdict;
    char mark = verdict == VERDICT_TOO_FEW_SAMPLES || judged->provisional ? '?' : ' ';
    table_addf(table, "%s %5.2fx%c", median.text, judged->contrast.ratio,
               verdict == VERDICT_NO_CLEAR_DIFFERENCE ? '~' : mark);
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

void matrix_report(struct report report, const struct matrix *matrix)
{
    LOCAL_ARENA(arena);
    struct groups works = {0};
    for (size_t i = 0; i < matrix->rows.count; i++)
        groups_add(&arena, &works, matrix->rows.items[i].work, i);
    FOR_EACH (work, works.list)
        add_table(&arena, report, matrix, *work);
    if (matrix->columns.count < 2)
        return;
    const char *base = matrix->columns.items[0].name;
    text_add(report.out, "\n");
    report_line(report,
                "Medians, and their ratio to %s. ~ no clear difference; ? too few samples or "
                "earlier jobs to be sure.",
                base);
    struct strings lines = {0};
    FOR_EACH (column, matrix->columns) {
        if (!column->shared_cases)
            continue;
        struct text line = {0};
        text_addf(&line, "%s: %.2f times %s, by geometric mean of %" PRId64 " cases%s",
                  column->name, column->geomean_ratio, base, column->shared_cases,
                  column->conditions.count ? "; differs in " : "");
        differences_add_text(&line, column->conditions);
        LIST_ADD(&arena, &lines, arena_take_text(&arena, &line));
    }
    report_lines(report, "", lines);
}
