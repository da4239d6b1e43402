/* Comparisons and matrices as reports. */
#include "analysis/groups.h"
#include "formats/charts.h"
#include "formats/formats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_LINES_OF_A_SUMMARY = 50 };

static const char *labelled(struct arena *arena, const char *name, const char *label)
{
    return label ? arena_printf(arena, "%s (%s)", name, label) : name;
}

const char *verdict_words(enum verdict verdict, const char *unit, enum better better)
{
    if (verdict == VERDICT_TOO_FEW_SAMPLES || verdict == VERDICT_NO_CLEAR_DIFFERENCE)
        return verdict == VERDICT_TOO_FEW_SAMPLES ? "too few samples" : "no clear difference";
    if (better == BETTER_HIGHER)
        return verdict == VERDICT_FASTER ? "more, better" : "less, worse";
    if (string_is(unit, UNIT_NS))
        return verdict_names[verdict];
    return verdict == VERDICT_FASTER ? "less, better" : "more, worse";
}

/* A report of a comparison, of which each part has at most `limit` lines. */
struct writing {
    struct arena *arena;
    struct report report;
    const struct comparison *comparison;
    size_t limit;
    bool names_machines;
};

static const char *name_of(const struct writing *writing, const struct comparison_row *row)
{
    const char *name = labelled(writing->arena, row->name, row->base.label);
    if (!string_is(row->base.machine, row->other.machine))
        return arena_printf(writing->arena, "%s [%s, %s]", name, row->base.machine,
                            row->other.machine);
    return writing->names_machines
               ? arena_printf(writing->arena, "%s [%s]", name, row->base.machine)
               : name;
}

static void add_row(const struct writing *writing, struct table *table,
                    const struct comparison_row *row)
{
    table_add(table, name_of(writing, row));
    if (writing->comparison->metrics.list.count != 1)
        table_add(table, row->metric);
    TABLE_ADD(table, quantity_text(row->base.median, row->unit).text,
              quantity_text(row->other.median, row->unit).text);
    table_add_ratio(table, row->contrast.ratio, row->contrast.ratio_ci);
    table_addf(table, isnan(row->contrast.p_value) ? "-" : "%.2g", row->contrast.p_value);
    table_addf(table, "%" PRId64 ", %" PRId64, row->base.samples, row->other.samples);
    if (isnan(row->base.median) || isnan(row->other.median))
        table_add(table, "not recorded");
    else
        table_addf(table, "%s%s", verdict_words(row->contrast.verdict, row->unit, row->better),
                   row->provisional ? " (provisional)" : "");
    table_add(table, row->causes.note);
}

/* Where not all rows fit, those that got worse come first, and then those that got better. */
static void add_rows(const struct writing *writing)
{
    static const enum verdict order[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_TOO_FEW_SAMPLES,
                                         VERDICT_NO_CLEAR_DIFFERENCE};
    struct comparison_rows rows = writing->comparison->rows;
    bool single = writing->comparison->metrics.list.count == 1;
    struct table table;
    table_init(&table, single ? "lrrrrrll" : "llrrrrrll",
               arena_printf(writing->arena,
                            "case|%sbase|other|ratio (95%% interval)|p|samples|verdict|differences",
                            single ? "" : "metric|"));
    size_t shown = 0;
    for (size_t turn = 0; turn < COUNT_OF(order); turn++)
        FOR_EACH (row, rows)
            if ((rows.count > writing->limit ? row->contrast.verdict == order[turn] : !turn) &&
                shown++ < writing->limit)
                add_row(writing, &table, row);
    report_table(writing->report, &table);
    report_gap(writing->report);
    if (rows.count > writing->limit)
        report_line(writing->report, "And %zu more rows, which /compare has.",
                    rows.count - writing->limit);
}

static void add_lines(const struct writing *writing, const char *prefix, struct strings lines)
{
    lines = strings_without_repeats(writing->arena, lines);
    size_t more = lines.count > writing->limit ? lines.count - writing->limit : 0;
    lines.count -= more;
    report_lines(writing->report, prefix, lines);
    if (more)
        report_line(writing->report, "%sand %zu more", prefix, more);
}

static void add_side(const struct writing *writing, const char *which, struct compared_side side)
{
    struct report report = writing->report;
    if (!side.origin.branch && !side.origin.commit)
        return;
    const char *start = arena_printf(writing->arena, "%s: %s%s", which,
                                     side.origin.branch ? side.origin.branch : "",
                                     side.origin.branch && side.origin.commit ? " at " : "");
    report_line_with_link(report, start, commit_shortened(writing->arena, side.origin.commit),
                          side.commit_url);
}

