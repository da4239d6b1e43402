/* What follows from comparing runs: verdicts, claims and explanations. */
#pragma once

#include "model/bisection.h"
#include "model/run.h"

/* A setting or a condition that differs. It is null on a side that does not have it. A table has
 * the list as FIELD_RECORDS with BY_NAME. */
struct difference {
    const char *name;
    struct value from;
    struct value to;
};
DEFINE_LIST(differences, struct difference);

/* The names of all that differs between two runs. */
struct causes {
    struct strings settings;
    struct strings conditions;
    bool confounded;
    const char *note;
};

/* "Faster" stands for better in any metric, and "slower" for worse. */
enum verdict {
    VERDICT_TOO_FEW_SAMPLES,
    VERDICT_NO_CLEAR_DIFFERENCE,
    VERDICT_FASTER,
    VERDICT_SLOWER
};

struct contrast {
    double ratio; /* the other's median over the base's */
    struct interval ratio_ci;
    double p_value;
    enum verdict verdict;
    /* Clients do not see these two. */
    bool strong;        /* the verdict would stand at a fifth of the usual risk */
    bool ranks_suffice; /* the samples are so many that their ranks alone could have given one */
};

struct compared_run {
    const char *run_id;
    const char *name;
    const char *label;
    const char *machine;
    int64_t samples;
    double median;
};

/* A metric that a comparison was not about, and that clearly moved. */
struct other_change {
    const char *metric;
    const char *unit;
    enum better better;
    double ratio;
    enum verdict verdict;
};
DEFINE_LIST(other_changes, struct other_change);

struct comparison_row {
    const char *name;
    const char *metric;
    const char *unit;
    enum better better;
    struct contrast contrast;
    double history_p_value;
    double adjusted_p_value;
    bool provisional;
    struct causes causes;
    struct compared_run base;
    struct compared_run other;
    struct other_changes also_changed;

    /* The rest is for a gate, and is neither stored nor sent. struct evidence explains the margins.
     */
    const struct run *base_run;
    const struct run *other_run;
    double sample_margin;
    double history_margin;
};
DEFINE_LIST(comparison_rows, struct comparison_row);

struct change; /* see model/change.h */
DEFINE_LIST(changes, struct change);

/* After the first, from the best to the worst. */
enum claim_verdict { CLAIM_NOT_RUN, CLAIM_HOLDS, CLAIM_UNCLEAR, CLAIM_DOES_NOT_HOLD };

/* An entry of a spec's `expect`, for one combination of settings. */
struct claim {
    const char *text;
    struct value
        labels;       /* one label, a list for a claim about them together, or null for all cases */
    const char *base; /* NULL for a limit */
    const char *metric;
    const char *unit; /* these three are of a limit */
    double min;
    double max;
    double min_ratio;
    double max_ratio;
    double published_ratio;
    struct map where;
    struct strings altered;
    struct integers case_runs; /* positions among the job's runs; NONE for a label without a case */
    int64_t base_run;
    double ratio;
    struct interval ratio_ci;
    double value;
    struct interval value_ci;
    enum claim_verdict verdict;
    const char *note;
    const char *worst_case;
    const char *machine;
};
DEFINE_LIST(claims, struct claim);

/* The question why two runs differ, and the plan of the job that answers it.
 *
 * Each case of that job is a mix of the two runs' settings. A mix is written as a mask, in which
 * bit N says that the Nth differing setting has the other run's value. */
struct inquiry {
    const char *base;
    const char *other;
    double ratio;
    const char *result; /* of a benchmark that prints several */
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
    struct grown_functions functions;
    struct changes stepped_with;
    const char *text;
};
DEFINE_LIST(effects, struct effect);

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

/* What a job is to find out beyond its runs: whether its claims hold, what explains a gap, and
 * which commit made one. */
struct findings {
    struct claims claims;
    struct inquiry *inquiry;
    struct effects explanation; /* the largest effect comes first */
    struct gap *gap;
    struct bisection *bisection;
};

extern const struct record_type difference_type, causes_type, contrast_type, comparison_row_type,
    claim_type, effect_type, findings_type;
extern const char *const verdict_names[];
extern const char *const claim_verdict_names[];
