/* One child process for one run: its checked iteration, or one timed sample. */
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
void sampler_check(const struct sampler *sampler, struct measurement *run);
void sampler_sample(const struct sampler *sampler, struct measurement *run);
/* A sample of this case repeats its iteration for at least so long. */
int64_t sampler_shortest_sample(const json_t *settings);
