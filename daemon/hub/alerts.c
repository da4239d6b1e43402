#include "hub/alerts.h"

#include "base/clock.h"
#include "store/alerts.h"

enum { ALERTS_KEPT = 10000 };

/* Older results only fill in a history, so its change points are no news. */
#define NEWS_FOR_MS (7 * DAY / MILLISECOND)

void alerts_raise(struct db *db, struct alert alert)
{
    alerts_insert(db, &alert, ALERTS_KEPT);
}

void alerts_review_job(struct db *db, const char *job_id)
{
    struct alert_subject *job = alerts_find_subject(db, job_id);
    struct alert_failures failures = alerts_find_failures(db, job_id);
    if (failures.count)
        alerts_raise(
            db, (struct alert){.kind = ALERT_JOB_FAILED, .subject = job, .failures = failures});
    alerts_review_changes(db, job_id, clock_unix_ms());
    struct lapsed_cases cases = {0};
    if (job && job->schedule_id)
        cases = alerts_find_lapsed_cases(db, job_id);
    if (cases.count)
        alerts_raise(db,
                     (struct alert){.kind = ALERT_CASES_LAPSED, .subject = job, .cases = cases});
}

void alerts_review_changes(struct db *db, const char *job_id, int64_t time_ms)
{
    struct alert_changes changes = alerts_take_changes(db, job_id);
    if (changes.count && time_ms > clock_unix_ms() - NEWS_FOR_MS)
        alerts_raise(db, (struct alert){.kind = ALERT_CHANGE_POINTS,
                                        .subject = alerts_find_subject(db, job_id),
                                        .changes = changes});
}
