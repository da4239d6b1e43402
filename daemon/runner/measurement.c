#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "model/metric.h"
#include "os/secret.h"
#include "runner/checkouts.h"

#include <inttypes.h>
#include <math.h>

/* The kernel counts the time at a drive in whole milliseconds. */
#define SHORTEST_FOR_QUEUE_DEPTH (50 * MILLISECOND)

/* Where CPU time grows in steps, a sample needs so many for the figure to mean something. */
enum { LEAST_CPU_STEPS = 10 };

/* The sample figures that are neither counters nor latencies. The run has its own fields for their
 * medians. */
static const char *const other_figures[] = {
    "iterations",   "peak_rss_bytes", "rss_growth_bytes", "concurrency_reached", "output_bytes",
    "other_cpu_ns", "steal_ns",       "other_io_bytes",   "resident_fraction",   NULL};

void measurement_init(struct arena *arena, struct measurement *measurement, struct run *run,
                      const struct planned_case *planned)
{
    *measurement = (struct measurement){arena, run, .cache_verdict = CACHE_ACHIEVED};
    record_init(&run_type, run);
    run_set_case(run, planned);
    run->started_at = clock_unix_ms();
}

void measurement_end(struct measurement *measurement, enum run_state state, const char *message)
{
    if (measurement->run->state)
        return;
    measurement->run->state = state;
    measurement->run->error = arena_printable(measurement->arena, message);
}

void measurement_fail(struct measurement *measurement, const struct child_outcome *outcome)
{
    if (measurement->run->state)
        return;
    measurement_end(measurement, outcome->state, outcome->error.detail);
    FOR_EACH (line, outcome->output)
        LIST_ADD(measurement->arena, &measurement->run->output,
                 arena_strdup(measurement->arena, *line));
}

static bool accounts_for_work(struct measurement *measurement, const struct sample *sample,
                              int64_t iterations)
{
    const struct prepared_case *prepared = &measurement->prepared;
    struct error error = {0};
    if (!(sample->elapsed_ns > 0))
        error_set(&error, ERROR_SYSTEM, "the worker reported no time");
    else if (sample->elapsed_ns > (double)INT64_MAX)
        error_set(&error, ERROR_SYSTEM, "the worker reported a time of centuries");
    else if (sample->iterations != iterations)
        error_set(&error, ERROR_SYSTEM,
                  "verification failed: expected %" PRId64 " iterations, but got %" PRId64,
                  iterations, sample->iterations == NONE ? 0 : sample->iterations);
    else
        prepared->workload->check_sample(&measurement->run->bench, prepared->dataset.totals, sample,
                                         &error);
    if (error.kind)
        measurement_end(measurement, RUN_FAILED, error.detail);
    return !measurement->run->state;
}

void measurement_add_check(struct measurement *measurement, const struct sample *sample)
{
    if (!sample->verified)
        measurement_end(measurement, RUN_FAILED,
                        "verification failed: the worker did not check its work");
    if (!accounts_for_work(measurement, sample, 1))
        return;
    measurement->check = record_copy(measurement->arena, &sample_type, sample);
    FOR_EACH (warning, sample->warnings)
        WARN(measurement, "%s", *warning);
}

static void add_figure(struct measurement *measurement, const char *name, double value)
{
    sample_figures_add(measurement->arena, &measurement->run->sample_figures, name, value);
}

static bool is_counter(const char *figure)
{
    for (const struct metric *metric = metric_table; metric->name; metric++)
        if (metric->percentile && string_is(short_printf("%s_ns", metric->name).text, figure))
            return false;
    return choice_find(other_figures, figure) < 0;
}

static bool is_meaningful(const struct measurement *measurement, const char *counter)
{
    if (measurement->lacks_cpu_time && string_ends_with(counter, "_cpu_ns"))
        return false;
    return !measurement->prepared.disk.hides_cache_hits ||
           !string_is(counter, "storage_read_bytes");
}

/* A group's totals are worked out from these. */
static void add_group_sample(struct measurement *measurement, const struct sample *sample,
                             struct observations seen)
{
    struct arena *arena = measurement->arena;
    struct group_sample part = {seen.late_ns, seen.uncertainty_ns, sample->elapsed_ns,
                                .latencies = *(struct histograms *)record_copy(
                                    arena, &histograms_type, &sample->latencies)};
    figures_set(arena, &part.counts, "io_bytes", (double)sample->bytes);
    FOR_EACH (counter, sample->counters)
        if (string_ends_with(counter->name, "io_bytes") ||
            string_ends_with(counter->name, "io_operations"))
            figures_set(arena, &part.counts, arena_strdup(arena, counter->name), counter->value);
    LIST_ADD(arena, &measurement->run->group_samples, part);
}

