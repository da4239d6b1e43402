/* What can be said about two runs: how their results compare, and what else sets them apart. */
#pragma once

#include "model/record.h"

/* A setting or a condition that differs. It is null on a side that does not have it. */
struct difference {
    const char *name;
    struct value from;
    struct value to;
};
DEFINE_LIST(differences, struct difference);

/* For a field of FIELD_RECORDS with the flag BY_NAME. */
extern const struct record_type difference_type;

/* The names of all that differs between two runs. */
struct causes {
    struct strings settings;
    struct strings conditions;
    bool confounded;
    const char *note;
};

extern const struct record_type causes_type;

/* "Faster" stands for better in any metric, and "slower" for worse. */
enum verdict {
    VERDICT_TOO_FEW_SAMPLES,
    VERDICT_NO_CLEAR_DIFFERENCE,
    VERDICT_FASTER,
    VERDICT_SLOWER
};

extern const char *const verdict_names[];

struct contrast {
    double ratio; /* the other's median over the base's */
    struct interval ratio_ci;
    double p_value;
    enum verdict verdict;
};

extern const struct record_type contrast_type;

struct compared_run {
    const char *run_id;
    const char *name;
    const char *label;
    const char *machine;
    int64_t samples;
    double median;
};

struct comparison_row {
    const char *name;
    struct contrast contrast;
    double history_p_value;
    double adjusted_p_value;
    bool provisional;
    struct causes causes;
    struct compared_run base;
    struct compared_run other;
};
DEFINE_LIST(comparison_rows, struct comparison_row);

extern const struct record_type comparison_row_type;
