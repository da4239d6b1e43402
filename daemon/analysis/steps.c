#include "analysis/steps.h"

#include "analysis/series.h"
#include "base/numbers.h"

#include <math.h>

static struct points points_with_values(struct arena *arena, struct points points)
{
    struct points kept = {0};
    FOR_EACH (point, points)
        if (isfinite(point->value))
            LIST_ADD(arena, &kept, *point);
    return points_one_per_job(arena, kept);
}

static size_t count_before(struct points points, int64_t time)
{
    size_t count = 0;
    while (count < points.count && points.items[count].time < time)
        count++;
    return count;
}

/* Its first run may have been deleted, and points may share a time. */
static size_t index_of(struct points points, const struct change *change)
{
    size_t first = count_before(points, change->time);
    for (size_t i = first; i < points.count && points.items[i].time == change->time; i++)
        if (string_is(points.items[i].run_id, change->run_id))
            return i;
    return first;
}

static int by_index(const void *left, const void *right)
{
    size_t a = ((const struct known_step *)left)->index;
    size_t b = ((const struct known_step *)right)->index;
    return (a > b) - (a < b);
}

/* `points` are those of the window that have a value. */
static struct step_search plan_search(struct arena *arena, struct point_window window,
                                      struct points points, const struct metric *metric,
                                      struct changes stored)
{
    struct step_search search = {.history = points_values(arena, points), .to = points.count + 1};
    const struct point *all = window.points.items;
    if (window.has_earlier)
        search.from = count_before(points, all[STEP_REACH].time);
    if (window.has_later)
        search.to = count_before(points, all[window.points.count - STEP_REACH].time + 1);
    FOR_EACH (change, stored) {
        bool rises = (change->verdict == CHANGE_FASTER) == metric->higher_is_better;
        LIST_ADD(arena, &search.known,
                 {index_of(points, change), rises, change->ratio, change->hidden, change});
    }
    LIST_SORT(&search.known, by_index);
    return search;
}

static const struct point *point_at(struct points points, int64_t index)
{
    return &points.items[clamp(index, 0, (int64_t)points.count - 1)];
}

static struct found_step describe(struct points points, const struct metric *metric,
                                  const struct step *step)
{
    int64_t at = (int64_t)step->index;
    int64_t doubt = (int64_t)step->doubt;
    return (struct found_step){.change = {.run_id = points.items[at].run_id,
                                          .time = points.items[at].time,
                                          .ratio = step->ratio,
                                          .metric = metric->name,
                                          .verdict = step->rises == metric->higher_is_better
                                                         ? CHANGE_FASTER
                                                         : CHANGE_SLOWER,
                                          .last_good_run_id = points.items[at - 1].run_id,
                                          .earliest_at = point_at(points, at - 1 - doubt)->time,
                                          .latest_at = point_at(points, at + doubt)->time,
                                          .state = CHANGE_NOT_STORED,
                                          .acknowledged_at = NONE},
                               .stored = step->known ? step->known->owner : NULL,
                               .earlier_run_id = point_at(points, at - 3)->run_id,
                               .later_run_id = point_at(points, at + 2)->run_id};
}

struct step_findings steps_find(struct arena *arena, struct point_window window,
                                const struct metric *metric, struct changes stored)
{
    struct points points = points_with_values(arena, window.points);
    struct step_search search = plan_search(arena, window, points, metric, stored);
    /* Each further metric is one more chance of a false alert. */
    search.strict = metric != DEFAULT_METRIC;
    struct steps steps = stats_search_steps(arena, &search);
    struct step_findings findings = {0};
    FOR_EACH (step, steps)
        LIST_ADD(arena, &findings.found, describe(points, metric, step));
    FOR_EACH (known, search.known)
        if (stats_step_is_lost(&search, steps, known))
            LIST_ADD(arena, &findings.lost, ((const struct change *)known->owner)->id);
    return findings;
}

struct found_steps steps_find_others(struct arena *arena, struct point_window window,
                                     const struct metric *metric, struct changes stored)
{
    struct points points = points_with_values(arena, window.points);
    struct step_search search = plan_search(arena, window, points, metric, stored);
    struct steps steps = stats_search_steps(arena, &search);
    struct found_steps found = {0};
    FOR_EACH (step, steps)
        if (!step->known)
            LIST_ADD(arena, &found, describe(points, metric, step));
    return found;
}

bool steps_seem_to_follow(struct points points, const struct change *change, double min_change)
{
    LOCAL_ARENA(scratch);
    points = points_with_values(&scratch, points);
    int shift = stats_early_shift(points_values(&scratch, points),
                                  count_before(points, change->time), min_change);
    return shift == (change->ratio < 1 ? -1 : 1);
}
