#include "runner/sampler.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "os/host_lock.h"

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
    struct arena arena;
    const struct sampler *sampler;
    struct measurement *measurement;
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

static struct sampling begin_sampling(const struct sampler *sampler,
                                      struct measurement *measurement, enum request_mode mode)
{
    const struct prepared_case *prepared = &measurement->prepared;
    const struct bench_case *bench = &measurement->run->bench;
    struct sampling sampling = {
        .sampler = sampler,
        .measurement = measurement,
        .prepared = prepared,
        .request = {.protocol = WORKER_PROTOCOL,
                    .mode = mode,
                    .bench = *bench,
                    .file_groups = prepared->dataset.groups,
                    .files = prepared->dataset.files,
                    .alignment = prepared->alignment,
                    .pool_size = pool_size(bench, prepared->dataset.totals),
                    .iterations = 1},
        .seen = {.resident_fraction = NAN, .output_bytes = NAN},
    };
    if (prepared->workload->complete_request)
        prepared->workload->complete_request(&sampling.request);
    return sampling;
}

static int prepare_cache(void *context, struct error *error)
{
    struct sampling *sampling = context;
    enum cache_mode mode = sampling->request.bench.cache;
    sampling->cache_prepared = true;
    return mode ? page_cache_prepare(&sampling->prepared->dataset, mode, sampling->sampler->cancel,
                                     &sampling->seen.resident_fraction, error)
                : 0;
}

static bool prepare_cache_now(struct sampling *sampling)
{
    struct error error;
    if (prepare_cache(sampling, &error) == 0)
        return true;
    if (!cancel_due(sampling->sampler->cancel))
        measurement_end(sampling->measurement, RUN_FAILED, error.detail);
    return false;
}

static struct child_outcome run_worker(struct sampling *sampling)
{
    struct arena *arena = &sampling->arena;
    const struct sampler *sampler = sampling->sampler;
    const struct sample_request *request = &sampling->request;
    const struct bench_case *bench = &request->bench;
    const struct file_cache *file_cache = sampling->prepared->file_cache;
    bool check = request->mode == REQUEST_CHECK;
    int64_t grace = smaller(saturating_product(sampling->prepared->dataset.totals.bytes,
                                               bench->passes * CHECK_NS_PER_BYTE),
                            MAX_CHECK_GRACE * sampler->timeout_ns);
    /* Without the second, libuv 1.45 to 1.48 would bypass the pool that is being measured. */
    const char *variables[] = {
        arena_printf(arena, "UV_THREADPOOL_SIZE=%" PRId64, request->pool_size),
        "UV_USE_IO_URING=0"};
    struct child_task task = {
        .command = runtimes_command(arena, sampler->host->runtimes, bench->runtime),
        .variables = {.items = variables, .count = COUNT_OF(variables)},
        .directory = file_cache ? file_cache_path(file_cache) : "/",
        .request = request,
        .purpose = check ? "the checked iteration" : "a sample",
        .out_of_memory = runtime_type_of(bench->runtime)->out_of_memory,
        .timeout_ns = sampler->timeout_ns,
        .grace_ns = check ? grace : 0,
        .memory_limit = sampler->memory_limit,
        .cancel = sampler->cancel,
        .on_pause = request->pause ? prepare_cache : NULL,
        .context = sampling,
    };
    int quiet = sampler->exclusive && !check
                    ? host_lock_for_sample(sampler->host->lock_path, sampler->cancel)
                    : -1;
    struct child_outcome outcome = child_run(arena, &task);
    files_close(&quiet);

    /* A peak may come and go between two looks. Mapped files count in it, but are only cache. */
    double peak = fmin(outcome.sample.peak_rss_bytes, 9e18);
    bool maps_files = case_traits(bench) & TRAIT_MAPS_FILES ||
                      string_is(map_get_text(outcome.sample.chosen, "mechanism"), "mmap");
    if (outcome.sample.peak_rss_bytes > (double)sampler->memory_limit && !maps_files)
        child_set_over_limit(&outcome, (int64_t)peak, sampler->memory_limit);
    return outcome;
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

