#include "hub/alerts.h"

#include "base/clock.h"
#include "hub/changes.h"
#include "store/tables.h"

enum { ALERTS_KEPT = 10000 };

const char *alerts_raise(struct db *db, struct alert alert)
{
    return alerts_insert(db, &alert, ALERTS_KEPT);
}

void alerts_review_job(struct db *db, const char *job_id)
{
    struct alert_subject *job = alerts_find_subject(db, job_id);
    struct alert_failures failures = alerts_find_failures(db, job_id);
    if (failures.count)
        alerts_raise(
            db, (struct alert){.kind = ALERT_JOB_FAILED, .subject = job, .failures = failures});
    changes_raise_alert(db, job_id, clock_unix_ms());
    struct alert lapsed = {.kind = ALERT_CASES_LAPSED, .subject = job};
    if (job && job->schedule_id)
        lapsed.cases = alerts_find_lapsed_cases(db, job_id);
    if (lapsed.cases.count)
        alerts_raise(db, lapsed);
}
