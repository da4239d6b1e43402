#include "analysis/tradeoffs.h"

#include "analysis/evidence.h"
#include "analysis/groups.h"
#include "base/clock.h"
#include "base/units.h"

#include <math.h>

/* The probe's own timer is up to this late on an idle loop, so a smaller gap shows nothing. */
#define SMALLEST_GAP (2 * MILLISECOND)

static bool is_clearly_worse(const struct run *run, const struct run *base,
                             const struct metric *metric, size_t tests)
{
    struct evidence evidence = evidence_gather(base, run, metric);
    return evidence_judge_among(&evidence, tests).verdict == VERDICT_SLOWER;
}

static const char *describe(struct arena *arena, struct runs runs, struct integers positions,
                            const struct metric *delay)
{
    const struct run *fastest = &runs.items[positions.items[0]];
    const struct run *gentlest = fastest;
    FOR_EACH (position, positions) {
        const struct run *run = &runs.items[*position];
        fastest = run->time_ns.median < fastest->time_ns.median ? run : fastest;
        gentlest = metric_median(delay, run) < metric_median(delay, gentlest) ? run : gentlest;
    }
    double longest = metric_median(delay, fastest);
    double shortest = metric_median(delay, gentlest);
    size_t pairs = positions.count * (positions.count - 1) / 2;
    if (longest - shortest < SMALLEST_GAP || !is_clearly_worse(fastest, gentlest, delay, pairs))
        return arena_printf(arena, "%s took the least time, and delays other requests by up to %s",
                            fastest->title, units_duration(longest).text);
    const char *speed =
        is_clearly_worse(gentlest, fastest, DEFAULT_METRIC, pairs)
            ? arena_printf(arena, "%.2f times", gentlest->time_ns.median / fastest->time_ns.median)
            : "not clearly";
    return arena_printf(
        arena, "%s is %s faster than %s, but delays other requests by up to %s, against %s",
        fastest->title, speed, gentlest->title, units_duration(longest).text,
        units_duration(shortest).text);
}

struct strings tradeoffs_of(struct arena *arena, struct runs runs, struct places rows)
{
    const struct metric *delay = metric_find(arena, "loop_delay_max");
    struct groups by_runtime = {0};
    FOR_EACH (row, rows) {
        const struct run *run = &runs.items[row->position];
        if (run->bench.loop_delay && run->title && !isnan(metric_median(delay, run)))
            groups_add(arena, &by_runtime, run->bench.runtime, (size_t)row->position);
    }
    struct strings sentences = {0};
    FOR_EACH (group, by_runtime.list)
        if ((*group)->positions.count > 1)
            LIST_ADD(arena, &sentences, describe(arena, runs, (*group)->positions, delay));
    return sentences;
}