static void record_sample(struct measurement *measurement, const struct sample *sample,
                          struct observations seen)
{
    const struct disk_info *disk = &measurement->prepared.disk;
    double iterations = (double)sample->iterations;
    LIST_ADD(measurement->arena, &measurement->run->samples_ns,
             to_thousandths(sample->elapsed_ns / iterations));
    add_figure(measurement, "iterations", iterations);
    /* The first sample decides, so that either all have it or none. */
    if (measurement->run->samples_ns.count == 1)
        measurement->lacks_cpu_time =
            sample->elapsed_ns < (double)(LEAST_CPU_STEPS * cpu_time_step_ns);
    FOR_EACH (counter, sample->counters)
        if (is_meaningful(measurement, counter->name))
            add_figure(measurement, counter->name, to_thousandths(counter->value / iterations));
    add_figure(measurement, "peak_rss_bytes", sample->peak_rss_bytes);
    add_figure(measurement, "rss_growth_bytes", sample->rss_growth_bytes);
    add_figure(measurement, "concurrency_reached",
               measurement_may_be_serialised(measurement) ? NAN : sample->concurrency_reached);
    add_figure(measurement, "output_bytes", seen.output_bytes);
    noise_add_sample(measurement, seen.noise);
    add_figure(measurement, "resident_fraction", disk->own_cache ? NAN : seen.resident_fraction);
    add_figure(measurement, "alongside_bytes_per_second", round(seen.alongside_bytes_per_second));
    latency_pool_add(measurement->arena, &measurement->latencies, measurement->run,
                     &sample->latencies, 1);
    measurement->device_queue_ns += sample->device_queue_ns;
    measurement->elapsed_ns += sample->elapsed_ns;
    if (!isnan(seen.late_ns))
        add_group_sample(measurement, sample, seen);
    cache_check_add_sample(measurement, sample, seen.resident_fraction);
}

static struct rounds last_rounds(const struct measurement *measurement)
{
    struct rounds all = measurement->rounds;
    size_t earlier = all.count > STEADY_ROUNDS ? all.count - STEADY_ROUNDS : 0;
    return earlier ? (struct rounds){.items = all.items + earlier, .count = STEADY_ROUNDS} : all;
}

/* Which rounds are the samples is known only at the end. */
static void add_round(struct measurement *measurement, const struct sample *sample,
                      struct observations seen)
{
    struct arena *arena = measurement->arena;
    LIST_ADD(arena, &measurement->rounds, {record_copy(arena, &sample_type, sample), seen});
    struct rounds last = last_rounds(measurement);
    struct numbers rates = {0};
    FOR_EACH (each, last)
        LIST_ADD(arena, &rates, (double)each->sample->bytes / each->sample->elapsed_ns);
    struct steady_state *state = measurement->run->steady_state =
        ARENA_NEW(arena, struct steady_state, 1);
    state->reached = last.count == STEADY_ROUNDS && stats_is_steady(rates);
    state->rounds = (int64_t)measurement->rounds.count;
    if (state->reached || state->rounds == MAX_STEADY_ROUNDS)
        measurement_end(measurement, RUN_DONE, NULL);
}

void measurement_add_sample(struct measurement *measurement, const struct sample *sample,
                            struct observations seen)
{
    if (!accounts_for_work(measurement, sample, larger(1, sample->iterations)))
        return;
    warn_of_shared_blocks(measurement, seen.sharing);
    timeline_append(measurement->arena, &measurement->run->timeline, sample->timeline);
    LIST_ADD(measurement->arena, &measurement->ramp_bytes, fmax(0, sample->warmup_bytes));
    (measurement->run->bench.steady_state ? add_round : record_sample)(measurement, sample, seen);
}

int64_t measurement_count_samples(const struct measurement *measurement)
{
    return (int64_t)(measurement->rounds.count + measurement->run->samples_ns.count);
}

static double median_of(const struct run *run, const char *name)
{
    const struct sample_figure *figure = sample_figures_find(run->sample_figures, name);
    return figure ? stats_median(figure->values) : NAN;
}

/* A load's samples each move their own amount, so its rates are those of the samples. */
static void summarise_load(struct run *run)
{
    LOCAL_ARENA(arena);
    run->bytes = round(median_of(run, "io_bytes"));
    run->bytes_per_second = round(metric_median(metric_find(&arena, "bandwidth"), run));
    run->io_operations_per_second = metric_median(metric_find(&arena, "iops"), run);
    if (run->bench.duration_ns)
        run->operations = run->operations_per_second = run->iterations_per_second =
            run->output_bytes = NAN;
}

