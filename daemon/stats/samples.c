/* BRIDGE: the whole file. */
#include "base/json.h"
#include "stats/change_points.h"
#include "stats/significance.h"

#include <math.h>
#include <stdlib.h>

static struct numbers typed(struct samples samples)
{
    return (struct numbers){.items = samples.values, .count = samples.count};
}

struct summary stats_summarise(const double *samples, size_t count)
{
    return stats_summarise_typed(typed((struct samples){(double *)samples, count}));
}

double stats_median(const double *samples, size_t count)
{
    return stats_median_typed(typed((struct samples){(double *)samples, count}));
}

double stats_rank_test(struct samples a, struct samples b)
{
    return stats_rank_test_typed(typed(a), typed(b));
}

struct ratio stats_ratio(struct samples base, struct samples other)
{
    return stats_ratio_typed(typed(base), typed(other));
}

struct change_points stats_find_change_points(struct samples history)
{
    struct arena arena = {0};
    struct steps steps = stats_find_steps(&arena, typed(history));
    struct change_points found = {xcalloc(steps.count, sizeof *found.points), 0};
    FOR_EACH (step, steps)
        found.points[found.count++] = (struct change_point){step->index, step->ratio};
    arena_fini(&arena);
    return found;
}

struct samples samples_from_json(const json_t *numbers)
{
    size_t count = json_array_size(numbers);
    struct samples samples = {xcalloc(count, sizeof(double)), count};
    for (size_t i = 0; i < count; i++)
        samples.values[i] = json_number_value(json_array_get(numbers, i));
    return samples;
}

json_t *stats_summary_to_json(struct summary summary)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"median", summary.median}, {"ci_low", summary.ci_low}, {"ci_high", summary.ci_high},
        {"mean", summary.mean},     {"stddev", summary.stddev}, {"min", summary.min},
        {"max", summary.max},       {"p75", summary.p75},       {"p99", summary.p99},
        {"p995", summary.p995},     {"p999", summary.p999},
    };
    json_t *time = json_object();
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_set_figure(time, figures[i].name, round(figures[i].value * 1e6) / 1e6);
    return time;
}

double stats_median_of_json(const json_t *numbers)
{
    struct samples samples = samples_from_json(numbers);
    double median = stats_median(samples.values, samples.count);
    free(samples.values);
    return median;
}

json_t *stats_ratio_interval_to_json(struct ratio ratio)
{
    return isfinite(ratio.low) && isfinite(ratio.high) ? json_pack("[f, f]", ratio.low, ratio.high)
                                                       : json_null();
}

void stats_report_disturbance(json_t *report, const json_t *samples_ns, json_t *warnings)
{
    struct samples samples = samples_from_json(samples_ns);
    struct arena arena = {0};
    json_t *outliers = json_array();
    struct integers found = stats_outliers(&arena, typed(samples));
    FOR_EACH (position, found)
        json_array_append_new(outliers, json_integer(*position));
    arena_fini(&arena);
    double drift = stats_drift(typed(samples));
    if (!isnan(drift))
        json_add_note(warnings,
                      "the later samples took %.0f%% %s than the earlier; look for heat or another "
                      "load, warm up for longer, and compare only within this job",
                      fabs(drift - 1) * 100, drift > 1 ? "longer" : "less");
    if (json_array_size(outliers))
        json_add_note(
            warnings,
            "%zu of %zu samples lay far from the rest. None was dropped; trust the median "
            "over the mean, or measure when the machine is idle",
            json_array_size(outliers), samples.count);
    json_set_figure(report, "drift_ratio", drift);
    json_object_set_new(report, "outliers", outliers);
    free(samples.values);
}
