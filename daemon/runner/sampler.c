#include "runner/sampler.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/numbers.h"
#include "os/host_lock.h"
#include "os/os.h"
#include "runtimes/child.h"
#include "runtimes/runtime.h"
#include "spec/bridge.h"
#include "spec/value.h"
#include "workloads/gzip/workload.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

/* Long against the clock's cost, a timer tick and a wake-up. */
#define SHORTEST_SAMPLE (10 * MILLISECOND)

/* Checking every byte takes time that a sample does not need, so the timeout is stretched. */
enum { CHECK_NS_PER_BYTE = 5, MAX_CHECK_GRACE = 4 /* timeouts */ };

enum { LARGEST_POOL = 1024 };

struct sampling {
    const struct sampler *sampler;
    struct measurement *run;
    double resident_fraction;
    bool cache_prepared;
    struct noise noise;
};

static int prepare_cache(void *context, struct error *error)
{
    struct sampling *sample = context;
    sample->cache_prepared = true;
    if (!sample->run->prepared_case.file_cache)
        return 0;
    return cache_prepare(&sample->run->prepared_case.dataset,
                         json_get_text(sample->run->settings, "cache"), sample->sampler->cancel,
                         &sample->resident_fraction, error);
}

static int pool_size(const struct measurement *run)
{
    const json_t *settings = run->settings;
    if (!json_text_is(settings, "pool_size", "match"))
        return (int)larger(1, json_get_integer(settings, "pool_size"));
    int64_t operations =
        run->prepared_case.dataset.file_count * json_get_integer(settings, "passes");
    int64_t concurrency = json_get_integer(settings, "concurrency");
    return (int)clamp(concurrency ? concurrency : operations, 1, LARGEST_POOL);
}

static json_t *base_request(const struct measurement *run, const char *mode)
{
    const struct dataset *dataset = &run->prepared_case.dataset;
    return json_pack("{s:s, s:O, s:O*, s:O*, s:I, s:i, s:I}", "mode", mode, "case", run->settings,
                     "file_groups", dataset->groups, "files", dataset->files, "alignment",
                     (json_int_t)run->prepared_case.alignment, "pool_size", pool_size(run),
                     "io_delay_ns", (json_int_t)value_nanoseconds(run->settings, "io_delay"));
}

static struct child_outcome run_worker(struct sampling *sample, json_t *request)
{
    const struct sampler *sampler = sample->sampler;
    const struct measurement *run = sample->run;
    bool check = json_text_is(request, "mode", "check");
    int64_t grace = smaller(saturating_product(run_bytes_per_iteration(run), CHECK_NS_PER_BYTE),
                            MAX_CHECK_GRACE * sampler->timeout_ns);
    json_t *command =
        runtimes_command(sampler->host->runtimes, json_get_text(run->settings, "runtime"));
    /* libuv 1.45 to 1.48 would otherwise bypass the pool that is being measured. */
    json_t *variables = json_pack("[o, s]", json_sprintf("UV_THREADPOOL_SIZE=%d", pool_size(run)),
                                  "UV_USE_IO_URING=0");
    int quiet = sampler->exclusive && !check
                    ? host_lock_for_sample(sampler->host->lock_path, sampler->cancel)
                    : -1;
    struct child_outcome outcome = child_run(&(struct child_task){
        .command = command,
        .variables = variables,
        .directory =
            run->prepared_case.file_cache ? file_cache_path(run->prepared_case.file_cache) : "/",
        .request = request,
        .purpose = check ? "the checked iteration" : "a sample",
        .timeout_ns = sampler->timeout_ns,
        .grace_ns = check ? grace : 0,
        .memory_limit = sampler->memory_limit,
        .cancel = sampler->cancel,
        .on_pause = json_get_flag(request, "pause") ? prepare_cache : NULL,
        .context = sample,
    });
    files_close(&quiet);
    json_decref(variables);
    json_decref(command);

    /* A peak may come and go between two looks. Mapped files count in it, but are only cache. */
    int64_t peak = json_get_integer(outcome.result, "peak_rss_bytes");
    if (peak <= sampler->memory_limit || strategy_has(run->settings, TRAIT_MAPS_FILES) ||
        json_text_is(json_object_get(outcome.result, "chosen"), "mechanism", "mmap"))
        return outcome;
    json_decref(outcome.result);
    return child_over_limit(peak, sampler->memory_limit);
}

static struct child_outcome run_worker_with_output(struct sampling *sample, json_t *request)
{
    const struct prepared_case *prepared_case = &sample->run->prepared_case;
    const struct cancel_token *cancel = sample->sampler->cancel;
    struct child_outcome outcome = {.state = "failed"};
    const char *directory = file_cache_scratch(prepared_case->file_cache, &outcome.error);
    if (!directory)
        return outcome;
    json_set_text(request, "output_directory", directory);
    outcome = run_worker(sample, request);

