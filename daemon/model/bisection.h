/* The search for the commit that made a benchmark worse. bisection.c explains each field. */
#pragma once

#include "model/code.h"

/* It is running until it has one of these. */
enum bisection_outcome {
    BISECTION_RUNNING,
    BISECTION_FOUND,
    BISECTION_NO_GAP,
    BISECTION_SPREAD,
    BISECTION_UNTESTABLE,
    BISECTION_UNSURE,
};

enum step_kind { STEP_ENDS, STEP_PROBE, STEP_CONFIRM };
enum step_verdict { STEP_OPEN, STEP_GOOD, STEP_BAD, STEP_UNCLEAR, STEP_SKIPPED };

struct bisection_step {
    enum step_kind kind;
    const char *commit;
    const char *subject;
    int64_t position;
    enum step_verdict verdict;
    int64_t rounds;
    double ratio;
    const char *error;
};
DEFINE_LIST(bisection_steps, struct bisection_step);

struct bisection {
    const char *good;
    const char *bad;
    const char *metric;
    const char *result;
    bool seeks_improvement;
    int64_t commit_count;
    /* From the good one to the bad one, each the parent of the next. It is empty at the end. */
    struct commits commits;

    enum bisection_outcome outcome;
    const char *text;
    const char *commit;
    const char *subject;
    const char *commit_url;
    double ratio;
    struct interval ratio_ci;
    double gap_ratio;
    struct strings candidates;
    int64_t commits_tried;
    struct bisection_steps steps;
};

extern const struct record_type bisection_type;
extern const char *const step_kind_names[];
extern const char *const step_verdict_names[];
