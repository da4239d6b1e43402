#include "runner/checkouts.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

/* Checking every byte takes time that a sample does not need, so a check gets up to this many more
 * timeouts. */
enum { CHECK_NS_PER_BYTE = 5, MAX_CHECK_GRACE = 4 };

/* One process, from its request to its outcome. Those that run alongside a sample start first, each
 * in the pause of the one before, so they form a chain with the sample at its end. */
struct sampling {
    struct arena *arena;
    struct runner *runner;
    struct measurement *measurement;
    struct sample_request request;
    struct sampling *next;
    const char *folder; /* for its output, within the job's own */
    struct observations seen;
    bool cache_prepared;
    struct watcher watcher; /* optional */
    const char *printed;    /* by a command that prints results */
    struct child_outcome outcome;
};

static void run_process(struct sampling *sampling);

static int prepare_cache(struct sampling *sampling, struct error *error)
{
    const struct dataset *dataset = &sampling->measurement->prepared.dataset;
    sampling->cache_prepared = true;
    /* Each direct write would first have to throw the cached pages of its chunk away. */
    if (sampling->request.in_place && sampling->request.bench.cache == CACHE_DIRECT)
        page_cache_drop(dataset, sampling->runner->cancel);
    return page_cache_prepare(dataset, sampling->request.bench.cache, sampling->runner->cancel,
                              &sampling->seen.resident_fraction, error);
}

static int on_pause(void *context, int pid, struct error *error)
{
    struct sampling *sampling = context;
    if (sampling->next) {
        run_process(sampling->next);
        return 0;
    }
    if (!sampling->cache_prepared && prepare_cache(sampling, error))
        return -1;
    if (sampling->watcher.begin)
        return sampling->watcher.begin(sampling->watcher.context, pid, error);
    if (sampling->runner->job->settings.together &&
        group_meet(sampling->runner, sampling->measurement, &sampling->seen))
        return error_set(error, ERROR_SYSTEM, "the group did not go on");
    return 0;
}

static struct child_outcome run_commands(struct sampling *sampling, struct child_task task)
{
    const struct measurement *measurement = sampling->measurement;
    bool prints = measurement->run->code->benchmark.prints_results;
    struct child_outcome outcome =
        checkouts_run(sampling->arena, &measurement->checkout->sandbox, task,
                      checkouts_request(sampling->arena, measurement, prints));
    if (outcome.state == RUN_DONE && prints &&
        !(sampling->printed =
              checkout_read_output(sampling->arena, measurement->checkout, &outcome.error)))
        outcome.state = RUN_FAILED;
    return outcome;
}

static struct child_outcome run_worker(struct sampling *sampling)
{
    struct arena *arena = sampling->arena;
    const struct runner *runner = sampling->runner;
    const struct sample_request *request = &sampling->request;
    const struct bench_case *bench = &request->bench;
    const struct prepared_case *prepared = &sampling->measurement->prepared;
    bool check = request->mode == REQUEST_CHECK;
    int64_t grace = smaller(
        saturating_product(prepared->dataset.totals.bytes, bench->passes * CHECK_NS_PER_BYTE),
        MAX_CHECK_GRACE * runner->job->settings.timeout_ns);
    /* Without the second, libuv 1.45 to 1.48 would bypass the pool that is being measured. */
    const char *variables[] = {
        arena_printf(arena, "UV_THREADPOOL_SIZE=%" PRId64, request->pool_size), "UV_USE_IO_URING=0",
        "NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1"};
    struct child_task task = {
        .command = (sampling->watcher.begin ? runtimes_profiled_command : runtimes_command)(
            arena, runner->options->host->runtimes, bench->runtime),
        .variables = {.items = variables, .count = COUNT_OF(variables)},
        .directory = prepared->file_cache ? prepared->file_cache->path : "/",
        .request = request,
        .purpose = check ? "the checked iteration" : "a sample",
        .out_of_memory = case_runtime(bench)->out_of_memory,
        .timeout_ns = runner->job->settings.timeout_ns + (check ? 0 : case_planned_duration(bench)),
        .grace_ns = check ? grace : 0,
        .memory_limit = runner->memory_limit,
        .cancel = runner->cancel,
        .on_pause = request->pause || sampling->next ? on_pause : NULL,
        .context = sampling,
    };
    bool quiet = runner->job->settings.exclusive && !check && !sampling->next;
    if (quiet)
        runner->sampling(runner->options->context, true);
    struct child_outcome outcome =
        sampling->measurement->checkout ? run_commands(sampling, task) : child_run(arena, &task);
    if (quiet)
        runner->sampling(runner->options->context, false);