static void add_other_changes(const struct writing *writing)
{
    struct strings lines = {0};
    FOR_EACH (row, writing->comparison->rows) {
        struct strings changes = {0};
        FOR_EACH (change, row->also_changed)
            STRINGS_ADDF(writing->arena, &changes, "%s%s%s%s (%s)", change->metric,
                         isnan(change->ratio) ? "" : " ",
                         isnan(change->ratio) ? "" : units_figure(change->ratio).text,
                         isnan(change->ratio) ? "" : " times",
                         verdict_words(change->verdict, change->unit, change->better));
        if (changes.count)
            STRINGS_ADDF(writing->arena, &lines, "%s: %s", name_of(writing, row),
                         strings_join_some(writing->arena, changes, "; ", A_FEW_NAMES));
    }
    add_lines(writing, "Also changed in ", lines);
}

static void add_gate(const struct writing *writing, const struct gate *gate)
{
    struct strings doubts = {0};
    FOR_EACH (doubt, gate->doubts)
        LIST_ADD(writing->arena, &doubts, doubt->text);
    add_lines(writing, "Not judged: ", gate->skipped);
    if (gate->outcome == GATE_PASS)
        report_line(writing->report, "Gate passed.");
    if (gate->outcome == GATE_FAIL)
        add_lines(writing, "Gate failed: ", gate->losses);
    add_lines(writing, gate->outcome == GATE_FAIL ? "Unsettled: " : "Gate inconclusive: ", doubts);
}

#define RATIO_CAPTION                                                                              \
    "The ratio to the base, with its 95% interval. Blue is better, orange is worse, and grey is "  \
    "no clear difference."

static struct bar bar_of(const char *label, const struct comparison_row *row)
{
    enum verdict verdict = row->contrast.verdict;
    return (struct bar){label, row->contrast.ratio, row->contrast.ratio_ci,
                        .style = verdict == VERDICT_FASTER   ? BAR_BETTER
                                 : verdict == VERDICT_SLOWER ? BAR_WORSE
                                                             : BAR_PLAIN};
}

static void add_chart(const struct writing *writing)
{
    struct bars bars = {0};
    FOR_EACH (row, writing->comparison->rows)
        LIST_ADD(writing->arena, &bars,
                 bar_of(arena_printf(writing->arena, "%s, %s", name_of(writing, row), row->metric),
                        row));
    chart_bars(writing->report, RATIO_CAPTION, NULL, bars);
}

static void write_comparison(struct report report, const struct comparison *comparison,
                             size_t limit)
{
    LOCAL_ARENA(arena);
    struct writing writing = {&arena, report, comparison, .limit = limit};
    bool provisional = false;
    FOR_EACH (row, comparison->rows) {
        provisional |= row->provisional;
        writing.names_machines |=
            !string_is(row->base.machine, comparison->rows.items[0].base.machine);
    }
    if (report.style == REPORT_HTML)
        add_chart(&writing);
    add_rows(&writing);
    add_side(&writing, "Base", comparison->base);
    add_side(&writing, "Other", comparison->other);
    if (comparison->metrics.list.count == 1) {
        enum better better = comparison->rows.count
                                 ? comparison->rows.items[0].better
                                 : metric_better(comparison->metrics.list.items[0]);
        report_line(report,
                    "Metric: %s. A ratio is the other's median over the base's, and %s is better.",
                    comparison->metrics.name, better == BETTER_HIGHER ? "more" : "less");
    } else {
        report_line(report, "A ratio is the other's median over the base's.");
    }
    if (!comparison->pairing.pairs.count)
        report_line(report, "No case matched.");
    else if (!isnan(comparison->geomean_ratio))
        report_line(report, "Geometric mean over the shared cases: %.2f",
                    comparison->geomean_ratio);
    if (provisional)
        report_line(report,
                    "Provisional: the runs come from different jobs, with too little history to "
                    "rule out drift. Repeat each in five more jobs, or run both in one.");
    add_other_changes(&writing);
    add_lines(&writing, "Only in the base: ", comparison->only_in_base);
    add_lines(&writing, "Only in the other: ", comparison->only_in_other);
    struct strings not_done = {0};
    FOR_EACH (run, comparison->not_done)
        STRINGS_ADDF(&arena, &not_done, "In the %s, %s is %s", run->side, run->name,
                     run_state_names[run->state]);
    add_lines(&writing, "", not_done);
    add_lines(&writing, "Note: ", comparison->notes);
    if (comparison->gate)
        add_gate(&writing, comparison->gate);
}

void comparison_begin(struct report report, const char *answer)
{
    report_begin(report, "Comparison");
    if (report.style == REPORT_HTML)
        report_heading(report, 1, "Comparison");
    report_answer(report, answer);
    report_gap(report);
}

