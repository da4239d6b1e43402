#include "stats/metric.h"

#include "base/json.h"
#include "stats/summary.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    const char *figure;
    const char *added_figure;
} metrics[] = {
    {"cpu", "user_cpu_ns", "system_cpu_ns"},
    {"peak_rss", "peak_rss_bytes", NULL},
    {"rss_growth", "rss_growth_bytes", NULL},
    {"longest_stall", "longest_stall_ns", NULL},
};

struct samples metric_samples(const json_t *run, const char *metric)
{
    const json_t *figures = json_object_get(run, "sample_figures");
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (!string_is(metrics[i].name, metric))
            continue;
        struct samples samples = samples_from_json(json_object_get(figures, metrics[i].figure));
        const json_t *added = json_object_get(figures, metrics[i].added_figure);
        for (size_t j = 0; j < samples.count; j++)
            samples.values[j] += json_number_value(json_array_get(added, j));
        return samples;
    }
    return samples_from_json(json_object_get(run, "samples_ns"));
}

double metric_median(const json_t *run, const char *metric)
{
    struct samples samples = metric_samples(run, metric);
    double median = stats_median(samples.values, samples.count);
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
