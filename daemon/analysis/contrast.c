#include "analysis/contrast.h"

#include "stats/metric.h"
#include "stats/rank_test.h"

#include <math.h>
#include <stdlib.h>

struct old_contrast contrast_measure(const json_t *base, const json_t *other, const char *metric)
{
    struct samples first = metric_samples(base, metric);
    struct samples second = metric_samples(other, metric);
    struct old_contrast contrast = {
        .base_median = metric_median(base, metric),
        .other_median = metric_median(other, metric),
        .base_samples = first.count,
        .other_samples = second.count,
        .ratio = stats_ratio(first, second),
        .p_value = stats_rank_test(first, second),
        .smallest_p = stats_smallest_p(first.count, second.count),
    };
    contrast.ratio.value = contrast.other_median / contrast.base_median;
    free(first.values);
    free(second.values);
    return contrast;
}

bool contrast_stands_out(const struct old_contrast *contrast, size_t tests)
{
    const double z = 1.96;
    double widening = sqrt(z * z + 2 * log((double)tests)) / z;
    const struct ratio *ratio = &contrast->ratio;
    return fabs(log(ratio->value)) > widening * log(ratio->high / ratio->value);
}

const char *contrast_verdict(const struct old_contrast *contrast, double adjusted_p, size_t tests)
{
    if (contrast->smallest_p < STATS_ALPHA && adjusted_p < STATS_ALPHA &&
        contrast->other_median != contrast->base_median)
        return contrast->other_median > contrast->base_median ? "slower" : "faster";
    /* A wide gap that the test cannot confirm is a lack of evidence, not a lack of difference. */
    bool could_have_told = contrast->smallest_p * (double)tests < STATS_ALPHA;
    return could_have_told && !(tests > 1 && contrast_stands_out(contrast, tests))
               ? "no_clear_difference"
               : "too_few_samples";
}

void contrast_describe(json_t *row, const struct old_contrast *contrast, const char *verdict)
{
    json_set_figure(row, "ratio", contrast->ratio.value);
    json_object_set_new(row, "ratio_ci", stats_ratio_interval_to_json(contrast->ratio));
    json_set_figure(row, "p_value", contrast->p_value);
    json_set_text(row, "verdict", verdict);
}
