#include "stats/ratio.h"

#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

enum { MIN_SAMPLES = 4 };

/* The z that a standard normal value exceeds with probability `tail`. */
static double normal_quantile(double tail)
{
    double low = -40;
    double high = 40;
    for (int step = 0; step < 64; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle * M_SQRT1_2) / 2 > tail ? &low : &high) = middle;
    }
    return low;
}

static double log_median_error(struct samples samples)
{
    if (samples.count < MIN_SAMPLES)
        return NAN;
    double count = (double)samples.count;
    size_t rank = (size_t)fmax(1, round((count + 1) / 2 - sqrt(count)));
    double z = normal_quantile(stats_coin_tail(samples.count, rank - 1));
    double *sorted = stats_dup_sorted(samples.values, samples.count);
    double error = log(sorted[samples.count - rank] / sorted[rank - 1]) / (2 * z);
    free(sorted);
    return isfinite(error) ? error : NAN;
}

struct ratio stats_ratio(struct samples base, struct samples other)
{
    double value = stats_median(other.values, other.count) / stats_median(base.values, base.count);
    double base_error = log_median_error(base);
    double other_error = log_median_error(other);
    double margin =
        exp(normal_quantile(0.025) * sqrt(base_error * base_error + other_error * other_error));
    return (struct ratio){value, value / margin, value * margin};
}

json_t *stats_ratio_interval_to_json(struct ratio ratio)
{
    return isfinite(ratio.low) && isfinite(ratio.high) ? json_pack("[f, f]", ratio.low, ratio.high)
                                                       : json_null();
}
