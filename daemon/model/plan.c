#include "model/plan.h"

static const char *const samples_words[] = {"", "auto", NULL};
static const char *const machines_words[] = {"", "all", NULL};

#define RECORD struct job_settings
static const struct field settings_fields[] = {
    FIELD(preset, 0),
    FIELD(scale, 0),
    FIELD(name, 0),
    FIELD(meta, 0),
    FIELD(platform, 0),
    FIELD(machines, 0),
    CHOICE_NAMED("machines", machines_word, machines_words, 0),
    FIELD(one_at_a_time, 0),
    FIELD(samples, 0),
    CHOICE_NAMED("samples", samples_word, samples_words, 0),
    FIELD(precision_percent, 0),
    FIELD_NAMED("time_budget", time_budget_ns, AS_DURATION),
    FIELD_NAMED("timeout", timeout_ns, AS_DURATION),
    FIELD_NAMED("max_duration", max_duration_ns, AS_DURATION),
    FIELD(memory_limit, 0),
    FIELD(exclusive, 0),
    FIELD(priority, 0),
    FIELD(seed, 0),
    {0},
};

const struct record_type job_settings_type = {
    .name = "JobSettings",
    .help = "The settings of the whole job, with their defaults.",
    .size = sizeof(RECORD),
    .fields = settings_fields,
    .keeps_map = true,
};
#undef RECORD

void job_settings_set(struct arena *arena, struct job_settings *settings, const char *name,
                      struct value value)
{
    map_set(arena, &settings->settings, name, value);
    record_from_map(arena, &job_settings_type, settings, settings->settings);
}

#define RECORD struct plan
RECORD_TYPE(plan_type, NULL, NULL) = {
    NESTED(settings, FIELD_RECORD, job_settings_type, 0),
    NESTED(cases, FIELD_RECORDS, planned_case_type, 0),
    FIELD(notes, 0),
    NESTED(findings, FIELD_EMBEDDED, findings_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct live_progress
PRIVATE_RECORD_TYPE(live_type, NULL, NULL) = {
    FIELD_NAMED("case", case_name, NULLABLE, "The name of the present case."),
    {0},
};
#undef RECORD

#define RECORD struct progress
RECORD_TYPE(progress_type, "Progress", "How far a job has come.") = {
    FIELD(phase, 0, "queued, waiting, preparing, checking, sampling or finished."),
    FIELD(samples_done, 0),
    FIELD(samples_total, 0),
    FIELD_NAMED("case", case_name, OPTIONAL | IN_MESSAGE),
    NESTED(live, FIELD_POINTER, live_type, INLINE | IN_REPLY),
    FIELD(remaining_ms, OPTIONAL),
    FIELD(written_bytes, OPTIONAL, "Of the test files."),
    FIELD(to_write_bytes, OPTIONAL),
    FIELD(estimated_end_at, OPTIONAL | AS_TIME),
    FIELD(waits_for, OPTIONAL, "What a queued job needs before it can start."),
    {0},
};
#undef RECORD

#define RECORD struct attempt
RECORD_TYPE(attempt_type, NULL, NULL) = {
    FIELD(id, REQUIRED),
    FIELD_NAMED("attempt", number, REQUIRED),
    FIELD(stopping, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct assignment
RECORD_TYPE(assignment_type, NULL, NULL) = {
    /* Under its own name it would hide the member `attempt` from a column of that name. */
    NESTED_NAMED("which", attempt, FIELD_EMBEDDED, attempt_type, 0),
    FIELD(parent, NULLABLE),
    NESTED(settings, FIELD_RECORD, job_settings_type, 0),
    NESTED(cases, FIELD_RECORDS, planned_case_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct orders
RECORD_TYPE(orders_type, NULL, NULL) = {
    NESTED(start, FIELD_RECORDS, assignment_type, 0),
    NESTED(stop, FIELD_RECORDS, attempt_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct job_result
RECORD_TYPE(job_result_type, NULL, NULL) = {
    NESTED(attempt, FIELD_EMBEDDED, attempt_type, 0),
    FIELD(began_ms, 0),
    NESTED(runs, FIELD_RECORDS, run_type, OPTIONAL),
    FIELD(failure, OPTIONAL),
    {0},
};
#undef RECORD
