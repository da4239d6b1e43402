/* What a plan would take on one machine, worked out from its settings and from earlier runs. */
#pragma once

#include "model/plan.h"

enum time_basis { BASIS_NONE, BASIS_HISTORY, BASIS_GUESS };

struct case_estimate {
    struct planned_case planned;
    double memory_bytes;
    double iteration_ns;
    enum time_basis time_basis;
};

/* A figure that only the machine itself could tell is NaN. */
struct plan_estimate {
    int64_t case_count;
    int64_t machine_count;
    DEFINE_LIST(case_estimates, struct case_estimate) cases;
    struct strings notes;
    double duration_ms;
    enum time_basis time_basis;
    double memory_bytes;
    double disk_bytes;
    double disk_write_bytes;
};

extern const struct record_type plan_estimate_type;

/* `medians` has each case's latest time. Where it is NaN or missing, a guess stands in. */
struct plan_estimate estimate_plan(struct arena *arena, const struct plan *plan,
                                   struct numbers medians);
