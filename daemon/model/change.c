#include "model/change.h"

const char *const change_state_names[] = {"open", "acknowledged", NULL};

#define RECORD struct change
#define STEP_FIELDS                                                                                \
    FIELD(run_id, 0, "The first run after the step."), FIELD(time, AS_TIME),                       \
        FIELD(ratio, NULLABLE, "The median after the step over the median before it."),            \
        NESTED(conditions, FIELD_RECORDS, difference_type, BY_NAME, "What changed with it.")

RECORD_TYPE(unstored_change_type, "Step",
            "A step in a metric other than time. It is found on request, and has no id.") = {
    STEP_FIELDS, {0}};

RECORD_TYPE(change_type, "Change", "A step in a series; `run_id` is the first run after it.") = {
    FIELD(id, 0),
    CHOICE(state, change_state_names, 0),
    FIELD(series_id, 0),
    FIELD(name, 0, "Of the series."),
    FIELD(machine, 0),
    FIELD(platform, NULLABLE),
    STEP_FIELDS,
    FIELD(acknowledged_at, AS_TIME | NULLABLE),
    {0},
};
#undef RECORD
