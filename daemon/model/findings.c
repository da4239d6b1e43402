#include "model/findings.h"

#include "model/change.h"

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

#define RECORD struct other_change
PRIVATE_RECORD_TYPE(other_change_type, "OtherChange", "Another metric that clearly moved.") = {
    FIELD(metric, 0),
    FIELD(unit, 0),
    CHOICE(better, better_names, 0),
    FIELD(ratio, NULLABLE),
    CHOICE(verdict, verdict_names, 0),
    {0},
};
#undef RECORD

#define RECORD struct comparison_row
RECORD_TYPE(comparison_row_type, "Row", "The other's median over the base's.") = {
    FIELD(name, 0),
    FIELD(metric, OPTIONAL,
          "Only a row that an older release stored lacks it. That is about time."),
    FIELD(unit, OPTIONAL),
    CHOICE(better, better_names, OPTIONAL),
    NESTED(contrast, FIELD_EMBEDDED, contrast_type, 0),
    FIELD(history_p_value, NULLABLE, "Against how the two series move from job to job."),
    FIELD(adjusted_p_value, NULLABLE, "The larger p-value, adjusted for the number of rows."),
    FIELD(provisional, 0, "There is too little history to rule out drift between the jobs."),
    NESTED(causes, FIELD_EMBEDDED, causes_type, 0),
    NESTED(base, FIELD_RECORD, side_type, 0),
    NESTED(other, FIELD_RECORD, side_type, 0),
    NESTED(also_changed, FIELD_RECORDS, other_change_type, 0),
    {0},
};
#undef RECORD

const char *const claim_verdict_names[] = {"not_run", "holds", "unclear", "does_not_hold", NULL};

#define RECORD struct claim
RECORD_TYPE(claim_type, "Claim", "One of `expect`, judged for one combination of settings.") = {
    FIELD(text, 0),
    FIELD_NAMED("case", labels, 0, "A label, a list of labels, or null for every case."),
    FIELD(base, NULLABLE, "Null for a limit."),
    FIELD(metric, 0),
    FIELD(unit, OPTIONAL, "Of a limit's bounds and value."),
    FIELD(min, OPTIONAL),
    FIELD(max, OPTIONAL),
    FIELD(min_ratio, NULLABLE),
    FIELD(max_ratio, NULLABLE),
    FIELD(published_ratio, NULLABLE),
    FIELD(where, 0, "The values of the swept settings."),
    FIELD(altered, 0, "The settings in which the cases differ from the preset's."),
    FIELD(case_runs, 0, "Positions among the job's runs."),
    FIELD(base_run, NULLABLE),
    FIELD(ratio, NULLABLE),
    FIELD(ratio_ci, NULLABLE),
    FIELD(value, OPTIONAL, "What a limit was held against."),
    FIELD(value_ci, OPTIONAL),
    CHOICE(verdict, claim_verdict_names, 0),
    FIELD(note, OPTIONAL, "Why a limit could not be judged."),
    FIELD(worst_case, OPTIONAL, "Of several cases, the one that decided the verdict."),
    FIELD(machine, OPTIONAL, "In a job that ran on several machines."),
    {0},
};
#undef RECORD

#define RECORD struct inquiry
PRIVATE_RECORD_TYPE(inquiry_type, "Inquiry", "Two runs whose gap a job explains.") = {
    FIELD(base, 0, "The id of a run."),
    FIELD(other, 0, "The id of a run."),
    FIELD(ratio, NULLABLE, "The other's time over the base's."),
    FIELD(result, OPTIONAL, "Of a benchmark that prints results: the one in question."),
    NESTED(settings, FIELD_RECORDS, difference_type, BY_NAME),
    NESTED(conditions, FIELD_RECORDS, difference_type, BY_NAME),
    FIELD(mixes, IN_DOCUMENT),
    {0},
};
#undef RECORD

#define RECORD struct moved_counter
PRIVATE_RECORD_TYPE(counter_type, "MovedCounter", "A counter that clearly moved.") = {
    FIELD(name, 0),
    FIELD(from, 0),
    FIELD(to, 0),
    {0},
};
#undef RECORD

#define RECORD struct effect_size
PRIVATE_RECORD_TYPE(size_type, NULL, NULL) = {
    FIELD(inferred, 0, "It was not run, and is what the other settings leave of the gap."),
    FIELD(effect_ns, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct effect
RECORD_TYPE(effect_type, "Effect", "One cause of a gap.") = {
    FIELD(settings, 0),
    FIELD(conditions, 0),
    FIELD(from, 0),
    FIELD(to, 0),
    FIELD(ratio_from_base, NULLABLE),
    FIELD(ratio_from_other, NULLABLE),
    FIELD(share, NULLABLE),
    FIELD(share_ci, NULLABLE),
    FIELD(tested, 0),
    FIELD(interaction, 0, "The settings act together."),
    NESTED(size, FIELD_POINTER, size_type, INLINE),
    NESTED(counters, FIELD_RECORDS, counter_type, 0),
    NESTED(functions, FIELD_RECORDS, grown_function_type, OPTIONAL,
           "Where the job has profiles: those that grew, the largest first."),
    NESTED(stepped_with, FIELD_RECORDS, change_type, OPTIONAL,
           "Steps of other series between the two runs."),
    FIELD(text, 0),
    {0},
};
#undef RECORD

#define RECORD struct repeated_gap
PRIVATE_RECORD_TYPE(repeated_type, NULL, NULL) = {
    FIELD(original_ratio, NULLABLE),
    NESTED(contrast, FIELD_EMBEDDED, contrast_type, 0),
    FIELD(reproduced, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct gap
PRIVATE_RECORD_TYPE(gap_type, "Gap", "Between the two ends of an explanation.") = {
    NESTED(repeated, FIELD_POINTER, repeated_type, INLINE),
    NESTED(original, FIELD_POINTER, comparison_row_type, INLINE),
    {0},
};
#undef RECORD

#define RECORD struct findings
RECORD_TYPE(findings_type, NULL, NULL) = {
    NESTED(claims, FIELD_RECORDS, claim_type, 0),
    NESTED(inquiry, FIELD_POINTER, inquiry_type, NULLABLE),
    NESTED(explanation, FIELD_RECORDS, effect_type, NULLABLE),
    NESTED(gap, FIELD_POINTER, gap_type, NULLABLE),
    NESTED(bisection, FIELD_POINTER, bisection_type, OPTIONAL),
    {0},
};
