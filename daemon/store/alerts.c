#include "store/alerts.h"

#include "base/clock.h"
#include "base/random.h"
#include "store/db.h"
#include "store/store.h"

#define KEPT "10000"

static void shape(json_t *alert)
{
    json_object_update_missing(alert, json_object_get(alert, "facts"));
    json_object_del(alert, "facts");
}

static const struct page_filter filters[] = {
    {"kind", "kind = :kind", NULL},
    {0},
};

#define COLUMNS "id, kind, created_at AS 'time:time', facts AS 'facts:json' FROM alerts"

const struct page_source alerts_source = {
    .select = "SELECT seq, " COLUMNS,
    .seq = "seq",
    .filters = filters,
    .shape = shape,
};

void alerts_raise(struct db *db, const char *kind, json_t *facts)
{
    db_run(db, "INSERT INTO alerts (id, kind, created_at, facts) VALUES (:id, :kind, :now, :facts)",
           json_pack("{s:s, s:s, s:I, s:o}", "id", id_generate().text, "kind", kind, "now",
                     (json_int_t)clock_unix_ms(), "facts", facts));
    db_run(db, "DELETE FROM alerts WHERE seq <= (SELECT max(seq) FROM alerts) - " KEPT, NULL);
    db_announce(db, STORE_NEWS_ALERT);
}

/* Takes `items`, and raises nothing without any. */
static void raise_for_job(struct db *db, const char *kind, const json_t *job, const char *member,
                          json_t *items)
{
    json_t *facts = json_copy((json_t *)job);
    json_object_set_new(facts, member, items);
    if (json_array_size(items))
        alerts_raise(db, kind, json_incref(facts));
    json_decref(facts);
}

#define FAMILY "(SELECT seq FROM families WHERE id = :id)"

static json_t *take_new_changes(struct db *db, const char *job_id)
{
#define UNANNOUNCED                                                                                \
    " WHERE NOT announced AND series_seq IN (SELECT series_seq FROM runs WHERE job_seq IN " FAMILY \
    ")"
    json_t *changes = db_rows(db,
                              "SELECT c.id, s.id AS series_id, s.name, m.name AS machine, c.ratio,"
                              " c.conditions AS 'conditions:json' FROM changes c"
                              " CROSS JOIN series s ON s.seq = c.series_seq"
                              " CROSS JOIN machines m ON m.seq = s.machine_seq" UNANNOUNCED
                              " ORDER BY max(c.ratio, 1 / c.ratio) DESC",
                              db_with_id(job_id));
    db_run(db, "UPDATE changes SET announced = 1" UNANNOUNCED, db_with_id(job_id));
    return changes;
}

static json_t *list_failures(struct db *db, const char *job_id)
{
    return db_rows(db,
                   "SELECT coalesce(m.name, j.route ->> 'node') AS machine, j.error FROM jobs j"
                   " LEFT JOIN machines m ON m.seq = j.machine_seq WHERE j.seq IN " FAMILY
                   " AND j.state = 'failed' AND j.route IS NOT NULL ORDER BY j.seq",
                   db_with_id(job_id));
}

/* Against the schedule's job before. A job that failed whole has an alert of its own. */
static json_t *list_lapsed_cases(struct db *db, const char *job_id)
{
    return db_rows(
        db,
        "WITH previous (id) AS (SELECT p.id FROM jobs j CROSS JOIN jobs p"
        "  ON p.schedule_seq = j.schedule_seq AND p.seq < j.seq"
        "  WHERE j.id = :id AND p.state <> 'cancelled' ORDER BY p.seq DESC LIMIT 1),"
        " worked AS (SELECT s.key, s.machine_seq FROM runs r JOIN series s ON s.seq = r.series_seq"
        "  WHERE r.usable AND r.job_seq IN (SELECT j.seq FROM previous"
        "   JOIN jobs j ON j.id = previous.id UNION ALL SELECT c.seq FROM previous"
        "   JOIN jobs j ON j.id = previous.id JOIN jobs c ON c.parent_seq = j.seq))"
        " SELECT s.name, m.name AS machine, r.state,"
        "  coalesce(r.document ->> 'error', r.document ->> '$.warnings[0]') AS reason"
        " FROM jobs j CROSS JOIN runs r ON r.job_seq = j.seq"
        " CROSS JOIN series s ON s.seq = r.series_seq"
        " CROSS JOIN machines m ON m.seq = r.machine_seq"
        " WHERE j.seq IN " FAMILY " AND j.state = 'done' AND NOT r.usable AND EXISTS"
        "  (SELECT 1 FROM worked w WHERE w.key = s.key"
        "   AND (j.parent_seq IS NULL OR w.machine_seq = s.machine_seq)) ORDER BY r.seq",
        db_with_id(job_id));
}

static json_t *subject_of(struct db *db, const char *job_id)
{
    return db_row(db,
                  "SELECT j.id AS job_id, j.title, s.id AS schedule_id FROM jobs j"
                  " LEFT JOIN schedules s ON s.seq = j.schedule_seq WHERE j.id = :id",
                  db_with_id(job_id));
}

void alerts_review_changes(struct db *db, const char *job_id)
{
    json_t *job = subject_of(db, job_id);
    raise_for_job(db, "change_points", job, "changes", take_new_changes(db, job_id));
    json_decref(job);
}

void alerts_pass_over_changes(struct db *db, const char *job_id)
{
    json_decref(take_new_changes(db, job_id));
}

void alerts_review_job(struct db *db, const char *job_id)
{
    json_t *job = subject_of(db, job_id);
    raise_for_job(db, "job_failed", job, "failures", list_failures(db, job_id));
    alerts_review_changes(db, job_id);
    if (json_get_text(job, "schedule_id"))
        raise_for_job(db, "cases_lapsed", job, "cases", list_lapsed_cases(db, job_id));
    json_decref(job);
}

void alerts_set_webhooks(struct db *db, const json_t *digests)
{
    json_t *parameters = json_pack("{s:O}", "digests", digests);
    db_run(db, "DELETE FROM webhooks WHERE digest NOT IN (SELECT value FROM json_each(:digests))",
           json_incref(parameters));
    db_run(db,
           "INSERT OR IGNORE INTO webhooks SELECT value, (SELECT coalesce(max(seq), 0) FROM alerts)"
           " FROM json_each(:digests)",
           parameters);
}

json_t *alerts_next_for(struct db *db, const char *digest)
{
    json_t *alert =
        db_row(db,
               "SELECT seq AS position, :now - created_at AS age_ms, " COLUMNS
               " WHERE seq > (SELECT alert_seq FROM webhooks WHERE digest = :digest)"
               " ORDER BY seq LIMIT 1",
               json_pack("{s:s, s:I}", "digest", digest, "now", (json_int_t)clock_unix_ms()));
    if (alert)
        shape(alert);
    return alert;
}

void alerts_mark_sent(struct db *db, const char *digest, const json_t *alert)
{
    db_run(
        db, "UPDATE webhooks SET alert_seq = :position WHERE digest = :digest",
        json_pack("{s:s, s:O}", "digest", digest, "position", json_object_get(alert, "position")));
}