static void summarise(const struct measurement *measurement, const struct sample *check)
{
    struct run *run = measurement->run;
    double seconds = stats_median(run->samples_ns) / SECOND;
    run->chosen = check->chosen;
    run->bytes = run->code ? NAN : (double)check->bytes;
    run->operations = (double)check->operations;
    run->iterations = round(median_of(run, "iterations"));
    run->iterations_per_second = 1 / seconds;
    run->bytes_per_second = round(run->bytes / seconds);
    run->operations_per_second = run->operations / seconds;
    run->io_operations_per_second = median_of(run, "io_operations") / seconds;
    run->peak_rss_bytes = median_of(run, "peak_rss_bytes");
    run->rss_growth_bytes = median_of(run, "rss_growth_bytes");
    run->concurrency_reached = median_of(run, "concurrency_reached");
    run->output_bytes = median_of(run, "output_bytes");
    run_summarise_time(run);
    latency_pool_report(measurement->arena, &measurement->latencies, run);
    if (case_traits(&run->bench) & TRAIT_LOAD)
        summarise_load(run);
    if (run->timeline)
        run->cliff = timeline_find_cliff(measurement->arena, run->timeline,
                                         stats_median(measurement->ramp_bytes));
    if (measurement->elapsed_ns >= SHORTEST_FOR_QUEUE_DEPTH)
        run->device_queue_depth =
            to_thousandths(measurement->device_queue_ns / measurement->elapsed_ns);
    if (!run->samples_ns.count)
        return;

    FOR_EACH (figure, run->sample_figures)
        if (is_counter(figure->name))
            figures_set(measurement->arena, &run->counters, figure->name,
                        median_of(run, figure->name));
    /* A runtime may count in the check what would slow a sample to count. */
    FOR_EACH (counter, check->counters)
        if (isnan(figures_get(run->counters, counter->name)) &&
            is_meaningful(measurement, counter->name))
            figures_set(measurement->arena, &run->counters, counter->name, counter->value);
    if (run->bench.cache && measurement->cache_verdict != CACHE_UNKNOWN)
        run->cache.achieved = measurement->cache_verdict == CACHE_ACHIEVED ? ANSWER_YES : ANSWER_NO;
    run->cache.resident_fraction = median_of(run, "resident_fraction");
    run->cache.storage_read_bytes = figures_get(run->counters, "storage_read_bytes");
}

/* A step in the history may come from other commands, and not from other code. */
static void add_recipe(struct arena *arena, struct map *conditions, const struct code *code)
{
    LOCAL_TEXT(recipe);
    text_add_record(&recipe, &benchmark_type, &code->benchmark, IN_DOCUMENT);
    text_add(&recipe, code->build);
    struct map versions = {0};
    map_update(arena, &versions, value_map(map_get(*conditions, "versions")));
    map_set(arena, &versions, "benchd.json",
            value_of_text(arena_printf(arena, "%.8s", secret_digest(text_get(&recipe)).text)));
    map_set(arena, conditions, "versions", value_of_map(versions));
}

static void list_unmeasured(const struct measurement *measurement)
{
    struct arena *arena = measurement->arena;
    struct strings *list = &measurement->run->unmeasured;
    if (!usage_obstacle())
        return;
    if (cache_check_is_blind(measurement))
        strings_add_note(arena, list,
                         "whether the cache was as asked is not shown: this system "
                         "does not tell where the data came from or went");
    strings_add_note(arena, list, "%s", usage_obstacle());
    if (measurement->lacks_cpu_time)
        strings_add_note(arena, list,
                         "this system counts CPU time in steps of %s, so only samples of %s or "
                         "more have it",
                         units_duration((double)cpu_time_step_ns).text,
                         units_duration((double)(LEAST_CPU_STEPS * cpu_time_step_ns)).text);
    if (activity_obstacle())
        strings_add_note(arena, list, "%s", activity_obstacle());
}

void measurement_finish(struct measurement *measurement, struct map machine, bool shared)
{
    struct arena *arena = measurement->arena;
    struct run *run = measurement->run;
    const struct sample *check = measurement->check;
    run->cache.requested = run->bench.cache;
    run->verified = check && run->state != RUN_FAILED;
    run->shared = shared;
    struct rounds rounds = last_rounds(measurement);
    FOR_EACH (each, rounds)
        record_sample(measurement, each->sample, each->seen);
    if (check)
        summarise(measurement, check);
    if (run->samples_ns.count) {
        warnings_report(measurement);
        cache_check_report(measurement);
        list_unmeasured(measurement);
    }
    noise_report(measurement);
    if (map_get_text(machine, "emulator"))
        WARN(measurement, "this ran under %s, so its figures say nothing about the real system",
             map_get_text(machine, "emulator"));

    struct value disk = {0};
    if (measurement->prepared.file_cache || measurement->prepared.on_device) {
        disk = value_of_map(host_describe_disk(arena, &measurement->prepared.disk));
        map_set(arena, &disk.map, "target", value_of_text(run->bench.target));
    }
    map_update(arena, &run->conditions, machine);
    map_set(arena, &run->conditions, "disk", disk);
    if (check)
        map_set(arena, &run->conditions, "runtime_name",
                value_of_text(case_runtime(&run->bench)->title));
    map_set(arena, &run->conditions, "runtime_version",
            value_of_text(check ? check->version : NULL));
    map_set(arena, &run->conditions, "versions",
            check && check->versions.items ? value_of_map(check->versions) : (struct value){0});
    if (!run->code || !measurement->checkout)
        return;
    add_recipe(arena, &run->conditions, run->code);
    map_set(arena, &run->conditions, "sandbox",
            value_of_flag(sandbox_is_on(&measurement->checkout->sandbox)));
}
