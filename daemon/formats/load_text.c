/* The parts of a report that only timed, paced and grouped work has. */
#include "analysis/groups.h"
#include "formats/charts.h"
#include "formats/formats.h"

#include <inttypes.h>
#include <math.h>

enum { TIMELINE_WIDTH = 60 };

static struct short_text count_text(double count)
{
    return isnan(count)  ? short_printf("-")
           : count < 100 ? units_figure(count)
                         : short_printf("%.0f", count);
}

static void add_duration(struct table *table, double ns)
{
    table_add(table, figure_text(ns, units_duration).text);
}

void timed_run_add_cells(struct table *table, const struct run *run)
{
    struct estimate bandwidth = metric_estimate(metric_find(&table->arena, "bandwidth"), run);
    table_add(table, figure_text(bandwidth.median, units_rate).text);
    table_add_interval(table, bandwidth.ci_low, bandwidth.ci_high, bandwidth.unit);
    table_add(table, count_text(run->io_operations_per_second).text);
    add_duration(table, figures_get(run->latency_ns, "p50"));
    add_duration(table, figures_get(run->latency_ns, "p99"));
    table_add(table, figure_text(run->device_queue_depth, units_figure).text);
    table_addf(table, "%zu", run_sample_count(run));
}

/* One block for each stretch of the timeline, as high as its bandwidth is from zero. */
static const char *timeline_text(struct arena *arena, const struct timeline *timeline)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    struct timeline_points points = timeline->points;
    size_t width = points.count < TIMELINE_WIDTH ? points.count : TIMELINE_WIDTH;
    double *means = ARENA_NEW(arena, double, width);
    struct interval range = {INFINITY, 0};
    for (size_t column = 0; column < width; column++) {
        size_t from = points.count * column / width;
        size_t to = points.count * (column + 1) / width;
        for (size_t i = from; i < to; i++)
            means[column] += points.items[i].bandwidth / (double)(to - from);
        range = (struct interval){fmin(range.low, means[column]), fmax(range.high, means[column])};
    }
    struct text line = {0};
    for (size_t column = 0; column < width; column++)
        text_add(&line, blocks[(size_t)fmin(7, fmax(0, means[column] / range.high * 8))]);
    text_addf(&line, " %s to %s, over %s", units_rate(range.low).text, units_rate(range.high).text,
              units_duration((double)timeline->interval_ns * (double)points.count).text);
    return arena_take_text(arena, &line);
}