    struct arena arena = {0};
    struct sample_request typed; /* BRIDGE */
    record_from_json(&arena, &sample_request_type, &typed, request);
    int fd = openat(file_cache_fd(prepared_case->file_cache), directory,
                    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* The native worker, which alone writes plain files, reads them back itself. */
    int64_t size =
        !outcome.result || prepared_case->dataset.written
            ? run_bytes_per_iteration(sample->run)
            : gzip_check_output(
                  &(struct output){&typed, prepared_case->dataset.directory_fd, fd, cancel},
                  &outcome.error);
    arena_fini(&arena);
    json_set_integer(outcome.result, "output_bytes", size);
    if (size < 0) {
        json_decref(outcome.result);
        outcome.result = NULL;
        outcome.state = cancel_due(cancel) ? NULL : "failed";
    }
    /* Synced now, or the journal would be written during the next sample. */
    files_empty_directory(fd, ".");
    files_sync_directory(fd, ".");
    files_close(&fd);
    return outcome;
}

/* Consumes the request. Returns the result, or NULL. */
static json_t *ask_worker(struct sampling *sample, json_t *request)
{
    struct measurement *run = sample->run;
    struct child_outcome outcome =
        (run->prepared_case.writes_output ? run_worker_with_output : run_worker)(sample, request);
    json_decref(request);
    sample->noise = outcome.noise;
    if (outcome.state)
        run_end(run, outcome.state, outcome.error.detail);
    if (json_text_is(run->settings, "cache", "cold"))
        cache_drop(&run->prepared_case.dataset, sample->sampler->cancel);
    return outcome.result;
}

static bool prepare_cache_now(struct sampling *sample)
{
    struct error error;
    if (prepare_cache(sample, &error) == 0)
        return true;
    if (!cancel_due(sample->sampler->cancel))
        run_end(sample->run, "failed", error.detail);
    return false;
}

static int unseal(int fd, int64_t size, void *context)
{
    (void)size, (void)context;
    return file_set_unseal(fd);
}

/* Content can change while size and time stay. The next job then writes the files anew. */
static void distrust_files(const struct measurement *run)
{
    const char *cause = json_string_value(run->error);
    struct error ignored;
    if (cause && strstr(cause, "is not what was written") &&
        json_object_size(run->prepared_case.dataset.file_sets))
        dataset_each_file(&run->prepared_case.dataset, unseal, NULL, &ignored);
}

void sampler_check(const struct sampler *sampler, struct measurement *run)
{
    struct sampling sample = {.sampler = sampler, .run = run, .resident_fraction = NAN};
    run->started_at_ms = clock_unix_ms();
    if (!prepare_cache_now(&sample))
        return;
    int64_t began = clock_steady_ns();
    json_t *result = ask_worker(&sample, base_request(run, "check"));
    if (result)
        run_add_check(run, result);
    distrust_files(run);
    json_decref(result);
    run->cost_ns =
        clock_steady_ns() - began + value_nanoseconds(run->settings, "warmup") +
        json_get_integer(run->settings, "warmup") * json_get_integer(run->check, "elapsed_ns");
}

int64_t sampler_shortest_sample(const json_t *settings)
{
    /* Each sample finds its own count, so that the samples of a run share no accident. */
    bool loops = string_is(json_get_text_or(settings, "cache", "warm"), "warm") &&
                 string_is(json_get_text_or(settings, "fsync", "none"), "none") &&
                 (json_get_integer(settings, "warmup") || value_nanoseconds(settings, "warmup"));
    return loops ? SHORTEST_SAMPLE : 0;
}

static json_t *sample_request(const struct measurement *run, bool cold)
{
    json_t *request = base_request(run, "sample");
    json_set_integer(request, "warmup_iterations", json_get_integer(run->settings, "warmup"));
    json_set_integer(request, "warmup_ns", value_nanoseconds(run->settings, "warmup"));
    json_set_integer(request, "iterations", 1);
    json_set_integer(request, "min_duration_ns", sampler_shortest_sample(run->settings));
    json_object_set_new(request, "pause", json_boolean(cold));
    return request;
}

void sampler_sample(const struct sampler *sampler, struct measurement *run)
{
    struct sampling sample = {.sampler = sampler, .run = run, .resident_fraction = NAN};
    int64_t began = clock_steady_ns();
    /* The warm-up would undo an eviction, so that waits for the worker's pause. */
    bool cold = json_text_is(run->settings, "cache", "cold");
    if (!cold && !prepare_cache_now(&sample))
        return;

    json_t *result = ask_worker(&sample, sample_request(run, cold));
    if (result && !sample.cache_prepared)
        run_end(run, "failed", "the worker did not wait for the cache to be emptied");
    else if (result)
        run_add_sample(run, result, sample.resident_fraction, sample.noise);
    json_decref(result);

    int64_t taken = larger(1, (int64_t)json_array_size(run->samples_ns));
    run->cost_ns += (clock_steady_ns() - began - run->cost_ns) / taken;
}
