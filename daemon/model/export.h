/* The records of an export. They refer to each other by id, and only to records of earlier kinds.
 * Exports outlive releases, so a member never changes its meaning, and the documents inside a
 * record are passed on as they are. Secrets and the state of work in progress are left out. */
#pragma once

#include "model/change.h"
#include "model/job.h"

#define EXPORT_MARK "benchd_export"
#define EXPORT_FORMAT 1

enum export_kind {
    EXPORT_MACHINE,
    EXPORT_SCHEDULE,
    EXPORT_JOB,
    EXPORT_RUN,
    EXPORT_BASELINE,
    EXPORT_CHANGE,
    EXPORT_ALERT,
    EXPORT_END, /* the last line, which counts the records */
};

/* The type of each kind's struct. Its name is the `type` in the record's line. */
extern const struct record_type export_types[EXPORT_END];

/* A flag of these tables' fields: the text must have the form of an id. */
#define IS_ID (1U << 30)

DEFINE_LIST(documents, struct map);

struct exported_machine {
    const char *id, *name, *version;
    int64_t workers, retired, drained;
    struct strings platforms;
    struct map offers, description;
    struct documents runtimes;
};

struct exported_schedule {
    const char *id, *name, *error;
    struct map timing, spec;
    int64_t created_at, next_at, turns_skipped;
};

struct exported_job {
    const char *id, *idempotency_key, *source, *import_digest, *error, *name, *title, *platform;
    const char *machine, *parent, *schedule;
    enum job_state state;
    double priority;
    int64_t exclusive, attempt, handed_in, created_at, started_at, finished_at;
    int64_t case_count, samples_done, samples_total;
    struct strings notes;
    struct map settings, inquiry, gap, bisection, spec, route;
    struct documents claims, explanation, cases;
};

struct exported_run {
    const char *id, *platform, *job, *machine, *series_id, *series_key;
    int64_t position, started_at;
    struct map document, conditions;
};

struct exported_baseline {
    const char *name, *job;
    int64_t pinned_at;
};

struct exported_change {
    const char *id, *run_id, *series_id, *metric, *last_good_run_id, *alert_id;
    int64_t happened_at, acknowledged_at, earliest_at, latest_at, hidden;
    enum change_verdict verdict;
    double ratio;
    struct map conditions;
};

struct exported_alert {
    const char *id, *kind;
    int64_t created_at;
    struct map facts;
};
