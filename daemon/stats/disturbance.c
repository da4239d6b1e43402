#include "stats/disturbance.h"

#include "base/alloc.h"
#include "base/json.h"
#include "stats/rank_test.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

enum { MIN_FOR_OUTLIERS = 4 };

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
        if (samples.count >= MIN_FOR_OUTLIERS && distances[i] > limit)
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

void stats_report_disturbance(json_t *report, const json_t *samples_ns, json_t *warnings)
{
    struct samples samples = samples_from_json(samples_ns);
    json_t *outliers = stats_outliers(samples);
    double drift = stats_drift(samples);
    if (drift != 1)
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
    json_set_figure(report, "drift_ratio", drift == 1 ? NAN : drift);
    json_object_set_new(report, "outliers", outliers);
    free(samples.values);
}
