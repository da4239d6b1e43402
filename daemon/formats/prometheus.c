#include "formats/prometheus.h"

static const struct {
    const char *member;
    const char *name;
    const char *help;
} metrics[] = {
    {"jobs", "jobs", "Jobs that have not ended, one for each machine that they go to."},
    {"queue_age", "queue_oldest_age_seconds", "How long the oldest queued job has waited."},
    {"machines", "machines", "Machines by state."},
    {"machine_up", "machine_up", "Whether the machine is online."},
    {"open_changes", "change_points_open", "Steps that nobody has acknowledged."},
    {"series", "series", "All series, of which only the latest measured have metrics."},
    {"medians", "series_median_seconds", "The median time of the latest point of a series."},
    {"measured_at", "series_measured_timestamp_seconds", "When that point was measured."},
};

static void add_label_value(struct text *out, const char *value)
{
    struct text printable = {0};
    text_add_printable(&printable, value ? value : "");
    for (const char *at = text_get(&printable); *at; at++) {
        text_add(out, *at == '"' || *at == '\\' ? "\\" : "");
        text_append(out, at, 1);
    }
    text_fini(&printable);
}

static void add_metric(struct text *out, const char *name, const char *help, const json_t *rows)
{
    text_addf(out, "# HELP benchd_%s %s\n# TYPE benchd_%s gauge\n", name, help, name);
    FOR_EACH_ITEM (row, i, rows) {
        text_addf(out, "benchd_%s", name);
        const char *before = "{";
        const char *label;
        json_t *value;
        json_object_foreach (row, label, value) {
            if (string_is(label, "value"))
                continue;
            text_addf(out, "%s%s=\"", before, label);
            add_label_value(out, json_string_value(value));
            before = "\",";
        }
        text_addf(out, "%s %.15g\n", *before == '{' ? "" : "\"}", json_get_number(row, "value"));
    }
}

void prometheus_write(struct text *out, const json_t *gauges)
{
    json_t *build = json_pack("[{s:s, s:i}]", "version", PACKAGE_VERSION, "value", 1);
    add_metric(out, "build_info", "The version of benchd.", build);
    json_decref(build);
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        add_metric(out, metrics[i].name, metrics[i].help,
                   json_object_get(gauges, metrics[i].member));
}
