#include "model/findings.h"

const char *const claim_verdict_names[] = {"not_run", "holds", "unclear", "does_not_hold", NULL};

#define RECORD struct claim
static const struct field claim_fields[] = {
    FIELD(text, 0),
    FIELD_NAMED("case", labels, 0, "A label, or a list of labels."),
    FIELD(base, 0),
    FIELD(metric, 0),
    FIELD(min_ratio, NULLABLE),
    FIELD(max_ratio, NULLABLE),
    FIELD(published_ratio, NULLABLE),
    FIELD(where, 0, "The values of the swept settings."),
    FIELD(altered, 0, "The settings in which the cases differ from the preset's."),
    FIELD(case_runs, 0, "Positions among the job's runs."),
    FIELD(base_run, NULLABLE),
    FIELD(ratio, NULLABLE),
    FIELD(ratio_ci, NULLABLE),
    CHOICE(verdict, claim_verdict_names, 0),
    FIELD(worst_case, OPTIONAL, "Of several labels, the one that decided the verdict."),
    FIELD(machine, OPTIONAL, "In a job that ran on several machines."),
    {0},
};
RECORD_TYPE(claim_type, claim_fields, "Claim",
            "One of `expect`, judged for one combination of settings.");
#undef RECORD

#define RECORD struct findings
static const struct field findings_fields[] = {
    NESTED(claims, FIELD_RECORDS, claim_type, 0),
    FIELD(inquiry, NULLABLE),
    FIELD(explanation, NULLABLE),
    FIELD(gap, NULLABLE),
    {0},
};
RECORD_TYPE(findings_type, findings_fields, NULL, NULL);
#undef RECORD
