#include "analysis/series_steps.h"

#include "base/numbers.h"
#include "stats/change_points.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Steps among the first points of a full window were found long ago, and are left alone. */
    SETTLED = 100,
    /* A step that is found again within so many points is the same one. */
    LEEWAY = 3,
};

struct points points_one_per_job(struct arena *arena, struct points points)
{
    struct points kept = {.items = ARENA_NEW(arena, struct point, points.count)};
    struct index seen = {0};
    FOR_EACH (point, points) {
        if (!index_get(&seen, point->job))
            kept.items[kept.count++] = *point;
        index_set(arena, &seen, point->job, point);
    }
    return kept;
}

struct numbers points_values(struct arena *arena, struct points points)
{
    struct numbers values = {.items = ARENA_NEW(arena, double, points.count)};
    FOR_EACH (point, points)
        values.items[values.count++] = point->value;
    return values;
}

static int64_t unsettled_since(struct points window)
{
    return window.count < STEP_WINDOW ? INT64_MIN : window.items[SETTLED].time;
}

static const struct point *point_near(struct points points, struct step step, int64_t distance)
{
    return &points.items[clamp((int64_t)step.index + distance, 0, (int64_t)points.count - 1)];
}

struct found_steps series_find_steps(struct arena *arena, struct points window)
{
    struct points points = points_one_per_job(arena, window);
    struct steps steps = stats_find_steps(arena, points_values(arena, points));
    struct found_steps found = {0};
    FOR_EACH (step, steps) {
        const struct point *first = &points.items[step->index];
        if (first->time < unsettled_since(window))
            continue;
        LIST_ADD(arena, &found,
                 {.change = {.run_id = first->run_id, .time = first->time, .ratio = step->ratio},
                  .around = {{point_near(points, *step, -1)->run_id, first->run_id},
                             {point_near(points, *step, -3)->run_id,
                              point_near(points, *step, 2)->run_id}},
                  .earliest = point_near(points, *step, -LEEWAY)->time,
                  .latest = point_near(points, *step, LEEWAY)->time});
    }
    return found;
}

static bool may_be_same(const struct found_step *step, const struct change *known)
{
    return known->time >= step->earliest && known->time <= step->latest &&
           isfinite(known->ratio + step->change.ratio) &&
           (known->ratio > 1) == (step->change.ratio > 1);
}

struct strings series_carry_ids(struct arena *arena, struct points window, struct found_steps steps,
                                struct changes known)
{
    struct index taken = {0};
    FOR_EACH (step, steps) {
        int64_t nearest = INT64_MAX;
        FOR_EACH (change, known) {
            int64_t distance = llabs(change->time - step->change.time);
            if (distance < nearest && may_be_same(step, change) && !index_get(&taken, change->id)) {
                nearest = distance;
                step->change.id = change->id;
            }
        }
        if (step->change.id)
            index_set(arena, &taken, step->change.id, step);
    }
    struct strings gone = {0};
    FOR_EACH (change, known)
        if (change->time >= unsettled_since(window) && !index_get(&taken, change->id))
            LIST_ADD(arena, &gone, change->id);
    return gone;
}