    struct output output = {.request = &sampling->request,
                            .files_fd = file_cache_fd(prepared->file_cache),
                            .cancel = sampling->sampler->cancel};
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

/* Returns false when the worker gave no sample. */
static bool ask_worker(struct sampling *sampling, struct sample *sample)
{
    const struct prepared_case *prepared = sampling->prepared;
    const struct cancel_token *cancel = sampling->sampler->cancel;
    struct child_outcome outcome =
        (prepared->writes_output ? run_worker_with_output : run_worker)(sampling);
    if (outcome.state && outcome.state != RUN_DONE)
        measurement_end(sampling->measurement, outcome.state, outcome.error.detail);
    /* A file's content can change while its size and time stay. If that is why the check failed,
     * the next job writes the file anew. */
    if (outcome.state == RUN_FAILED && sampling->request.mode == REQUEST_CHECK)
        FOR_EACH (set, prepared->dataset.needed.list)
            file_set_verify(prepared->dataset.directory_fd, **set, cancel);
    if (sampling->request.bench.cache == CACHE_COLD)
        page_cache_drop(&prepared->dataset, cancel);
    sampling->seen.noise = outcome.noise;
    *sample = outcome.sample;
    return outcome.state == RUN_DONE;
}

void sampler_check(const struct sampler *sampler, struct measurement *measurement)
{
    struct sampling sampling = begin_sampling(sampler, measurement, REQUEST_CHECK);
    const struct bench_case *bench = &measurement->run->bench;
    measurement->run->started_at = clock_unix_ms();
    if (!prepare_cache_now(&sampling))
        return;
    int64_t began = clock_steady_ns();
    struct sample sample;
    if (ask_worker(&sampling, &sample))
        measurement_add_check(measurement, &sample);
    arena_fini(&sampling.arena);
    double iteration_ns = measurement->check ? measurement->check->elapsed_ns : 0;
    measurement->cost_ns = clock_steady_ns() - began + bench->warmup_ns +
                           (int64_t)fmin((double)bench->warmup_iterations * iteration_ns, 1e18);
}

int64_t sampler_min_duration(const struct bench_case *bench)
{
    /* Each sample finds its own count of iterations, so that no accident is shared by all. */
    bool repeatable = (!bench->cache || bench->cache == CACHE_WARM) &&
                      (!bench->fsync || bench->fsync == FSYNC_NONE) &&
                      (bench->warmup_iterations || bench->warmup_ns);
    return repeatable ? MIN_SAMPLE_DURATION : 0;
}

void sampler_sample(const struct sampler *sampler, struct measurement *measurement)
{
    struct sampling sampling = begin_sampling(sampler, measurement, REQUEST_SAMPLE);
    const struct bench_case *bench = &measurement->run->bench;
    sampling.request.warmup_iterations = bench->warmup_iterations;
    sampling.request.warmup_ns = bench->warmup_ns;
    sampling.request.min_duration_ns = sampler_min_duration(bench);
    /* The warm-up would undo an eviction, so the worker pauses for that afterwards. */
    sampling.request.pause = bench->cache == CACHE_COLD;
    int64_t began = clock_steady_ns();
    if (!sampling.request.pause && !prepare_cache_now(&sampling))
        return;

    struct sample sample;
    bool answered = ask_worker(&sampling, &sample);
    if (answered && !sampling.cache_prepared)
        measurement_end(measurement, RUN_FAILED,
                        "the worker did not wait for the cache to be emptied");
    else if (answered)
        measurement_add_sample(measurement, &sample, sampling.seen);
    arena_fini(&sampling.arena);

    int64_t taken = larger(1, (int64_t)measurement->run->samples_ns.count);
    measurement->cost_ns += (clock_steady_ns() - began - measurement->cost_ns) / taken;
}
