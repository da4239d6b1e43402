/* Prometheus's text format. */
#include "formats/formats.h"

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

static void add_series(struct gauge gauge, const struct series *series, double value)
{
    const char *labels[][2] = {{"series", series->id},
                               {"name", series->name},
                               {"machine", series->machine},
                               {"platform", series->platform}};
    add_line(gauge, value, labels, COUNT_OF(labels));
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
    FOR_EACH (series, gauges->latest_series)
        add_series(gauge, series, series->latest_median_ns / 1e9);
    begin_gauge(&gauge, "series_measured_timestamp_seconds", "When that point was measured.");
    FOR_EACH (series, gauges->latest_series)
        add_series(gauge, series, (double)series->latest_at / 1e3);
}