static void add_direction(struct arena *arena, struct strings *remarks, const struct run *run,
                          const char *title, const char *direction)
{
    double figures[3];
    const char *names[] = {"bandwidth", "iops", "latency_p99"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        figures[i] = metric_median(
            metric_find(arena, arena_printf(arena, "%s_%s", direction, names[i])), run);
    if (!isnan(figures[0]))
        STRINGS_ADDF(arena, remarks, "The %ss of %s: %s, %s IOPS, p99 %s", direction, title,
                     units_rate(figures[0]).text, count_text(figures[1]).text,
                     figure_text(figures[2], units_duration).text);
}

void load_add_remarks(struct arena *arena, struct strings *remarks, const struct run *run,
                      const char *title)
{
    if (!run->source && run_direction(run) == IO_BOTH) {
        add_direction(arena, remarks, run, title, "read");
        add_direction(arena, remarks, run, title, "write");
    }
    if (run->timeline && run->timeline->points.count > 1)
        STRINGS_ADDF(arena, remarks, "Timeline of %s: %s", title,
                     timeline_text(arena, run->timeline));
    if (run->cliff)
        STRINGS_ADDF(arena, remarks, "Cliff of %s: after %s, the bandwidth fell to %.0f%%", title,
                     units_size(run->cliff->after_bytes).text, run->cliff->ratio * 100);
    if (run->steady_state && run->steady_state->reached)
        STRINGS_ADDF(arena, remarks, "%s reached a steady state in %" PRId64 " rounds", title,
                     run->steady_state->rounds);
    double alongside = figures_get(run->counters, "alongside_bytes_per_second");
    if (!isnan(alongside))
        STRINGS_ADDF(arena, remarks, "Alongside %s, %s moved %s", title, run->bench.alongside,
                     units_rate(alongside).text);
    if (!run->bench.duration_ns && run->concurrency_reached > 1 && !isnan(run->device_queue_depth))
        STRINGS_ADDF(arena, remarks, "Queue depth of %s at the drive: %s", title,
                     units_figure(run->device_queue_depth).text);
}

void timeline_report(struct report report, const struct run *run, const char *title)
{
    LOCAL_ARENA(arena);
    if (!run->timeline || run->timeline->points.count < 2)
        return;
    struct axis time = {.unit = UNIT_NS}, bandwidth = {.unit = UNIT_BYTES_PER_SECOND};
    FOR_EACH (point, run->timeline->points) {
        double middle = ((double)time.values.count + 0.5) * (double)run->timeline->interval_ns;
        LIST_ADD(&arena, &time.values, middle);
        LIST_ADD(&arena, &bandwidth.values, point->bandwidth);
    }
    chart_line(
        report,
        arena_printf(&arena, "The bandwidth of %s over time, one sample after another.", title),
        time, bandwidth);
}

void rate_curves_report(struct report report, struct rate_curves curves, bool of_several_machines)
{
    FOR_EACH (curve, curves) {
        struct table table;
        table_init(&table, "rrrrrl", "rate|IOPS|bandwidth|p50|p99|");
        report_heading(report, 2,
                       arena_printf(&table.arena, "Latency against load: %s%s%s", curve->name,
                                    of_several_machines ? " on " : "",
                                    of_several_machines ? curve->machine : ""));
        struct axis iops = {.unit = UNIT_PER_SECOND}, latency = {.unit = UNIT_NS};
        FOR_EACH (point, curve->points) {
            LIST_ADD(&table.arena, &iops.values, point->iops);
            LIST_ADD(&table.arena, &latency.values, point->latency_p99);
            TABLE_ADD(&table, rate_text(point->rate).text, count_text(point->iops).text,
                      figure_text(point->bandwidth, units_rate).text);
            add_duration(&table, point->latency_p50);
            add_duration(&table, point->latency_p99);
            table_add(&table, !point->kept_up        ? "not kept up"
                              : point->within_limits ? "sustained"
                                                     : "past a limit");
        }
        chart_line(report, "The p99 latency against the IOPS that were reached.", iops, latency);
        report_table(report, &table);
        report_gap(report);
        report_line(report, "Highest sustainable rate: %s",
                    curve->sustainable_rate.kind ? rate_text(curve->sustainable_rate).text
                                                 : "none of these");
    }
}

void totals_report(struct report report, struct totals totals)
{
    FOR_EACH (total, totals) {
        struct table table;
        table_init(&table, "lrrrrr", "machine|share|bandwidth|95% interval|IOPS|p99");
        report_heading(
            report, 2,
            arena_printf(&table.arena, "Together: %s", total->label ? total->title : total->name));
        struct estimate bandwidth = estimate_named(total->metrics, "bandwidth");
        TABLE_ADD(&table, "all", "100%", figure_text(bandwidth.median, units_rate).text);
        table_add_interval(&table, bandwidth.ci_low, bandwidth.ci_high, UNIT_BYTES_PER_SECOND);
        table_add(&table, count_text(estimate_named(total->metrics, "iops").median).text);
        add_duration(&table, figures_get(total->latency_ns, "p99"));
        FOR_EACH (client, total->clients) {
            table_add(&table, client->machine);
            table_addf(&table, isnan(client->share) ? "-" : "%.1f%%", client->share * 100);
            TABLE_ADD(&table, figure_text(client->bandwidth, units_rate).text, "", "");
            add_duration(&table, client->latency_p99);
        }
        report_table(report, &table);
        report_gap(report);
        report_line(report, "The machines began each sample within %s of each other.",
                    units_duration(total->start_spread_ns).text);
        report_lines(report, "Warning: ", total->warnings);
    }
}
