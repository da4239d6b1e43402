/* A fleet as a report. */
#include "formats/charts.h"
#include "formats/formats.h"

#include <inttypes.h>
#include <math.h>

static void add_outliers(struct report report, struct outliers outliers)
{
    struct table table;
    table_init(&table, "lllrrrll",
               "machine|case|metric|median|the others|ratio|verdict|what is different");
    FOR_EACH (outlier, outliers) {
        TABLE_ADD(&table, outlier->machine, outlier->name, outlier->metric,
                  quantity_text(outlier->median, outlier->unit).text,
                  quantity_text(outlier->fleet_median, outlier->unit).text);
        table_add_ratio(&table, outlier->ratio, outlier->ratio_ci);
        LOCAL_TEXT(conditions);
        differences_add_text(&conditions, outlier->conditions);
        TABLE_ADD(&table, verdict_words(outlier->verdict, outlier->unit, outlier->better),
                  conditions.length ? conditions.data : "nothing that is recorded");
    }
    report_gap(report);
    report_table(report, &table);
}

static void add_chart(struct arena *arena, struct report report, const struct fleet *fleet)
{
    struct bars bars = {0};
    FOR_EACH (outlier, fleet->outliers)
        LIST_ADD(
            arena, &bars,
            {arena_printf(arena, "%s, %s, %s", outlier->machine, outlier->name, outlier->metric),
             outlier->ratio, outlier->ratio_ci,
             .style = outlier->verdict == VERDICT_FASTER ? BAR_BETTER : BAR_WORSE});
    FOR_EACH (one, fleet->cases) {
        struct fleet_members members = one->machines;
        FOR_EACH (member, members)
            if (!member->outlier &&
                (member == members.items || member == &members.items[members.count - 1]))
                LIST_ADD(
                    arena, &bars,
                    {arena_printf(arena, "%s, %s, %s", member->machine, one->name, one->metric),
                     member->ratio, .interval = {NAN, NAN}});
    }
    chart_bars(report,
               "The ratio to the median of the other machines, for the outliers and for the lowest "
               "and the highest machine of each case.",
               NULL, bars);
}

/* The outliers come first, since a report describes only a few machines. */
static struct run_pointers runs_of(struct arena *arena, const struct fleet *fleet)
{
    struct run_pointers runs = {0};
    for (int outliers = 1; outliers >= 0; outliers--)
        FOR_EACH (one, fleet->cases)
            FOR_EACH (member, one->machines)
                if (member->outlier == outliers)
                    LIST_ADD(arena, &runs, member->run);
    return runs;
}

void fleet_report(struct report report, const struct fleet *fleet)
{
    LOCAL_ARENA(arena);
    comparison_begin(report, fleet->answer);
    if (report.style == REPORT_HTML)
        add_chart(&arena, report, fleet);
    report_heading(report, report.style == REPORT_HTML ? 2 : 1,
                   arena_printf(&arena, "Machines unlike the others: %zu of %" PRId64,
                                fleet->odd_machine_count, fleet->machine_count));
    if (fleet->outliers.count)
        add_outliers(report, fleet->outliers);

    struct table table;
    table_init(&table, "llrrrrr", "case|metric|machines|lowest|median|highest|usual spread");
    FOR_EACH (one, fleet->cases) {
        struct fleet_members members = one->machines;
        TABLE_ADD(&table, one->name, one->metric, short_printf("%zu", members.count).text,
                  quantity_text(members.items[0].median, one->unit).text,
                  quantity_text(one->median, one->unit).text,
                  quantity_text(members.items[members.count - 1].median, one->unit).text,
                  quantity_text(one->spread_percent, "%").text);
    }
    report_gap(report);
    report_table(report, &table);
    if (fleet->not_done.count || fleet->notes.count)
        report_gap(report);
    FOR_EACH (run, fleet->not_done)
        report_line(report, "On %s, %s is %s", run->machine, run->name,
                    run_state_names[run->state]);
    report_lines(report, "Note: ", fleet->notes);
    comparison_end(report, runs_of(&arena, fleet));
}
