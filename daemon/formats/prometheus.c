/* Prometheus's text format. */
#include "formats/formats.h"

#include <math.h>
#include <string.h>

/* Each line and each character costs the monitor memory. */
enum { MAX_METRICS_OF_A_SERIES = 40, LONGEST_NAME = 200 };

struct gauge {
    struct text *out;
    const char *name;
};

static void begin_gauge(struct gauge *gauge, const char *name, const char *help)
{
    text_addf(gauge->out, "# HELP benchd_%s %s\n# TYPE benchd_%s gauge\n", name, help, name);
    gauge->name = name;
}

/* Each label is a name and a value. */
static void add_line(struct gauge gauge, double value, const char *labels[][2], size_t count)
{
    text_addf(gauge.out, "benchd_%s", gauge.name);
    for (size_t i = 0; i < count; i++) {
        text_addf(gauge.out, "%s%s=\"", i ? "\"," : "{", labels[i][0]);
        text_add_escaped(gauge.out, labels[i][1], "\"\\");
    }
    text_addf(gauge.out, "%s %.15g\n", count ? "\"}" : "", value);
}

static void add_figures(struct gauge gauge, const char *label, struct figures figures)
{
    FOR_EACH (figure, figures)
        add_line(gauge, figure->value, (const char *[][2]){{label, figure->name}}, 1);
}

static const char *shortened(struct arena *arena, const char *name)
{
    char *copy = arena_strdup(arena, name);
    size_t characters = 0;
    char *end = copy;
    while (end && *end && ((*end & 0xC0) == 0x80 || ++characters <= LONGEST_NAME))
        end++;
    if (end)
        *end = '\0';
    return copy;
}

/* `estimate` is optional. Labels without a value are left out, except for the first four. */
static void add_series(struct gauge gauge, const struct run *run, const struct estimate *estimate,
                       double value)
{
    LOCAL_ARENA(arena);
    const char *labels[8][2] = {{"series", run->series_id},
                                {"name", shortened(&arena, run->name)},
                                {"machine", run->machine},
                                {"platform", run->platform}};
    const char *const more[][2] = {{"project", run->origin.project},
                                   {"branch", run->origin.branch},
                                   {"metric", estimate ? estimate->name : NULL},
                                   {"unit", estimate ? estimate->unit : NULL}};
    size_t count = 4;
    for (size_t i = 0; i < COUNT_OF(more); i++)
        if (more[i][1])
            memcpy(labels[count++], more[i], sizeof more[i]);
    if (!isnan(value))
        add_line(gauge, value, labels, count);
}

static void add_metrics(struct text *out, struct runs runs)
{
    static const struct {
        const char *name;
        const char *help;
        size_t offset;
    } parts[] = {
        {"series_metric", "The median of each metric of that point, in its unit.",
         offsetof(struct estimate, median)},
        {"series_metric_ci_low", "The lower end of its 95% interval.",
         offsetof(struct estimate, ci_low)},
        {"series_metric_ci_high", "The upper end of its 95% interval.",
         offsetof(struct estimate, ci_high)},
    };
    LOCAL_ARENA(arena);
    FOR_EACH (run, runs)
        run_add_metrics(&arena, run);
    struct gauge gauge = {.out = out};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        begin_gauge(&gauge, parts[i].name, parts[i].help);
        FOR_EACH (run, runs)
            FOR_EACH (estimate, run->metrics)
                if (estimate - run->metrics.items < MAX_METRICS_OF_A_SERIES)
                    add_series(gauge, run, estimate,
                               *(const double *)((const char *)estimate + parts[i].offset));
    }
}

void prometheus_write(struct text *out, const struct gauges *gauges)
{
    struct gauge gauge = {.out = out};
    begin_gauge(&gauge, "build_info", "The version of benchd.");
    add_line(gauge, 1, (const char *[][2]){{"version", PACKAGE_VERSION}}, 1);
    begin_gauge(&gauge, "jobs", "Jobs that have not ended, one for each machine that they go to.");
    add_figures(gauge, "state", gauges->jobs);
    begin_gauge(&gauge, "queue_oldest_age_seconds", "How long the oldest queued job has waited.");
    add_line(gauge, gauges->queue_age_seconds, NULL, 0);
    begin_gauge(&gauge, "machines", "Machines by state.");
    add_figures(gauge, "state", gauges->machines);
    begin_gauge(&gauge, "machine_up", "Whether the machine is online.");
    add_figures(gauge, "machine", gauges->machines_up);
    begin_gauge(&gauge, "change_points_open", "Steps that nobody has acknowledged.");
    add_line(gauge, (double)gauges->open_changes, NULL, 0);
    begin_gauge(&gauge, "series", "All series, of which only the latest measured have metrics.");
    add_line(gauge, (double)gauges->series_count, NULL, 0);
    begin_gauge(&gauge, "series_median_seconds",
                "The median time of the latest point of a series.");
    FOR_EACH (run, gauges->latest_runs)
        add_series(gauge, run, NULL, run->time_ns.median / 1e9);
    begin_gauge(&gauge, "series_measured_timestamp_seconds", "When that point was measured.");
    FOR_EACH (run, gauges->latest_runs)
        add_series(gauge, run, NULL, (double)run->started_at / 1e3);
    add_metrics(out, gauges->latest_runs);
}
