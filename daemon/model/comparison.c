#include "model/comparison.h"

const char *const verdict_names[] = {"too_few_samples", "no_clear_difference", "faster", "slower",
                                     NULL};

#define RECORD struct difference
static const struct field difference_fields[] = {
    FIELD(from, NULLABLE),
    FIELD(to, NULLABLE),
    {0},
};
RECORD_TYPE(difference_type, difference_fields, "Difference",
            "The two values of something that differs.");
#undef RECORD

#define RECORD struct causes
static const struct field causes_fields[] = {
    FIELD_NAMED("differences", settings, 0, "The settings that differ."),
    FIELD_NAMED("condition_differences", conditions, 0),
    FIELD(confounded, 0, "More than one thing differs."),
    FIELD(note, NULLABLE),
    {0},
};
RECORD_TYPE(causes_type, causes_fields, NULL, NULL);
#undef RECORD

#define RECORD struct contrast
static const struct field contrast_fields[] = {
    FIELD(ratio, NULLABLE),
    FIELD(ratio_ci, NULLABLE),
    FIELD(p_value, NULLABLE),
    CHOICE(verdict, verdict_names, 0),
    {0},
};
RECORD_TYPE(contrast_type, contrast_fields, NULL, NULL);
#undef RECORD

#define RECORD struct compared_run
static const struct field side_fields[] = {
    FIELD(run_id, 0),
    FIELD(name, 0),
    FIELD(label, NULLABLE, "The label of its entry of `cases`."),
    FIELD(machine, 0),
    FIELD(samples, 0),
    FIELD(median, NULLABLE),
    {0},
};
static RECORD_TYPE(side_type, side_fields, "Side", "One run of a pair.");
#undef RECORD

#define RECORD struct comparison_row
static const struct field row_fields[] = {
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
RECORD_TYPE(comparison_row_type, row_fields, "Row", "The other's median over the base's.");
#undef RECORD
