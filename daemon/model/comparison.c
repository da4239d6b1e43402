#include "model/comparison.h"

const char *const verdict_names[] = {"too_few_samples", "no_clear_difference", "faster", "slower",
                                     NULL};

#define RECORD struct difference
RECORD_TYPE(difference_type, "Difference", "The two values of something that differs.") = {
    FIELD(from, NULLABLE),
    FIELD(to, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct causes
RECORD_TYPE(causes_type, NULL, NULL) = {
    FIELD_NAMED("differences", settings, 0, "The settings that differ."),
    FIELD_NAMED("condition_differences", conditions, 0),
    FIELD(confounded, 0, "More than one thing differs."),
    FIELD(note, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct contrast
RECORD_TYPE(contrast_type, NULL, NULL) = {
    FIELD(ratio, NULLABLE),
    FIELD(ratio_ci, NULLABLE),
    FIELD(p_value, NULLABLE),
    CHOICE(verdict, verdict_names, 0),
    {0},
};
#undef RECORD

#define RECORD struct compared_run
PRIVATE_RECORD_TYPE(side_type, "Side", "One run of a pair.") = {
    FIELD(run_id, 0),
    FIELD(name, 0),
    FIELD(label, NULLABLE, "The label of its entry of `cases`."),
    FIELD(machine, 0),
    FIELD(samples, 0),
    FIELD(median, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct comparison_row
RECORD_TYPE(comparison_row_type, "Row", "The other's median over the base's.") = {
    FIELD(name, 0),
    NESTED(contrast, FIELD_EMBEDDED, contrast_type, 0),
    FIELD(history_p_value, NULLABLE, "Against how the two series move from job to job."),
    FIELD(adjusted_p_value, NULLABLE, "The larger p-value, adjusted for the number of rows."),
    FIELD(provisional, 0, "There is too little history to rule out drift between the jobs."),
    NESTED(causes, FIELD_EMBEDDED, causes_type, 0),
    NESTED(base, FIELD_RECORD, side_type, 0),
    NESTED(other, FIELD_RECORD, side_type, 0),
    {0},
};
#undef RECORD
