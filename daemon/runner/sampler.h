/* One child process for one case: its checked iteration, or one timed sample. */
#pragma once

#include "runner/measurement.h"

struct sampler {
    const struct host *host;
    const struct cancel_token *cancel;
    bool exclusive;
    int64_t timeout_ns;
    int64_t memory_limit;
};

/* Both end the run if the child fails, and leave it as it was if the cancel token comes due. */
void sampler_check(const struct sampler *sampler, struct measurement *measurement);
void sampler_sample(const struct sampler *sampler, struct measurement *measurement);
/* A sample of this case repeats its iteration for at least so many nanoseconds. */
int64_t sampler_min_duration(const struct bench_case *bench);