void comparison_end(struct report report, struct run_pointers runs)
{
    appendix_report(report, runs);
    if (report.style == REPORT_HTML)
        cases_report(report, runs);
    report_end(report);
}

void comparison_report(struct report report, const struct comparison *comparison)
{
    comparison_begin(report, comparison->answer);
    write_comparison(report, comparison, SIZE_MAX);
    LOCAL_ARENA(arena);
    struct run_pointers runs = {0};
    FOR_EACH (pair, comparison->pairing.pairs) {
        LIST_ADD(&arena, &runs, pair->base);
        LIST_ADD(&arena, &runs, pair->other);
    }
    FOR_EACH (run, comparison->pairing.only_in_base)
        LIST_ADD(&arena, &runs, *run);
    FOR_EACH (run, comparison->pairing.only_in_other)
        LIST_ADD(&arena, &runs, *run);
    comparison_end(report, runs);
}

static const char *gate_heading(struct arena *arena, const struct gate *gate)
{
    static const char *const outcomes[] = {
        [GATE_PASS] = "Gate passed: nothing is",
        [GATE_FAIL] = "Gate failed: something is",
        [GATE_INCONCLUSIVE] = "Gate inconclusive: the data cannot tell whether anything is",
    };
    return gate->first_absence ? arena_printf(arena, "Gate failed: %s", gate->first_absence)
                               : arena_printf(arena, "%s worse by more than %g%%",
                                              outcomes[gate->outcome], gate->percent);
}

void comparison_summary(struct report report, const struct comparison *comparison)
{
    LOCAL_ARENA(arena);
    /* Markdown begins here. The other styles have already given the answer. */
    const char *heading = report.style == REPORT_MARKDOWN ? comparison->answer : "Comparison";
    report_heading(report, report.style == REPORT_HTML ? 2 : 1,
                   comparison->gate ? gate_heading(&arena, comparison->gate) : heading);
    write_comparison(report, comparison, MAX_LINES_OF_A_SUMMARY);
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
    struct bars bars = {0};
    FOR_EACH (position, work->positions) {
        const struct matrix_row *row = &matrix->rows.items[*position];
        const char *name = labelled(arena, row->name, row->label);
        table_add(&table, name);
        FOR_EACH (cell, row->cells) {
            add_cell(&table, cell, matrix->unit);
            const char *column = matrix->columns.items[cell - row->cells.items].name;
            if (cell->against_base)
                LIST_ADD(arena, &bars,
                         bar_of(arena_printf(arena, "%s, %s", column, name), cell->against_base));
        }
    }
    report_heading(report, 2, work->name);
    chart_bars(report, RATIO_CAPTION, NULL, bars);
    report_table(report, &table);
}

void matrix_summary(struct report report, const struct matrix *matrix)
{
    LOCAL_ARENA(arena);
    struct groups works = {0};
    for (size_t i = 0; i < matrix->rows.count; i++)
        groups_add(&arena, &works, matrix->rows.items[i].work, i);
    FOR_EACH (work, works.list)
        add_table(&arena, report, matrix, *work);
    report_gap(report);
    report_line(report, "Metric: %s, of which %s is better.", matrix->metric,
                matrix->better == BETTER_HIGHER ? "more" : "less");
    if (matrix->columns.count < 2)
        return;
    const char *base = matrix->columns.items[0].name;
    FOR_EACH (column, matrix->columns)
        base = column->against ? "the same machine in the first side" : base;
    report_line(report,
                "Medians, and their ratio to %s. ~ no clear difference; ? too few samples or "
                "earlier jobs to be sure.",
                base);
    struct strings lines = {0};
    FOR_EACH (column, matrix->columns) {
        if (!column->shared_cases)
            continue;
        struct text line = {0};
        text_addf(&line, "%s: %.2f times %s, by geometric mean of %" PRId64 " case%s%s",
                  column->name, column->geomean_ratio, matrix->columns.items[column->against].name,
                  column->shared_cases, column->shared_cases == 1 ? "" : "s",
                  column->conditions.count ? "; differs in " : "");
        differences_add_text(&line, column->conditions);
        LIST_ADD(&arena, &lines, arena_take_text(&arena, &line));
    }
    report_lines(report, "", lines);
    report_lines(report, "Note: ", matrix->notes);
}

void matrix_report(struct report report, const struct matrix *matrix)
{
    comparison_begin(report, matrix->answer);
    matrix_summary(report, matrix);
    LOCAL_ARENA(arena);
    struct run_pointers runs = {0};
    FOR_EACH (column, matrix->columns)
        FOR_EACH (run, column->runs)
            LIST_ADD(&arena, &runs, *run);
    comparison_end(report, runs);
}
