#include "model/timeline.h"

#include "base/clock.h"
#include "stats/stats.h"

#include <math.h>

#define RECORD struct timeline_point
PRIVATE_RECORD_TYPE(point_type, "TimelinePoint", "The chunks that ended in one interval.") = {
    FIELD(bandwidth, 0, "In bytes a second."),
    FIELD(iops, 0),
    FIELD(latency_p99, NULLABLE, "In nanoseconds. Null when no chunk ended."),
    FIELD(latency_max, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct timeline
RECORD_TYPE(timeline_type, "Timeline", "The samples of timed work, one after another.") = {
    FIELD(interval_ns, 0),
    FIELD(sample_starts, 0, "The position of each sample's first point."),
    NESTED(points, FIELD_RECORDS, point_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct cliff
RECORD_TYPE(cliff_type, "Cliff", "The speed fell and stayed down.") = {
    FIELD(after_bytes, 0, "What had been moved until then, with the ramp."),
    FIELD(after_ns, 0, "The same moment on the timeline."),
    FIELD(ratio, 0, "The bandwidth after it, over that before."),
    {0},
};

void timeline_append(struct arena *arena, struct timeline **all, const struct timeline *own)
{
    if (!own)
        return;
    if (!*all) {
        *all = ARENA_NEW(arena, struct timeline, 1);
        (*all)->interval_ns = own->interval_ns;
    }
    if ((*all)->points.count + own->points.count > TIMELINE_MAX_POINTS)
        return;
    LIST_ADD(arena, &(*all)->sample_starts, (int64_t)(*all)->points.count);
    FOR_EACH (point, own->points)
        LIST_ADD(arena, &(*all)->points, *point);
}

struct timeline_points timeline_of_sample(const struct timeline *timeline, size_t sample)
{
    struct integers starts = timeline->sample_starts;
    if (sample >= starts.count)
        return (struct timeline_points){0};
    size_t from = (size_t)starts.items[sample];
    size_t to =
        sample + 1 < starts.count ? (size_t)starts.items[sample + 1] : timeline->points.count;
    if (from >= to || to > timeline->points.count)
        return (struct timeline_points){0};
    return (struct timeline_points){.items = timeline->points.items + from, .count = to - from};
}

/* Its ratio is NaN when there is none. */
static struct cliff cliff_among(struct timeline_points points, int64_t interval_ns)
{
    LOCAL_ARENA(arena);
    struct numbers rates = {0};
    FOR_EACH (point, points)
        LIST_ADD(&arena, &rates, point->bandwidth);
    struct change_point fall = stats_find_fall(rates);
    struct cliff cliff = {0, (double)fall.index * (double)interval_ns, fall.ratio};
    for (size_t i = 0; i < fall.index && i < rates.count; i++)
        cliff.after_bytes += rates.items[i] * (double)interval_ns / SECOND;
    return cliff;
}

/* A drive that empties its cache between samples has the same cliff in each of them. */
static struct cliff cliff_of_most_samples(const struct timeline *timeline)
{
    LOCAL_ARENA(arena);
    struct numbers bytes = {0};
    struct numbers times = {0};
    struct numbers ratios = {0};
    for (size_t i = 0; i < timeline->sample_starts.count; i++) {
        struct cliff own = cliff_among(timeline_of_sample(timeline, i), timeline->interval_ns);
        if (isnan(own.ratio))
            continue;
        LIST_ADD(&arena, &bytes, own.after_bytes);
        LIST_ADD(&arena, &times, own.after_ns);
        LIST_ADD(&arena, &ratios, own.ratio);
    }
    if (2 * ratios.count <= timeline->sample_starts.count)
        return (struct cliff){.ratio = NAN};
    return (struct cliff){stats_median(bytes), stats_median(times), stats_median(ratios)};
}

struct cliff *timeline_find_cliff(struct arena *arena, const struct timeline *timeline,
                                  double ramp_bytes)
{
    struct cliff found = cliff_among(timeline->points, timeline->interval_ns);
    double ramps = 0;
    FOR_EACH (start, timeline->sample_starts)
        ramps += (double)*start * (double)timeline->interval_ns <= found.after_ns;
    if (isnan(found.ratio))
        found = cliff_of_most_samples(timeline);
    if (isnan(found.ratio))
        return NULL;
    struct cliff *cliff = ARENA_NEW(arena, struct cliff, 1);
    *cliff = (struct cliff){round(found.after_bytes + ramps * ramp_bytes), found.after_ns,
                            round(found.ratio * 1000) / 1000};
    return cliff;
}
