/* One case while its job runs. It takes the samples as they come, and makes them into a run. */
#pragma once

#include "runner/admission.h"
#include "runner/page_cache.h"
#include "runtimes/child.h"
#include "stats/histogram.h"

struct measurement {
    struct arena *arena;
    struct run *run; /* has the case, the state, the warnings and the samples so far */
    struct prepared_case prepared;
    int64_t cost_ns; /* what its next sample is expected to take in all */

    const struct sample *check; /* the checked iteration, once it has passed */
    enum cache_verdict cache_verdict;
    struct noise noise;
    struct histogram *latencies; /* NULL until a sample has some */
};

/* What the daemon itself saw of a sample. NaN where it does not apply. */
struct observations {
    double resident_fraction;
    double output_bytes;
    struct noise noise;
};

void measurement_init(struct arena *arena, struct measurement *measurement, struct run *run,
                      const struct planned_case *planned);
/* Only the first end counts. `message` may be NULL. */
void measurement_end(struct measurement *measurement, enum run_state state, const char *message);
/* Both fail the run unless the workload accepts the work that the sample reports. */
void measurement_add_check(struct measurement *measurement, const struct sample *sample);
void measurement_add_sample(struct measurement *measurement, const struct sample *sample,
                            struct observations seen);
/* Works out the run's figures, warnings and conditions. `machine` describes this machine. */
void measurement_finish(struct measurement *measurement, struct map machine, bool shared);
