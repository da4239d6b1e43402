/* What a job is to find out beyond its runs: whether its claims hold, and what explains a gap. */
#pragma once

#include "model/record.h"

enum claim_verdict { CLAIM_NOT_RUN, CLAIM_HOLDS, CLAIM_UNCLEAR, CLAIM_DOES_NOT_HOLD };

extern const char *const claim_verdict_names[];

/* An entry of a spec's `expect`, for one combination of settings. */
struct claim {
    const char *text;
    struct value labels; /* one label, or a list for a claim about several cases together */
    const char *base;
    const char *metric;
    double min_ratio;
    double max_ratio;
    double published_ratio;
    struct map where;
    struct strings altered;
    struct integers case_runs; /* positions among the job's runs; NONE for a label without a case */
    int64_t base_run;
    double ratio;
    struct interval ratio_ci;
    enum claim_verdict verdict;
    const char *worst_case;
    const char *machine;
};
DEFINE_LIST(claims, struct claim);

extern const struct record_type claim_type;

struct findings {
    struct claims claims;
    struct value inquiry;
    struct value explanation;
    struct value gap;
};

extern const struct record_type findings_type;
