#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>

/* This is long compared with reading the clock, a timer tick and a wake-up. */
#define MIN_SAMPLE_DURATION (10 * MILLISECOND)

/* Checking every byte takes time that a sample does not need, so a check gets up to this many more
 * timeouts. */
enum { CHECK_NS_PER_BYTE = 5, MAX_CHECK_GRACE = 4 };
enum { MAX_POOL_SIZE = 1024 };

/* One process, from its request to its outcome. */
struct sampling {
    struct arena *arena;
    const struct runner *runner;
    const struct prepared_case *prepared;
    struct sample_request request;
    struct observations seen;
    bool cache_prepared;
};

static int64_t pool_size(const struct bench_case *bench, struct file_totals files)
{
    if (bench->pool_word != POOL_MATCH)
        return larger(1, bench->pool_size);
    return clamp(bench->concurrency ? bench->concurrency : files.count * bench->passes, 1,
                 MAX_POOL_SIZE);
}

static struct sample_request request_for(const struct measurement *measurement,
                                         enum request_mode mode)
{
    const struct prepared_case *prepared = &measurement->prepared;
    const struct bench_case *bench = &measurement->run->bench;
    struct sample_request request = {.protocol = WORKER_PROTOCOL,
                                     .mode = mode,
                                     .bench = *bench,
                                     .file_groups = prepared->dataset.groups,
                                     .files = prepared->dataset.files,
                                     .alignment = prepared->alignment,
                                     .pool_size = pool_size(bench, prepared->dataset.totals),
                                     .iterations = 1};
    if (prepared->workload->complete_request)
        prepared->workload->complete_request(&request);
    if (mode == REQUEST_CHECK)
        return request;
    request.warmup_iterations = bench->warmup_iterations;
    request.warmup_ns = bench->warmup_ns;
    request.min_duration_ns = sampler_min_duration(bench);
    /* The warm-up would undo an eviction, so the worker pauses for that afterwards. */
    request.pause = bench->cache == CACHE_COLD;
    return request;
}

static int prepare_cache(void *context, struct error *error)
{
    struct sampling *sampling = context;
    sampling->cache_prepared = true;
    return page_cache_prepare(&sampling->prepared->dataset, sampling->request.bench.cache,
                              sampling->runner->cancel, &sampling->seen.resident_fraction, error);
}

static struct child_outcome run_worker(struct sampling *sampling)
{
    struct arena *arena = sampling->arena;
    const struct runner *runner = sampling->runner;
    const struct sample_request *request = &sampling->request;
    const struct bench_case *bench = &request->bench;
    const struct file_cache *file_cache = sampling->prepared->file_cache;
    bool check = request->mode == REQUEST_CHECK;
    int64_t grace = smaller(saturating_product(sampling->prepared->dataset.totals.bytes,
                                               bench->passes * CHECK_NS_PER_BYTE),
                            MAX_CHECK_GRACE * runner->job->settings.timeout_ns);
    /* Without the second, libuv 1.45 to 1.48 would bypass the pool that is being measured. */
    const char *variables[] = {
        arena_printf(arena, "UV_THREADPOOL_SIZE=%" PRId64, request->pool_size),
        "UV_USE_IO_URING=0"};
    struct child_task task = {
        .command = runtimes_command(arena, runner->options->host->runtimes, bench->runtime),
        .variables = {.items = variables, .count = COUNT_OF(variables)},
        .directory = file_cache ? file_cache->path : "/",
        .request = request,
        .purpose = check ? "the checked iteration" : "a sample",
        .out_of_memory = runtime_type_of(bench->runtime)->out_of_memory,
        .timeout_ns = runner->job->settings.timeout_ns,
        .grace_ns = check ? grace : 0,
        .memory_limit = runner->memory_limit,
        .cancel = runner->cancel,
        .on_pause = request->pause ? prepare_cache : NULL,
        .context = sampling,
    };
    bool quiet = runner->job->settings.exclusive && !check;
    if (quiet)
        runner->sampling(runner->options->context, true);
    struct child_outcome outcome = child_run(arena, &task);
    if (quiet)
        runner->sampling(runner->options->context, false);

    /* A peak may come and go between two looks. Mapped files count in it, but are only cache. */
    double peak = fmin(outcome.sample.peak_rss_bytes, 9e18);
    bool maps_files = case_traits(bench) & TRAIT_MAPS_FILES ||
                      string_is(map_get_text(outcome.sample.chosen, "mechanism"), "mmap");
    if (outcome.sample.peak_rss_bytes > (double)runner->memory_limit && !maps_files)
        child_set_over_limit(&outcome, (int64_t)peak, runner->memory_limit);
    return outcome;
}

/* Such a worker holds locks in its file system, and would disturb any later sample. */
static bool is_stuck(const struct child_outcome *outcome)
{
    return outcome->stuck && outcome->state != RUN_DONE;
}

