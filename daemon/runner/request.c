/* What a worker is asked to do for a case. */
#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"

/* This is long compared with reading the clock, a timer tick and a wake-up. */
#define MIN_SAMPLE_DURATION (10 * MILLISECOND)

#define SHORT_COMMAND (50 * MILLISECOND)

enum { MAX_POOL_SIZE = 1024 };

/* A run's timeline has so many points when its samples are long enough, so that a longer run takes
 * no more room. `samples: auto` is taken as about twice its least. */
enum { TIMELINE_POINTS = 500, AUTO_SAMPLES = 25 };
#define SHORTEST_INTERVAL (50 * MILLISECOND)

static int64_t pool_size(const struct bench_case *bench, struct file_totals files)
{
    if (bench->pool_word != POOL_MATCH)
        return larger(1, bench->pool_size);
    return clamp(bench->concurrency ? bench->concurrency : files.count * bench->passes, 1,
                 MAX_POOL_SIZE);
}

static int64_t timeline_points(const struct job_settings *settings, const struct bench_case *bench)
{
    int64_t samples = bench->steady_state                      ? MAX_STEADY_ROUNDS
                      : settings->samples_word == SAMPLES_AUTO ? AUTO_SAMPLES
                                                               : settings->samples;
    return larger(1, smaller(bench->duration_ns / SHORTEST_INTERVAL, TIMELINE_POINTS / samples));
}

static bool is_short_command(const struct measurement *measurement)
{
    const struct run *run = measurement->run;
    return measurement->checkout && run->bench.cache == CACHE_WARM &&
           !run->code->benchmark.prints_results && !run->code->benchmark.prepare &&
           !run->code->benchmark.check && measurement->check &&
           measurement->check->elapsed_ns < SHORT_COMMAND;
}

struct sample_request request_for_case(struct arena *arena, const struct runner *runner,
                                       const struct measurement *measurement,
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
                                     .iterations = 1,
                                     .timeline_points = NONE};
    if (prepared->is_load) {
        request.load = true;
        request.any_content = prepared->on_device;
        request.writes = prepared->dataset.made_by_case || prepared->dataset.changed_by_case;
        request.in_place = prepared->dataset.changed_by_case;
        request.timeline_points = timeline_points(&runner->job->settings, bench);
    }
    if (prepared->workload->complete_request)
        prepared->workload->complete_request(&request);
    if (mode == REQUEST_CHECK)
        return request;
    request.warmup_iterations = bench->warmup_iterations;
    request.warmup_ns = bench->warmup_ns;
    request.min_duration_ns = request_min_duration(bench);
    /* The first process in a new sandbox is slower by some tenths of a millisecond. */
    if (is_short_command(measurement)) {
        request.warmup_iterations = larger(1, bench->warmup_iterations);
        request.min_duration_ns = MIN_SAMPLE_DURATION;
    } else if (measurement->checkout) {
        request.min_duration_ns = 0;
    }
    /* The warm-up would undo an eviction, so the worker pauses for that afterwards. */
    request.pause = bench->cache == CACHE_COLD || runner->job->settings.together;
    bool waits_for_disk =
        bench->cache > CACHE_WARM || bench->fsync > FSYNC_NONE || case_syncs_chunks(bench);
    FOR_EACH (drive, prepared->disk.drives)
        if (waits_for_disk)
            LIST_ADD(arena, &request.drives, drive->name);
    return request;
}

int64_t request_min_duration(const struct bench_case *bench)
{
    /* Each sample finds its own count of iterations, so that no accident is shared by all. */
    bool repeatable = (!bench->cache || bench->cache == CACHE_WARM) &&
                      (!bench->fsync || bench->fsync == FSYNC_NONE) && !case_syncs_chunks(bench) &&
                      !bench->duration_ns && !case_has_rate(bench) &&
                      (bench->warmup_iterations || bench->warmup_ns);
    return repeatable ? MIN_SAMPLE_DURATION : 0;
}
