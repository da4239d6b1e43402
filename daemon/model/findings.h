/* What a job is to find out beyond its runs: whether its claims hold, and what explains a gap. */
#pragma once

#include "model/change.h"

/* After the first, from the best to the worst. */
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

/* The question why two runs differ, and the plan of the job that answers it.
 *
 * Each case of that job is a mix of the two runs' settings. A mix is written as a mask, in which
 * bit N says that the Nth differing setting has the other run's value. */
struct inquiry {
    const char *base;
    const char *other;
    double ratio;
    struct differences settings;
    struct differences conditions;
    struct figures mixes; /* each mask in decimal, with its position among the job's cases */
};

struct moved_counter {
    const char *name;
    double from;
    double to;
};
DEFINE_LIST(moved_counters, struct moved_counter);

struct effect_size {
    bool inferred;
    double effect_ns;
};

/* One cause of a gap: a setting, a group of settings that act together, or the conditions. */
struct effect {
    struct strings settings;
    struct strings conditions;
    struct map from;
    struct map to;
    double ratio_from_base;
    double ratio_from_other;
    double share;
    struct interval share_ci;
    bool tested;
    bool interaction;
    struct effect_size *size; /* NULL for the conditions */
    struct moved_counters counters;
    struct changes stepped_with;
    const char *text;
};
DEFINE_LIST(effects, struct effect);

extern const struct record_type effect_type;

struct repeated_gap {
    double original_ratio;
    struct contrast contrast;
    enum answer reproduced;
};

/* One of the two is set. When no setting differs there is nothing to repeat, and the gap is that of
 * the original runs. */
struct gap {
    struct repeated_gap *repeated;
    struct comparison_row *original;
};

struct findings {
    struct claims claims;
    struct inquiry *inquiry;
    struct effects explanation; /* the largest effect comes first */
    struct gap *gap;
};

extern const struct record_type findings_type;