    if (outcome.state == RUN_DONE && outcome.sample.checksum != NONE &&
        workload_check_checksum(request, outcome.sample.checksum, runner->cancel, &outcome.error))
        outcome.state = cancel_due(runner->cancel) ? RUN_UNFINISHED : RUN_FAILED;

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
    const struct prepared_case *prepared = &sampling->measurement->prepared;
    struct child_outcome outcome = {.state = RUN_FAILED};
    const char *directory = file_cache_scratch(prepared->file_cache, &outcome.error);
    if (!directory)
        return outcome;
    if (sampling->folder) {
        directory = arena_printf(sampling->arena, "%s/%s", directory, sampling->folder);
        mkdirat(prepared->file_cache->fd, directory, 0755); /* the worker reports a failure */
    }
    sampling->request.output_directory = directory;
    outcome = run_worker(sampling);
    if (is_stuck(&outcome))
        return outcome;

    struct output output = {.request = &sampling->request,
                            .files_fd = prepared->file_cache->fd,
                            .cancel = sampling->runner->cancel,
                            .sharing = &sampling->seen.sharing};
    output.output_fd = openat(output.files_fd, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (outcome.state == RUN_DONE && prepared->workload->check_output && !sampling->next)
        sampling->seen.output_bytes =
            (double)prepared->workload->check_output(&output, &outcome.error);
    if (sampling->seen.output_bytes < 0)
        outcome.state = cancel_due(output.cancel) ? RUN_UNFINISHED : RUN_FAILED;
    /* Synced now, or the journal would be written during the next sample. */
    files_empty_directory(output.output_fd, ".");
    files_sync_directory(output.output_fd, ".");
    files_close(&output.output_fd);
    if (sampling->folder)
        unlinkat(output.files_fd, directory, AT_REMOVEDIR);
    return outcome;
}

static void run_process(struct sampling *sampling)
{
    const struct prepared_case *prepared = &sampling->measurement->prepared;
    bool has_output = prepared->writes_output && prepared->file_cache;
    sampling->outcome = (has_output ? run_worker_with_output : run_worker)(sampling);
}

static struct sampling *sampling_create(struct arena *arena, struct runner *runner,
                                        struct measurement *measurement, enum request_mode mode)
{
    struct sampling *sampling = ARENA_NEW(arena, struct sampling, 1);
    *sampling = (struct sampling){arena, runner, measurement,
                                  request_for_case(arena, runner, measurement, mode),
                                  .seen = {NAN, NAN, NAN, .late_ns = NAN, .uncertainty_ns = NAN}};
    return sampling;
}

/* Gives the start of the chain, or NULL with the run ended. */
static struct sampling *add_companions(struct sampling *sampling)
{
    struct arena *arena = sampling->arena;
    struct runner *runner = sampling->runner;
    struct measurement *all = runner->measurements.items;
    struct integers positions =
        cases_alongside(arena, runner->job->cases, (size_t)(sampling->measurement - all));
    struct sampling *first = sampling;
    FOR_EACH (position, positions) {
        const struct run *run = all[*position].run;
        if (!all[*position].check) {
            measurement_end(
                sampling->measurement, run->state == RUN_UNSUPPORTED ? RUN_UNSUPPORTED : RUN_FAILED,
                arena_printf(arena, "%s could not run alongside: %s", run->label, run->error));
            return NULL;
        }
        struct sampling *companion =
            sampling_create(arena, runner, &all[*position], REQUEST_SAMPLE);
        companion->request.in_background = true;
        companion->request.pause = false;
        companion->folder = arena_printf(arena, "alongside-%" PRId64, *position);
        companion->next = first;
        first = companion;
        sampling->folder = "sample";
    }
    return first;
}

/* A warm-up would undo an eviction, so a cold sample has its cache prepared in its pause. */
static int prepare_caches(struct sampling *first, struct error *error)
{
    for (struct sampling *each = first; each; each = each->next)
        if (!(each->request.pause && each->request.bench.cache == CACHE_COLD) &&
            prepare_cache(each, error))
            return -1;
    return 0;
}

/* The sample counts only if its companions lasted, and what they did is no noise. */
static struct child_outcome run_chain(struct sampling *first, struct sampling *sampling)
{
    const struct sample_request *request = &sampling->request;
    /* The ramps of a group must overlap too. */
    if (sampling->runner->job->settings.together &&
        (request->warmup_ns || request->warmup_iterations) &&
        group_meet(sampling->runner, sampling->measurement, &sampling->seen))
        return sampling->outcome;
    run_process(first);
    struct child_outcome outcome = sampling->outcome;
    outcome.noise = first->outcome.noise;
    for (const struct sampling *each = first; each != sampling; each = each->next) {
        const struct child_outcome *own = &each->outcome;
        outcome.noise.others = activity_without(outcome.noise.others, each->next->outcome.own);
        outcome.stuck |= own->stuck;
        sampling->seen.alongside_bytes_per_second =
            fmax(0, sampling->seen.alongside_bytes_per_second) +
            (double)own->sample.bytes / own->sample.elapsed_ns * SECOND;
        if (own->state != RUN_DONE && outcome.state <= RUN_DONE) {
            outcome.state = own->state;
            error_set(&outcome.error, ERROR_SYSTEM, "%s failed alongside: %s",
                      each->measurement->run->label, own->error.detail);
        }
    }
    return outcome;
}

struct child_outcome sampler_watch(struct arena *arena, struct runner *runner,
                                   struct measurement *measurement, struct watcher watcher)
{
    struct sampling *sampling = sampling_create(arena, runner, measurement, REQUEST_SAMPLE);
    const struct bench_case *bench = &sampling->request.bench;
    /* Only the first iteration is cold, and a write limit has not counted on more. */
    bool repeats =
        bench->cache != CACHE_COLD && !bench->duration_ns &&
        (!measurement->prepared.output_bytes ||
         (sampling->request.min_duration_ns && runner->options->host->write_limit_bytes == NONE));
    sampling->watcher = watcher;
    sampling->request.pause = true;
    sampling->request.min_duration_ns = repeats ? watcher.duration_ns : 0;
    sampling->outcome.state = RUN_FAILED;
    if (!prepare_caches(sampling, &sampling->outcome.error))
        run_process(sampling);
    return sampling->outcome;
}

void sampler_run(struct runner *runner, struct measurement *measurement, enum request_mode mode)
{
    LOCAL_ARENA(arena);
    bool check = mode == REQUEST_CHECK;
    const struct prepared_case *prepared = &measurement->prepared;
    const struct cancel_token *cancel = runner->cancel;
    struct sampling *sampling = sampling_create(&arena, runner, measurement, mode);
    struct sampling *first =
        check || !measurement->run->bench.alongside ? sampling : add_companions(sampling);
    if (!first)
        return;
    struct run *run = measurement->run;
    struct error error;
    if (check)
        run->started_at = clock_unix_ms();
    int64_t began = clock_steady_ns();
    if (RUNNER_UNLOCKED(runner, prepare_caches(first, &error))) {
        if (!cancel_due(cancel))
            measurement_end(measurement, RUN_FAILED, error.detail);
        return;
    }
    /* The check's time is the first guess at a sample's, which finds the cache already filled. */
    if (check)
        began = clock_steady_ns();

    struct child_outcome outcome = RUNNER_UNLOCKED(runner, run_chain(first, sampling));
    if (outcome.state && outcome.state != RUN_DONE)
        measurement_fail(measurement, &outcome);
    if (sampling->printed && printed_add(measurement, sampling->printed, !check, &error))
        measurement_end(measurement, RUN_FAILED, error.detail);
    /* Only now is it known what a command writes. */
    if (measurement->checkout)
        measurement->prepared.output_bytes =
            outcome.own.write_bytes / larger(1, outcome.sample.iterations);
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
    if (sampling->request.bench.cache == CACHE_COLD)
        page_cache_drop(&prepared->dataset, cancel);
    pthread_mutex_lock(&runner->lock);
    sampling->seen.noise = outcome.noise;
    measurement->last_iterations = larger(1, outcome.sample.iterations);
    int64_t iterations =
        saturating_sum(sampling->request.warmup_iterations, measurement->last_iterations);
    runner->written_bytes = saturating_sum(runner->written_bytes,
                                           saturating_product(prepared->output_bytes, iterations));
    /* A retake that writes would go past the check of the write limit, and a group would lose step.
     */
    bool may_retake = !check && !runner->job->settings.together &&
                      (!prepared->output_bytes || runner->options->host->write_limit_bytes == NONE);
    if (outcome.state == RUN_DONE && may_retake &&
        cache_check_wants_retake(measurement, &outcome.sample, sampling->seen.resident_fraction)) {
        sampler_run(runner, measurement, mode);
        return;
    }
    if (outcome.state == RUN_DONE && check)
        measurement_add_check(measurement, &outcome.sample);
    else if (outcome.state == RUN_DONE && sampling->cache_prepared)
        measurement_add_sample(measurement, &outcome.sample, sampling->seen);
    else if (outcome.state == RUN_DONE)
        measurement_end(measurement, RUN_FAILED,
                        "the worker did not wait for the cache to be emptied");

    int64_t took_ns = clock_steady_ns() - began;
    double warmup_ns = (double)run->bench.warmup_iterations *
                       (measurement->check ? measurement->check->elapsed_ns : 0);
    if (check && run->bench.duration_ns)
        measurement->cost_ns = case_planned_duration(&run->bench);
    else if (check)
        measurement->cost_ns = took_ns + run->bench.warmup_ns + (int64_t)fmin(warmup_ns, 1e18);
    else
        measurement->cost_ns +=
            (took_ns - measurement->cost_ns) / larger(1, measurement_count_samples(measurement));
}
