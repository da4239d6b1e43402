/* The queries for alerts and webhooks. */
#include "store/db.h"
#include "store/tables.h"

#define SELECT_ALERTS                                                                              \
    "SELECT seq, facts AS '*', id, kind, created_at AS time,"                                      \
    " iif(facts ->> 'title' IS NULL, NULL, facts) AS subject FROM alerts"
#define LAST_ALERT "(SELECT coalesce(max(seq), 0) FROM alerts)"
#define FAMILY "(SELECT seq FROM families WHERE id = :job_id)"

static const struct page_filter filters[] = {{"kind", "kind = :kind", NULL}, {0}};

const struct page_source alerts_source = {
    .type = &alert_type, .select = SELECT_ALERTS, .seq = "seq", .filters = filters};

const char *alerts_insert(struct db *db, const struct alert *alert, int64_t kept)
{
    const char *id = db_new_id(db);
    db_execute(db,
               "INSERT INTO alerts (id, kind, created_at, facts) VALUES (:id, :kind, :now, :facts)",
               PARAMS(PARAM("id", id), PARAM("kind", alert_kind_names[alert->kind]),
                      PARAM_RECORD("facts", &alert_type, alert)));
    db_execute(db, "DELETE FROM alerts WHERE seq <= " LAST_ALERT " - :kept", BIND(kept));
    db->news.alert = true;
    return id;
}

struct alert *alerts_find(struct db *db, const char *id)
{
    return db_select_one(db, &alert_type, SELECT_ALERTS " WHERE id = :id", BIND(id));
}

void alerts_update(struct db *db, const struct alert *alert)
{
    db_execute(db, "UPDATE alerts SET facts = :facts WHERE id = :id",
               PARAMS(PARAM("id", alert->id), PARAM_RECORD("facts", &alert_type, alert)));
}

struct alert_subject *alerts_find_subject(struct db *db, const char *job_id)
{
    const char *sql = "SELECT j.id AS job_id, j.title, s.id AS schedule_id FROM jobs j"
                      " LEFT JOIN schedules s ON s.seq = j.schedule_seq WHERE j.id = :job_id";
    return db_select_one(db, &alert_subject_type, sql, BIND(job_id));
}

struct alert_failures alerts_find_failures(struct db *db, const char *job_id)
{
    const char *sql =
        "SELECT " JOB_MACHINE_NAME " AS machine, j.error" JOBS_AND_MACHINES
        " WHERE j.seq IN " FAMILY " AND j.state = 'failed' AND j.route IS NOT NULL ORDER BY j.seq";
    return LIST_AS(alert_failures, db_select(db, &alert_failure_type, sql, BIND(job_id)));
}

#define DOCUMENT RUN_DOCUMENT("r.seq")

struct lapsed_cases alerts_find_lapsed_cases(struct db *db, const char *job_id)
{
    const char *sql =
        "WITH previous (id) AS (SELECT p.id FROM jobs j CROSS JOIN jobs p"
        "  ON p.schedule_seq = j.schedule_seq AND p.seq < j.seq"
        "  WHERE j.id = :job_id AND p.state <> 'cancelled' ORDER BY p.seq DESC LIMIT 1),"
        " worked AS (SELECT s.key, s.machine_seq FROM runs r JOIN series s ON s.seq = r.series_seq"
        "  WHERE r.usable AND r.job_seq IN (SELECT j.seq FROM previous"
        "   JOIN jobs j ON j.id = previous.id UNION ALL SELECT c.seq FROM previous"
        "   JOIN jobs j ON j.id = previous.id JOIN jobs c ON c.parent_seq = j.seq))"
        " SELECT s.name, m.name AS machine, r.state,"
        "  coalesce(" DOCUMENT " ->> 'error', " DOCUMENT " ->> '$.warnings[0]') AS reason"
        " FROM jobs j CROSS JOIN runs r ON r.job_seq = j.seq"
        " CROSS JOIN series s ON s.seq = r.series_seq"
        " CROSS JOIN machines m ON m.seq = r.machine_seq"
        " WHERE j.seq IN " FAMILY " AND j.state = 'done' AND NOT r.usable AND EXISTS"
        "  (SELECT 1 FROM worked w WHERE w.key = s.key"
        "   AND (j.parent_seq IS NULL OR w.machine_seq = s.machine_seq)) ORDER BY r.seq";
    return LIST_AS(lapsed_cases, db_select(db, &lapsed_case_type, sql, BIND(job_id)));
}

void alerts_set_webhooks(struct db *db, struct strings digests)
{
#define DIGESTS " FROM json_each(:digests)"
    db_execute(db, "DELETE FROM webhooks WHERE digest NOT IN (SELECT value" DIGESTS ")",
               BIND(digests));
    db_execute(db, "INSERT OR IGNORE INTO webhooks SELECT value, " LAST_ALERT DIGESTS,
               BIND(digests));
}

struct alert *alerts_next_for(struct db *db, const char *digest, int64_t *seq)
{
    const char *sql = "SELECT min(seq) FROM alerts"
                      " WHERE seq > (SELECT alert_seq FROM webhooks WHERE digest = :digest)";
    *seq = db_select_integer(db, sql, BIND(digest));
    return db_select_one(db, &alert_type, SELECT_ALERTS " WHERE seq = :seq",
                         PARAMS(PARAM("seq", *seq)));
}

void alerts_mark_sent(struct db *db, const char *digest, int64_t seq)
{
    db_execute(db, "UPDATE webhooks SET alert_seq = :seq WHERE digest = :digest",
               BIND(digest, seq));
}

void alerts_skip_after(struct db *db, int64_t seq)
{
    db_execute(db, "UPDATE webhooks SET alert_seq = " LAST_ALERT " WHERE alert_seq >= :seq",
               BIND(seq));
}
