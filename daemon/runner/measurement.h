/* One case while its job runs: the samples so far, and the record that they end in. */
#pragma once

#include "runner/admission.h"
#include "runner/noise.h"
#include "runner/page_cache.h"
#include "stats/histogram.h"

struct measurement {
    const json_t *entry; /* of the plan's cases */
    const json_t *settings;
    struct prepared_case prepared_case;

    const char *state; /* NULL until it has ended */
    json_t *error;
    int64_t started_at_ms;
    int64_t cost_ns; /* what its next sample is expected to take, all told */

    json_t *check; /* the result of the checked iteration */
    json_t *samples_ns;
    json_t *figures; /* name to a list with one value per sample */
    json_t *warnings;
    enum cache_verdict cache_verdict;
    struct noise noise;
    struct histogram *latencies; /* NULL until a sample has some */
};

void run_init(struct measurement *run, const json_t *entry);
void run_fini(struct measurement *run);
int64_t run_bytes_per_iteration(const struct measurement *run);
/* Only the first end counts. `message` may be NULL. */
void run_end(struct measurement *run, const char *state, const char *message);
/* Both take a worker's result, and fail the run unless it accounts for all the work. */
void run_add_check(struct measurement *run, json_t *result);
void run_add_sample(struct measurement *run, const json_t *result, double resident_fraction,
                    struct noise noise);
/* How far the interval reaches to either side of the median; NaN without one. */
double run_margin_percent(const struct measurement *run);
/* What the API shows of a run, less what the store adds. */
json_t *run_to_json(const struct measurement *run, const json_t *machine, bool shared);
