#include "model/export.h"

static const struct record_type document_type = {
    .size = sizeof(struct map), .fields = (const struct field[]){{0}}, .keeps_map = true};
#define DOCUMENTS(member, flags) NESTED(member, FIELD_RECORDS, document_type, flags)

/* clang-format off */
#define RECORD struct exported_machine
static const struct field machine_fields[] = {
    FIELD(id, 0), FIELD(name, 0), FIELD(version, NULLABLE),
    FIELD(workers, 0), FIELD(retired, 0), FIELD(drained, NULLABLE),
    FIELD(platforms, 0), FIELD(offers, 0), DOCUMENTS(runtimes, 0), FIELD(description, 0), {0}};
#undef RECORD

#define RECORD struct exported_schedule
static const struct field schedule_fields[] = {
    FIELD(id, IS_ID), FIELD(name, NULLABLE), FIELD(timing, 0), FIELD(spec, 0),
    FIELD(created_at, 0), FIELD(next_at, NULLABLE), FIELD(turns_skipped, 0),
    FIELD(error, NULLABLE), {0}};
#undef RECORD

#define RECORD struct exported_job
static const struct field job_fields[] = {
    FIELD(id, IS_ID), FIELD(idempotency_key, NULLABLE | VERBATIM),
    FIELD(source, NULLABLE), FIELD(import_digest, NULLABLE | VERBATIM),
    CHOICE(state, job_state_names, 0), FIELD(error, NULLABLE),
    FIELD(name, NULLABLE), FIELD(title, 0), FIELD(platform, NULLABLE),
    FIELD(priority, 0), FIELD(exclusive, 0), FIELD(attempt, 0), FIELD(handed_in, 0),
    FIELD(created_at, 0), FIELD(started_at, NULLABLE), FIELD(finished_at, NULLABLE),
    FIELD(case_count, 0), FIELD(samples_done, 0), FIELD(samples_total, 0),
    FIELD(machine, NULLABLE), FIELD(parent, NULLABLE | IS_ID), FIELD(schedule, NULLABLE | IS_ID),
    FIELD(settings, 0), FIELD(notes, 0), DOCUMENTS(claims, 0),
    FIELD(inquiry, NULLABLE), DOCUMENTS(explanation, NULLABLE), FIELD(gap, NULLABLE),
    FIELD(bisection, NULLABLE | OPTIONAL),
    FIELD(spec, 0), DOCUMENTS(cases, 0), FIELD(route, NULLABLE), {0}};
#undef RECORD

#define RECORD struct exported_run
static const struct field run_fields[] = {
    FIELD(id, IS_ID), FIELD(position, 0), FIELD(platform, NULLABLE), FIELD(started_at, 0),
    FIELD(job, IS_ID), FIELD(machine, 0), FIELD(series_id, IS_ID), FIELD(series_key, VERBATIM),
    FIELD_NAMED("run", document, 0), FIELD(conditions, 0), {0}};
#undef RECORD

#define RECORD struct exported_baseline
static const struct field baseline_fields[] = {
    FIELD(name, 0), FIELD(pinned_at, 0), FIELD(job, IS_ID), {0}};
#undef RECORD

#define RECORD struct exported_change
static const struct field change_fields[] = {
    FIELD(id, IS_ID), FIELD(run_id, IS_ID), FIELD(happened_at, 0), FIELD(ratio, NULLABLE),
    FIELD(acknowledged_at, NULLABLE), FIELD(conditions, 0), FIELD(series_id, NULLABLE | IS_ID),
    FIELD(metric, NULLABLE), CHOICE(verdict, change_verdict_names, NULLABLE),
    FIELD(last_good_run_id, NULLABLE | IS_ID), FIELD(alert_id, NULLABLE | IS_ID),
    FIELD(earliest_at, NULLABLE), FIELD(latest_at, NULLABLE), FIELD(hidden, NULLABLE), {0}};
#undef RECORD

#define RECORD struct exported_alert
static const struct field alert_fields[] = {
    FIELD(id, IS_ID), FIELD(kind, 0), FIELD(created_at, 0), FIELD(facts, 0), {0}};
/* clang-format on */

#define TYPE(word) .name = #word, .size = sizeof(struct exported_##word), .fields = word##_fields
const struct record_type export_types[EXPORT_END] = {
    {TYPE(machine)},  {TYPE(schedule)}, {TYPE(job)},  {TYPE(run)},
    {TYPE(baseline)}, {TYPE(change)},   {TYPE(alert)}};
