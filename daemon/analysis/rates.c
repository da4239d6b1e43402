#include "analysis/rates.h"

#include "analysis/groups.h"
#include "model/metric.h"

#include <math.h>

#define RECORD struct rate_point
PRIVATE_RECORD_TYPE(point_type, "RatePoint", "What one rate gave.") = {
    FIELD(run_id, 0),
    FIELD(rate, 0, "As the case has it."),
    FIELD(iops, NULLABLE),
    FIELD(bandwidth, NULLABLE),
    FIELD(latency_p50, NULLABLE),
    FIELD(latency_p99, NULLABLE),
    FIELD(kept_up, 0, "It reached 99% of the rate."),
    FIELD(within_limits, 0, "Its medians meet each limit on latency that `expect` has for it."),
    {0},
};
#undef RECORD

#define RECORD struct rate_curve
PRIVATE_RECORD_TYPE(curve_type, "RateCurve", "Cases that differ only in their rate.") = {
    FIELD(name, 0),
    FIELD(machine, NULLABLE),
    NESTED(points, FIELD_RECORDS, point_type, 0, "From the lowest rate to the highest."),
    FIELD(sustainable_rate, 0, "The highest that was kept up within the limits, or null."),
    {0},
};
#undef RECORD

#define RECORD struct rate_findings
RECORD_TYPE(rate_findings_type, NULL, NULL) = {
    NESTED_NAMED("rate_curves", curves, FIELD_RECORDS, curve_type, 0,
                 "Of a job that sweeps `rate`."),
    FIELD(sustainable_rate, 0, "Of several curves, the lowest, which all of them sustain."),
    {0},
};

struct short_text rate_text(struct value rate)
{
    return rate.kind == VALUE_TEXT ? short_printf("%s", rate.text)
                                   : short_printf("%.0f a second", value_number(rate));
}

static double median_named(const struct run *run, const char *name)
{
    LOCAL_ARENA(arena);
    return metric_median(metric_find(&arena, name), run);
}

/* `position` is the run's among those of its own job. */
static bool is_within_limits(const struct run *run, int64_t position, struct claims claims)
{
    FOR_EACH (claim, claims) {
        LOCAL_ARENA(arena);
        const struct metric *metric = claim->base ? NULL : metric_find(&arena, claim->metric);
        FOR_EACH (covered, claim->case_runs)
            if (metric && metric->percentile && *covered == position && !isnan(claim->max) &&
                !(metric_median(metric, run) <= claim->max))
                return false;
    }
    return true;
}

static struct rate_point point_of(const struct run *run, int64_t position, struct claims claims)
{
    double share = run_share_of_rate(run);
    return (struct rate_point){run->id,
                               map_get(run->bench.settings, "rate"),
                               run->io_operations_per_second,
                               run->bytes_per_second,
                               median_named(run, "latency_p50"),
                               median_named(run, "latency_p99"),
                               share >= RATE_KEPT_UP,
                               is_within_limits(run, position, claims),
                               run->bytes_per_second / share};
}

static int by_rate(const void *left, const void *right)
{
    double a = ((const struct rate_point *)left)->asked_bandwidth;
    double b = ((const struct rate_point *)right)->asked_bandwidth;
    return (a > b) - (a < b);
}

static const char *name_without_rate(struct arena *arena, const struct run *run)
{
    struct strings words = strings_from_words(arena, run->name);
    struct text name = {0};
    text_addf(&name, run->label ? "%s:" : "%s", run->label ? run->label : "");
    FOR_EACH (word, words)
        if (!string_starts_with(*word, "rate="))
            text_add_item(&name, " ", *word);
    return arena_take_text(arena, &name);
}

/* NULL when it sustained none. */
static const struct rate_point *highest_sustained(struct rate_points points)
{
    const struct rate_point *highest = NULL;
    FOR_EACH (point, points)
        highest = point->kept_up && point->within_limits ? point : highest;
    return highest;
}

struct rate_findings *rates_judge(struct arena *arena, struct runs runs, struct claims claims)
{
    struct groups by_job = {0};
    struct groups by_curve = {0};
    struct integers positions = {0};
    FOR_EACH (run, runs) {
        size_t index = (size_t)(run - runs.items);
        LIST_ADD(arena, &positions,
                 (int64_t)groups_add(arena, &by_job, run->job_id, index)->positions.count - 1);
        if (run->state == RUN_DONE && case_has_rate(&run->bench))
            groups_add(arena, &by_curve,
                       arena_printf(arena, "%s %s", run->job_id, name_without_rate(arena, run)),
                       index);
    }
    struct rate_findings *findings = ARENA_NEW(arena, struct rate_findings, 1);
    double lowest = INFINITY;
    FOR_EACH (group, by_curve.list) {
        if ((*group)->positions.count < 2)
            continue;
        const struct run *first = &runs.items[(*group)->positions.items[0]];
        struct rate_curve *curve =
            LIST_ADD(arena, &findings->curves,
                     {.name = name_without_rate(arena, first), .machine = first->machine});
        FOR_EACH (index, (*group)->positions)
            LIST_ADD(arena, &curve->points,
                     point_of(&runs.items[*index], positions.items[*index], claims));
        LIST_SORT(&curve->points, by_rate);
        const struct rate_point *highest = highest_sustained(curve->points);
        double sustained = highest ? highest->asked_bandwidth : 0;
        curve->sustainable_rate = highest ? highest->rate : (struct value){0};
        if (sustained < lowest)
            findings->sustainable_rate = curve->sustainable_rate;
        lowest = fmin(lowest, sustained);
    }
    return findings->curves.count ? findings : NULL;
}
