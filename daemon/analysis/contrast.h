/* One run against another: the ratio, the evidence, and the verdict that follows. */
#pragma once

#include "base/json.h"
#include "stats/ratio.h"

struct old_contrast {
    double base_median;
    double other_median;
    size_t base_samples;
    size_t other_samples;
    struct ratio ratio;
    double p_value;
    double smallest_p; /* that these numbers of samples could have given */
};

struct old_contrast contrast_measure(const json_t *base, const json_t *other, const char *metric);
/* Whether the interval leaves out 1 even when widened for so many tests. */
bool contrast_stands_out(const struct old_contrast *contrast, size_t tests);
/* `adjusted_p` allows for all the `tests` that are read together. */
const char *contrast_verdict(const struct old_contrast *contrast, double adjusted_p, size_t tests);
/* Sets "ratio", "ratio_ci", "p_value" and "verdict" of a row. */
void contrast_describe(json_t *row, const struct old_contrast *contrast, const char *verdict);
