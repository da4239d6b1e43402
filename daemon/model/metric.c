#include "model/metric.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 300, MOST_NAMES = 500 };

static struct numbers samples_of(const struct run *run, const char *name)
{
    /* How long a timed sample lasted was asked for, and is no result. */
    if (!name)
        return run->bench.duration_ns ? (struct numbers){0} : run->samples_ns;
    const struct sample_figure *figure = sample_figures_find(run->sample_figures, name);
    return figure ? figure->values : (struct numbers){0};
}

/* Mixed work has figures of its own for each direction. */
static bool has_own_figure(const struct metric *metric, const struct run *run)
{
    return metric->direction && run_direction(run) == IO_BOTH;
}

static struct numbers directed_samples(const struct metric *metric, const struct run *run,
                                       const char *name)
{
    if (!has_own_figure(metric, run))
        return samples_of(run, name);
    return samples_of(
        run, short_printf("%s_%s", metric->direction == IO_READ ? "read" : "write", name).text);
}

static struct numbers per_second(struct arena *arena, struct numbers counts, const struct run *run)
{
    struct numbers rates = {0};
    for (size_t i = 0; i < counts.count && counts.count == run->samples_ns.count; i++)
        if (run->samples_ns.items[i] > 0)
            LIST_ADD(arena, &rates, counts.items[i] / run->samples_ns.items[i] * SECOND);
    return rates;
}

