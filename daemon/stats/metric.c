#include "stats/metric.h"

#include "base/json.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct metric {
    const char *name;
    const char *figure;
    const char *added_figure;
} metrics[] = {
    {"cpu", "user_cpu_ns", "system_cpu_ns"},
    {"cpu", "cpu_ns", NULL}, /* from a tool that does not split it */
    {"peak_rss", "peak_rss_bytes", NULL},
    {"rss_growth", "rss_growth_bytes", NULL},
    {"longest_stall", "longest_stall_ns", NULL},
};

static const struct metric *metric_among(const json_t *figures, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (string_is(metrics[i].name, name) && json_object_get(figures, metrics[i].figure))
            return &metrics[i];
    return NULL;
}

struct samples metric_samples(const json_t *run, const char *name)
{
    const json_t *figures = json_object_get(run, "sample_figures");
    const struct metric *metric = metric_among(figures, name);
    if (!metric)
        return samples_from_json(string_is(name, "time") ? json_object_get(run, "samples_ns")
                                                         : NULL);
    struct samples samples = samples_from_json(json_object_get(figures, metric->figure));
    const json_t *added = json_object_get(figures, metric->added_figure);
    for (size_t i = 0; i < samples.count; i++)
        samples.values[i] += json_number_value(json_array_get(added, i));
    return samples;
}

/* An imported run may have a figure without its samples. */
static double stated_figure(const json_t *run, const char *name)
{
    const json_t *counters = json_get_text(run, "source") ? json_object_get(run, "counters") : NULL;
    const struct metric *metric = metric_among(counters, name);
    if (metric)
        return json_get_number(counters, metric->figure) +
               json_number_value(json_object_get(counters, metric->added_figure));
    return string_is(name, "time") ? json_get_number(json_object_get(run, "time_ns"), "median")
                                   : NAN;
}

double metric_median(const json_t *run, const char *metric)
{
    struct samples samples = metric_samples(run, metric);
    double median =
        samples.count ? stats_median(samples.values, samples.count) : stated_figure(run, metric);
    free(samples.values);
    return median;
}

const char *metric_unit(const char *metric)
{
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (string_is(metrics[i].name, metric))
            return strrchr(metrics[i].figure, '_') + 1;
    return "ns";
}

struct ratio metric_ratio(const json_t *base, const json_t *other, const char *metric)
{
    struct samples base_samples = metric_samples(base, metric);
    struct samples other_samples = metric_samples(other, metric);
    struct ratio ratio = stats_ratio(base_samples, other_samples);
    free(base_samples.values);
    free(other_samples.values);
    return ratio;
}