static struct child_outcome run_worker_with_output(struct sampling *sampling)
{
    const struct prepared_case *prepared = sampling->prepared;
    struct child_outcome outcome = {.state = RUN_FAILED};
    const char *directory = file_cache_scratch(prepared->file_cache, &outcome.error);
    if (!directory)
        return outcome;
    sampling->request.output_directory = directory;
    outcome = run_worker(sampling);
    if (is_stuck(&outcome))
        return outcome;

    struct output output = {.request = &sampling->request,
                            .files_fd = prepared->file_cache->fd,
                            .cancel = sampling->runner->cancel};
    output.output_fd = openat(output.files_fd, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (outcome.state == RUN_DONE && prepared->workload->check_output)
        sampling->seen.output_bytes =
            (double)prepared->workload->check_output(&output, &outcome.error);
    if (sampling->seen.output_bytes < 0)
        outcome.state = cancel_due(output.cancel) ? RUN_UNFINISHED : RUN_FAILED;
    /* Synced now, or the journal would be written during the next sample. */
    files_empty_directory(output.output_fd, ".");
    files_sync_directory(output.output_fd, ".");
    files_close(&output.output_fd);
    return outcome;
}

void sampler_run(struct runner *runner, struct measurement *measurement, enum request_mode mode)
{
    LOCAL_ARENA(arena);
    bool check = mode == REQUEST_CHECK;
    const struct prepared_case *prepared = &measurement->prepared;
    const struct cancel_token *cancel = runner->cancel;
    struct sampling sampling = {&arena, runner, prepared, request_for(measurement, mode),
                                .seen = {.resident_fraction = NAN, .output_bytes = NAN}};
    struct run *run = measurement->run;
    struct error error;
    if (check)
        run->started_at = clock_unix_ms();
    int64_t began = clock_steady_ns();
    if (!sampling.request.pause && RUNNER_UNLOCKED(runner, prepare_cache(&sampling, &error))) {
        if (!cancel_due(cancel))
            measurement_end(measurement, RUN_FAILED, error.detail);
        return;
    }
    /* The check's time is the first guess at a sample's, which finds the cache already filled. */
    if (check)
        began = clock_steady_ns();

    struct child_outcome outcome = RUNNER_UNLOCKED(
        runner, (prepared->writes_output ? run_worker_with_output : run_worker)(&sampling));
    if (outcome.state && outcome.state != RUN_DONE)
        measurement_end(measurement, outcome.state, outcome.error.detail);
    if (is_stuck(&outcome)) {
        runner->stuck = true;
        cancel_request(runner->cancel);
        return;
    }
    pthread_mutex_unlock(&runner->lock);
    /* A file's content can change while its size and time stay. If that is why the check failed,
     * the next job writes the file anew. */
    if (outcome.state == RUN_FAILED && check)
        FOR_EACH (set, prepared->dataset.needed.list)
            file_set_verify(prepared->dataset.directory_fd, **set, cancel);
    if (sampling.request.bench.cache == CACHE_COLD)
        page_cache_drop(&prepared->dataset, cancel);
    pthread_mutex_lock(&runner->lock);
    sampling.seen.noise = outcome.noise;
    measurement->last_iterations = larger(1, outcome.sample.iterations);
    int64_t iterations =
        saturating_sum(sampling.request.warmup_iterations, measurement->last_iterations);
    runner->written_bytes = saturating_sum(runner->written_bytes,
                                           saturating_product(prepared->output_bytes, iterations));
    /* A retake that writes would go past the check of the write limit. */
    bool may_retake =
        !check && (!prepared->output_bytes || runner->options->host->write_limit_bytes == NONE);
    if (outcome.state == RUN_DONE && may_retake &&
        measurement_wants_retake(measurement, &outcome.sample, sampling.seen.resident_fraction)) {
        sampler_run(runner, measurement, mode);
        return;
    }
    if (outcome.state == RUN_DONE && check)
        measurement_add_check(measurement, &outcome.sample);
    else if (outcome.state == RUN_DONE && sampling.cache_prepared)
        measurement_add_sample(measurement, &outcome.sample, sampling.seen);
    else if (outcome.state == RUN_DONE)
        measurement_end(measurement, RUN_FAILED,
                        "the worker did not wait for the cache to be emptied");

    int64_t took_ns = clock_steady_ns() - began;
    double warmup_ns = (double)run->bench.warmup_iterations *
                       (measurement->check ? measurement->check->elapsed_ns : 0);
    if (check)
        measurement->cost_ns = took_ns + run->bench.warmup_ns + (int64_t)fmin(warmup_ns, 1e18);
    else
        measurement->cost_ns +=
            (took_ns - measurement->cost_ns) / larger(1, (int64_t)run->samples_ns.count);
}

int64_t sampler_min_duration(const struct bench_case *bench)
{
    /* Each sample finds its own count of iterations, so that no accident is shared by all. */
    bool repeatable = (!bench->cache || bench->cache == CACHE_WARM) &&
                      (!bench->fsync || bench->fsync == FSYNC_NONE) &&
                      (bench->warmup_iterations || bench->warmup_ns);
    return repeatable ? MIN_SAMPLE_DURATION : 0;
}
