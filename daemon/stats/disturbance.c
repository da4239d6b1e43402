#include "stats/disturbance.h"

#include "base/alloc.h"
#include "stats/rank_test.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_FOR_OUTLIERS = 4 };

/* Both must be passed. The second decides alone when the other samples have no spread. */
#define OUTLIER_DEVIATIONS 5
#define OUTLIER_SHARE 0.25

#define DRIFT_ALPHA 0.01
#define LEAST_DRIFT 1.05

json_t *stats_outliers(struct samples samples)
{
    json_t *positions = json_array();
    double median = stats_median(samples.values, samples.count);
    double *distances = xcalloc(samples.count, sizeof *distances);
    for (size_t i = 0; i < samples.count; i++)
        distances[i] = fabs(samples.values[i] - median);
    double deviation = stats_median(distances, samples.count) * STATS_DEVIATIONS_PER_MAD;
    double limit = fmax(OUTLIER_DEVIATIONS * deviation, OUTLIER_SHARE * median);
    for (size_t i = 0; i < samples.count; i++)
        if (samples.count >= FEWEST_FOR_OUTLIERS && distances[i] > limit)
            json_array_append_new(positions, json_integer((json_int_t)i));
    free(distances);
    return positions;
}

double stats_drift(struct samples samples)
{
    struct samples early = {samples.values, samples.count / 2};
    struct samples late = {samples.values + early.count, samples.count - early.count};
    double ratio = stats_median(late.values, late.count) / stats_median(early.values, early.count);
    bool large = ratio > LEAST_DRIFT || ratio < 1 / LEAST_DRIFT;
    return large && stats_rank_test(early, late) < DRIFT_ALPHA ? ratio : 1;
}
