/* Searches a line of commits for the one at which a noisy figure changed. docs/bisecting.md has the
 * method. It knows nothing of builds and processes. */
#pragma once

#include "model/bisection.h"

/* Commits are named by their positions among the bisection's. */
struct bisect_subject {
    /* Starts a step, whose samples owe nothing to those before. */
    void (*begin)(void *context, struct integers positions);
    /* One sample of a commit of the step. NaN with an `error` means that the commit cannot be
     * measured, and without one that the job must end. */
    double (*sample)(void *context, int64_t position, const char **error);
    /* These two commits of the step that has just ended are the evidence so far. */
    void (*keep)(void *context, int64_t base, int64_t other);
    void *context;

    bool higher_is_better;  /* known once there is a sample */
    int64_t step_budget_ns; /* once a step has its fewest rounds */
    uint64_t seed;
};

/* The bisection is kept up to date after each round, and is complete at the end. */
void bisect_run(struct arena *arena, struct bisection *bisection, struct bisect_subject *subject);
