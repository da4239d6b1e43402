#include "model/metric.h"

#include <math.h>

static struct numbers samples_of(const struct run *run, const char *name)
{
    if (!name)
        return run->samples_ns;
    const struct sample_figure *figure = sample_figures_find(run->sample_figures, name);
    return figure ? figure->values : (struct numbers){0};
}

/* Only an imported run can have a figure without its samples. */
static double stated_figure(const struct metric *metric, const struct run *run)
{
    if (!metric->figure)
        return run->time_ns.median;
    return run->source ? figures_get(run->counters, metric->figure) : NAN;
}

/* User and system time together. Some tools give only the sum. */
static struct numbers cpu_samples(struct arena *arena, const struct metric *metric,
                                  const struct run *run)
{
    struct numbers user = samples_of(run, "user_cpu_ns");
    struct numbers system = samples_of(run, "system_cpu_ns");
    struct numbers sums = {0};
    for (size_t i = 0; i < user.count; i++)
        LIST_ADD(arena, &sums, user.items[i] + (i < system.count ? system.items[i] : 0));
    return sums.count ? sums : samples_of(run, metric->figure);
}

static double stated_cpu(const struct metric *metric, const struct run *run)
{
    double user = figures_get(run->counters, "user_cpu_ns");
    double system = figures_get(run->counters, "system_cpu_ns");
    if (!run->source || isnan(user))
        return stated_figure(metric, run);
    return user + (isnan(system) ? 0 : system);
}

const struct metric metrics[] = {
    {"time", "ns", false, NULL, stated_figure, NULL, "time_ns"},
    {"cpu", "ns", false, cpu_samples, stated_cpu, "cpu_ns", NULL},
    {"peak_rss", "bytes", false, NULL, stated_figure, "peak_rss_bytes", "memory peak_rss_bytes"},
    {"rss_growth", "bytes", false, NULL, stated_figure, "rss_growth_bytes", "rss_growth_bytes"},
    {"longest_stall", "ns", false, NULL, stated_figure, "longest_stall_ns", "longest_stall_ns"},
    {0},
};

const struct metric *metric_find(const char *name)
{
    for (const struct metric *metric = metrics; metric->name; metric++)
        if (string_is(metric->name, name))
            return metric;
    return NULL;
}

struct strings metric_names(struct arena *arena)
{
    struct strings names = {0};
    for (const struct metric *metric = metrics; metric->name; metric++)
        LIST_ADD(arena, &names, metric->name);
    return names;
}

struct numbers metric_samples(struct arena *arena, const struct metric *metric,
                              const struct run *run)
{
    return metric->samples ? metric->samples(arena, metric, run) : samples_of(run, metric->figure);
}

double metric_median(const struct metric *metric, const struct run *run)
{
    LOCAL_ARENA(arena);
    struct numbers samples = metric_samples(&arena, metric, run);
    if (samples.count)
        return stats_median(samples);
    return metric->stated ? metric->stated(metric, run) : NAN;
}
