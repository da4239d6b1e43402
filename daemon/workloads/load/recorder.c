#include "workloads/load/recorder.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct open_interval {
    struct counts *counts; /* NULL until a chunk ends in it */
    int64_t passed;        /* by so many submitters */
};

void recording_reset(struct recording *recording, int64_t submitters, int64_t duration_ns,
                     int64_t intervals)
{
    memset(recording->totals, 0, sizeof recording->totals);
    recording->submitters = submitters;
    recording->interval_count = duration_ns ? clamp(intervals, 1, TIMELINE_MAX_POINTS) : 0;
    recording->interval_ns = duration_ns / larger(1, recording->interval_count);
    free(recording->intervals);
    free(recording->points);
    recording->intervals = xcalloc((size_t)recording->interval_count, sizeof *recording->intervals);
    recording->points = xcalloc((size_t)recording->interval_count, sizeof *recording->points);
}

static void add_counts(struct counts *into, const struct counts *from)
{
    into->bytes += from->bytes;
    into->chunks += from->chunks;
    if (from->latencies.total)
        histogram_merge(&into->latencies, &from->latencies);
}

static struct timeline_point point_of(const struct counts *counts, int64_t interval_ns)
{
    if (!counts)
        return (struct timeline_point){0, 0, NAN, NAN};
    double seconds = (double)interval_ns / SECOND;
    double p99 = histogram_quantile(&counts->latencies, 0.99);
    double slowest = histogram_quantile(&counts->latencies, 1);
    /* Among fewer than 100 chunks, the slowest is the one at that rank. */
    return (struct timeline_point){round((double)counts->bytes / seconds),
                                   round((double)counts->chunks / seconds * 10) / 10,
                                   isnan(p99) ? slowest : p99, slowest};
}

static void pass_interval(struct recording *recording, int64_t index)
{
    struct open_interval *interval = &recording->intervals[index];
    if (++interval->passed < recording->submitters)
        return;
    recording->points[index] = point_of(interval->counts, recording->interval_ns);
    free(interval->counts);
}

static void find_end_of_interval(struct recorder *recorder)
{
    const struct recording *recording = recorder->recording;
    recorder->interval_ends_ns =
        recorder->interval < recording->interval_count
            ? recording->began_ns + (recorder->interval + 1) * recording->interval_ns
            : INT64_MAX;
}

void recorder_begin(struct recorder *recorder, struct recording *recording)
{
    recorder->recording = recording;
    recorder->interval = 0;
    find_end_of_interval(recorder);
}

void recorder_advance(struct recorder *recorder, int64_t now_ns)
{
    struct recording *recording = recorder->recording;
    pthread_mutex_lock(&recording->lock);
    for (struct counts *own = recorder->counts; own < recorder->counts + DIRECTIONS; own++) {
        if (!own->chunks)
            continue;
        add_counts(&recording->totals[own - recorder->counts], own);
        /* Chunks that end after the last interval count only in the totals. */
        if (recorder->interval < recording->interval_count) {
            struct counts **shared = &recording->intervals[recorder->interval].counts;
            *shared = *shared ? *shared : xcalloc(1, sizeof **shared);
            add_counts(*shared, own);
        }
        memset(own, 0, own->latencies.total ? sizeof *own : offsetof(struct counts, latencies));
    }
    while (recorder->interval < recording->interval_count && now_ns >= recorder->interval_ends_ns) {
        pass_interval(recording, recorder->interval++);
        find_end_of_interval(recorder);
    }
    pthread_mutex_unlock(&recording->lock);
}

static struct value pairs_of(struct arena *arena, const struct counts *counts)
{
    return counts->latencies.total ? histogram_to_pairs(arena, &counts->latencies)
                                   : (struct value){0};
}

void recording_report(struct arena *arena, const struct recording *recording, struct sample *sample)
{
    const struct counts *reads = &recording->totals[READS];
    const struct counts *writes = &recording->totals[WRITES];
    struct counts *both = ARENA_NEW(arena, struct counts, 1);
    add_counts(both, reads);
    add_counts(both, writes);
    sample->latencies.chunks = pairs_of(arena, both);
    figures_set(arena, &sample->counters, "io_bytes", (double)both->bytes);
    if (reads->chunks && writes->chunks) {
        sample->latencies.reads = pairs_of(arena, reads);
        sample->latencies.writes = pairs_of(arena, writes);
        figures_set(arena, &sample->counters, "read_io_bytes", (double)reads->bytes);
        figures_set(arena, &sample->counters, "read_io_operations", (double)reads->chunks);
        figures_set(arena, &sample->counters, "write_io_bytes", (double)writes->bytes);
        figures_set(arena, &sample->counters, "write_io_operations", (double)writes->chunks);
    }
    if (!recording->interval_count)
        return;
    /* With max_passes the work may end early, and its last interval would look slow. */
    int64_t whole = smaller(recording->interval_count,
                            (recording->ended_ns - recording->began_ns) / recording->interval_ns);
    sample->timeline = ARENA_NEW(arena, struct timeline, 1);
    *sample->timeline = (struct timeline){
        recording->interval_ns, .points = {.items = recording->points, .count = (size_t)whole}};
}