/* Only an imported run can have these figures without their samples. */
static double stated_figure(const struct metric *metric, const struct run *run)
{
    if (!metric->figure)
        return run->time_ns.median;
    return run->source || metric->is_counter ? figures_get(run->counters, metric->figure) : NAN;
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

static double stated_peak(const struct metric *metric, const struct run *run)
{
    return run->peak_rss_bytes;
}

static struct numbers bandwidth_samples(struct arena *arena, const struct metric *metric,
                                        const struct run *run)
{
    if (run->source)
        return samples_of(run, metric->figure);
    if (samples_of(run, "io_bytes").count)
        return per_second(arena, directed_samples(metric, run, "io_bytes"), run);
    struct numbers rates = {0};
    FOR_EACH (time, run->samples_ns)
        if (run->bytes > 0 && *time > 0)
            LIST_ADD(arena, &rates, run->bytes / *time * SECOND);
    return rates;
}

static double stated_bandwidth(const struct metric *metric, const struct run *run)
{
    return run->source ? run->bytes_per_second : NAN;
}

static struct numbers iops_samples(struct arena *arena, const struct metric *metric,
                                   const struct run *run)
{
    struct numbers stated = samples_of(run, "io_operations_per_second");
    return stated.count ? stated
                        : per_second(arena, directed_samples(metric, run, metric->figure), run);
}

static double stated_iops(const struct metric *metric, const struct run *run)
{
    return has_own_figure(metric, run) ? NAN : run->io_operations_per_second;
}

static double stated_latency(const struct metric *metric, const struct run *run)
{
    struct figures own =
        metric->direction == IO_READ ? run->read_latency_ns : run->write_latency_ns;
    return figures_get(has_own_figure(metric, run) ? own : run->latency_ns, metric->percentile);
}

static double stated_sync_latency(const struct metric *metric, const struct run *run)
{
    return figures_get(run->sync_latency_ns, metric->percentile);
}

static double stated_loop_delay(const struct metric *metric, const struct run *run)
{
    return figures_get(run->loop_delay_ns, metric->percentile);
}

/* clang-format off */
#define PERCENTILE(name, which, figure, stated, way)                                               \
    {name "_" which, UNIT_NS, NULL, stated, figure "_" which "_ns",                                \
     .percentile = (which), .direction = (way)}
#define PERCENTILES(name, ...)                                                                     \
    PERCENTILE(name, "mean", __VA_ARGS__), PERCENTILE(name, "p50", __VA_ARGS__),                   \
    PERCENTILE(name, "p90", __VA_ARGS__), PERCENTILE(name, "p99", __VA_ARGS__),                    \
    PERCENTILE(name, "p999", __VA_ARGS__), PERCENTILE(name, "max", __VA_ARGS__)
#define IO_METRICS(prefix, way)                                                                    \
    {prefix "bandwidth", UNIT_BYTES_PER_SECOND, bandwidth_samples, stated_bandwidth,               \
     "bytes_per_second", .direction = (way), .higher_is_better = true},                            \
    {prefix "iops", UNIT_PER_SECOND, iops_samples, stated_iops, "io_operations",                   \
     .direction = (way), .higher_is_better = true},                                                \
    PERCENTILES(prefix "latency", "latency", stated_latency, way)

const struct metric metric_table[] = {
    {"time", UNIT_NS, NULL, stated_figure, .aliases = "time_ns"},
    {"cpu", UNIT_NS, cpu_samples, stated_cpu, .figure = "cpu_ns"},
    {"peak_rss", UNIT_BYTES, NULL, stated_peak, "peak_rss_bytes",
     .aliases = "memory peak_rss_bytes"},
    {"rss_growth", UNIT_BYTES, NULL, stated_figure, "rss_growth_bytes",
     .aliases = "rss_growth_bytes"},
    {"longest_stall", UNIT_NS, NULL, stated_figure, "longest_stall_ns",
     .aliases = "longest_stall_ns"},
    IO_METRICS("", IO_UNKNOWN),
    PERCENTILES("sync_latency", "sync_latency", stated_sync_latency, IO_UNKNOWN),
    IO_METRICS("read_", IO_READ),
    IO_METRICS("write_", IO_WRITE),
    PERCENTILES("loop_delay", "loop_delay", stated_loop_delay, IO_UNKNOWN),
    {0},
};
/* clang-format on */

/* Go's units that are stored under other names. */
static const struct {
    const char *unit;
    const char *stored;
} go_counters[] = {{"allocs/op", "allocations"}, {"B/op", "allocated_bytes"}};

static const char *unit_by_name(const char *name)
{
    if (string_ends_with(name, "_ns"))
        return UNIT_NS;
    if (string_ends_with(name, "_bytes"))
        return UNIT_BYTES;
    if (string_ends_with(name, "_per_second"))
        return UNIT_PER_SECOND;
    return strchr(name, '/') ? name : "";
}

static bool is_rate(const char *unit)
{
    return string_ends_with(unit, "/s") || string_ends_with(unit, "/sec");
}

static struct metric *counter_metric(struct arena *arena, const char *name)
{
    struct metric *metric = ARENA_NEW(arena, struct metric, 1);
    const char *full = arena_printf(arena, COUNTER_PREFIX "%s", name);
    const char *own = full + strlen(COUNTER_PREFIX);
    *metric = (struct metric){.name = full,
                              .unit = unit_by_name(own),
                              .stated = stated_figure,
                              .figure = own,
                              .is_counter = true};
    metric->higher_is_better = is_rate(metric->unit);
    for (size_t i = 0; i < COUNT_OF(go_counters); i++)
        if (string_is(name, go_counters[i].unit))
            metric->figure = go_counters[i].stored;
    return metric;
}

const struct metric *metric_find(struct arena *arena, const char *name)
{
    if (!name || strlen(name) > LONGEST_NAME)
        return NULL;
    for (const struct metric *metric = metric_table; metric->name; metric++)
        if (string_is(metric->name, name) ||
            strings_has(strings_from_words(arena, metric->aliases), name))
            return metric;
    bool prefixed = string_starts_with(name, COUNTER_PREFIX);
    const char *counter = prefixed ? name + strlen(COUNTER_PREFIX) : name;
    if (string_is(counter, "MB/s") || string_is(counter, "bytes_per_second"))
        return metric_find(arena, "bandwidth");
    /* A unit such as probes/op can be nothing but a counter, so it needs no prefix. */
    bool is_counter = prefixed ? *counter : strchr(counter, '/') != NULL;
    for (size_t i = 0; i < COUNT_OF(go_counters); i++)
        is_counter |= string_is(counter, go_counters[i].stored);
    return is_counter ? counter_metric(arena, counter) : NULL;
}

const struct metric *metric_parse(struct arena *arena, const char *name, const char *field,
                                  enum error_kind kind, struct error *error)
{
    const struct metric *metric = metric_find(arena, name);
    struct strings known = metric_names(arena);
    LIST_ADD(arena, &known, COUNTER_PREFIX "NAME");
    if (!metric)
        suggest_error(error, kind, field, name,
                      kind == ERROR_INVALID ? "a known metric" : "a metric", known);
    return metric;
}

struct strings metric_names(struct arena *arena)
{
    struct strings names = {0};
    for (const struct metric *metric = metric_table; metric->name; metric++)
        LIST_ADD(arena, &names, metric->name);
    return names;
}

const struct metric *metric_as_in(struct arena *arena, const struct metric *metric,
                                  const struct run *run)
{
    FOR_EACH (given, run->counter_units) {
        if (!metric->is_counter || !string_is(given->name, metric->figure))
            continue;
        struct metric *own = ARENA_NEW(arena, struct metric, 1);
        *own = *metric;
        own->unit = given->unit ? given->unit : metric->unit;
        own->higher_is_better = given->better ? given->better == BETTER_HIGHER : is_rate(own->unit);
        return own;
    }
    return metric;
}

static bool applies_to(const struct metric *metric, const struct run *run)
{
    return !metric->direction || metric->direction == run_direction(run) ||
           has_own_figure(metric, run);
}

struct estimate estimate_named(struct estimates metrics, const char *name)
{
    FOR_EACH (estimate, metrics)
        if (string_is(estimate->name, name))
            return *estimate;
    return (struct estimate){.median = NAN, .ci_low = NAN, .ci_high = NAN};
}

/* NULL unless the run's samples of the metric were dropped. */
static const struct estimate *kept_estimate(const struct metric *metric, const struct run *run)
{
    if (!run->dropped)
        return NULL;
    FOR_EACH (kept, run->dropped->metrics)
        if (metric->is_counter ? string_starts_with(kept->name, COUNTER_PREFIX) &&
                                     string_is(kept->name + strlen(COUNTER_PREFIX), metric->figure)
                               : string_is(kept->name, metric->name))
            return kept;
    return NULL;
}

bool metric_is_sampled(const struct metric *metric, const struct run *run)
{
    LOCAL_ARENA(arena);
    return kept_estimate(metric, run) || metric_samples(&arena, metric, run).count;
}

static bool has_value(struct arena *arena, const struct metric *metric, const struct run *run)
{
    return !isnan(metric_stated(metric, run)) || metric_samples(arena, metric, run).count ||
           kept_estimate(metric, run);
}

static bool is_in_table(const char *counter)
{
    for (const struct metric *metric = metric_table; metric->name; metric++)
        if (string_is(metric->figure, counter))
            return true;
    return false;
}

struct metric_list metrics_of_run(struct arena *arena, const struct run *run)
{
    struct metric_list list = {0};
    for (const struct metric *metric = metric_table; metric->name; metric++)
        if (has_value(arena, metric, run))
            LIST_ADD(arena, &list, metric);
    FOR_EACH (counter, run->counters) {
        if (!run->source || isnan(counter->value) || is_in_table(counter->name))
            continue;
        const char *name = counter->name;
        for (size_t i = 0; i < COUNT_OF(go_counters); i++)
            if (string_is(name, go_counters[i].stored) && string_is(run->source, "go"))
                name = go_counters[i].unit;
        LIST_ADD(arena, &list, metric_as_in(arena, counter_metric(arena, name), run));
    }
    return list;
}

void metric_names_add(struct arena *arena, struct strings *names, const struct run *run)
{
    LOCAL_ARENA(scratch);
    struct metric_list present = metrics_of_run(&scratch, run);
    FOR_EACH (metric, present)
        if (names->count < MOST_NAMES && !strings_has(*names, (*metric)->name))
            LIST_ADD(arena, names, arena_strdup(arena, (*metric)->name));
}

struct metric_choice metric_choice_of(struct arena *arena, const struct metric *metric)
{
    struct metric_choice choice = {.name = metric->name};
    LIST_ADD(arena, &choice.list, metric);
    return choice;
}

const struct metric *metric_main(struct arena *arena, const struct run *run)
{
    if (run->bench.duration_ns)
        return metric_find(arena, "bandwidth");
    if (!run->source || !isnan(run->time_ns.median))
        return DEFAULT_METRIC;
    struct metric_list list = metrics_of_run(arena, run);
    return list.count ? list.items[0] : DEFAULT_METRIC;
}

bool run_has_result(const struct run *run)
{
    LOCAL_ARENA(scratch);
    return run->time_ns.median >= 0 || metric_main(&scratch, run) != DEFAULT_METRIC;
}

struct metric_choice metric_choice_main(struct arena *arena)
{
    struct metric_choice choice = metric_choice_of(arena, DEFAULT_METRIC);
    choice.main = true;
    return choice;
}

struct metric_choice metric_choice_among(struct arena *arena, struct metric_choice choice,
                                         const struct run *const *runs, size_t count)
{
    struct metric_list list = {0};
    struct strings names = {0};
    for (size_t i = 0; i < count && choice.main && names.count < MOST_NAMES; i++) {
        const struct metric *metric = metric_main(arena, runs[i]);
        if (runs[i]->state != RUN_DONE || strings_has(names, metric->name))
            continue;
        LIST_ADD(arena, &list, metric);
        LIST_ADD(arena, &names, metric->name);
    }
    return list.count ? (struct metric_choice){strings_join(arena, names, ","), list, .main = true}
                      : choice;
}

struct metric_list metrics_chosen(struct arena *arena, struct metric_choice choice,
                                  const struct run *run)
{
    if (choice.main)
        return metric_choice_of(arena, metric_main(arena, run)).list;
    if (!choice.all)
        return choice.list;
    struct metric_list all = metrics_of_run(arena, run);
    struct metric_list chosen = {0};
    FOR_EACH (metric, all)
        if (!metric_is_repeat(*metric) || has_own_figure(*metric, run))
            LIST_ADD(arena, &chosen, *metric);
    return chosen;
}

bool metric_is_like(const struct metric *metric, const struct metric *other)
{
    return other && string_is(metric->figure, other->figure) && metric->samples == other->samples;
}

enum better metric_better(const struct metric *metric)
{
    return metric->higher_is_better ? BETTER_HIGHER : BETTER_LOWER;
}

const char *metric_absence(struct arena *arena, const struct metric *metric, const char *who)
{
    const char *hint =
        metric->stated == stated_loop_delay
            ? " (a job records it with \"loop_delay\": true, given enough milliseconds)"
            : " (a job records it with \"latency\": true, given enough operations)";
    return arena_printf(arena, "%s has %s%s", who, metric->name, metric->percentile ? hint : "");
}

bool metric_is_repeat(const struct metric *metric)
{
    return metric->direction != IO_UNKNOWN;
}

struct numbers metric_samples(struct arena *arena, const struct metric *metric,
                              const struct run *run)
{
    if (!applies_to(metric, run))
        return (struct numbers){0};
    return metric->samples ? metric->samples(arena, metric, run)
                           : directed_samples(metric, run, metric->figure);
}

double metric_stated(const struct metric *metric, const struct run *run)
{
    return metric->stated && applies_to(metric, run) ? metric->stated(metric, run) : NAN;
}

double metric_median(const struct metric *metric, const struct run *run)
{
    LOCAL_ARENA(arena);
    const struct estimate *kept = kept_estimate(metric, run);
    if (kept)
        return kept->median;
    struct numbers samples = metric_samples(&arena, metric, run);
    return samples.count ? stats_median(samples) : metric_stated(metric, run);
}

struct estimate metric_estimate(const struct metric *metric, const struct run *run)
{
    LOCAL_ARENA(arena);
    struct summary summary = metric == DEFAULT_METRIC
                                 ? run->time_ns
                                 : stats_summarise(metric_samples(&arena, metric, run));
    const struct estimate *kept = metric == DEFAULT_METRIC ? NULL : kept_estimate(metric, run);
    if (kept)
        summary = (struct summary){
            .median = kept->median, .ci_low = kept->ci_low, .ci_high = kept->ci_high};
    return (struct estimate){.name = metric->name,
                             .median = isnan(summary.median) ? metric_stated(metric, run)
                                                             : summary.median,
                             .ci_low = summary.ci_low,
                             .ci_high = summary.ci_high,
                             .unit = metric->unit,
                             .better = metric_better(metric)};
}

void run_add_metrics(struct arena *arena, void *record)
{
    struct run *run = record;
    struct metric_list list = metrics_of_run(arena, run);
    run->metrics = (struct estimates){0};
    FOR_EACH (metric, list)
        LIST_ADD(arena, &run->metrics, metric_estimate(*metric, run));
}

static void keep_estimate(struct arena *arena, struct estimates *kept, const struct metric *metric,
                          const struct run *run)
{
    struct estimate estimate = metric_estimate(metric, run);
    estimate.median = metric_median(metric, run);
    if (metric_is_sampled(metric, run))
        LIST_ADD(arena, kept, estimate);
}

struct estimates metrics_from_samples(struct arena *arena, const struct run *run)
{
    struct estimates kept = {0};
    for (const struct metric *metric = metric_table; metric->name; metric++)
        keep_estimate(arena, &kept, metric, run);
    FOR_EACH (counter, run->counters)
        keep_estimate(arena, &kept, counter_metric(arena, counter->name), run);
    return kept;
}
