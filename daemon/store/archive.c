/* Rows as the records of an export. */
#include "base/numbers.h"
#include "store/db.h"
#include "store/tables.h"

#define AFTER(seq) " WHERE " seq " > :seq ORDER BY " seq
#define ID_OF(table, column) "(SELECT t.id FROM " table " t WHERE t.seq = " column ")"
#define SEQ_OF(table, id) "(SELECT seq FROM " table " WHERE id = " id ")"

static const char *const tables[EXPORT_END] = {"machines",  "schedules", "jobs",  "runs",
                                               "baselines", "changes",   "alerts"};

/* clang-format off */
/* The columns of a job that a record has unchanged, each after `mark`. */
#define JOB_COLUMNS(mark)                                                                          \
    mark "id," mark "source," mark "import_digest," mark "state," mark "error," mark "name,"       \
    mark "title," mark "platform," mark "priority," mark "exclusive," mark "attempt,"              \
    mark "handed_in," mark "created_at," mark "started_at," mark "finished_at," mark "case_count," \
    mark "samples_done," mark "samples_total," mark "settings," mark "notes," mark "claims,"       \
    mark "inquiry," mark "explanation," mark "gap," mark "bisection," mark "spec," mark "route,"

static const char *const selects[EXPORT_END] = {
    [EXPORT_MACHINE] = "SELECT seq, id, name, version, workers, retired, drained, platforms,"
        " offers, runtimes, description FROM machines" AFTER("seq"),
    [EXPORT_SCHEDULE] = "SELECT seq, id, name, timing, spec, created_at, next_at, turns_skipped,"
        " error FROM schedules" AFTER("seq"),
    [EXPORT_JOB] = "SELECT seq, idempotency_key, unpack(cases) AS cases," JOB_COLUMNS(" ")
        ID_OF("machines", "j.machine_seq") " AS machine,"
        ID_OF("jobs", "j.parent_seq") " AS parent,"
        ID_OF("schedules", "j.schedule_seq") " AS schedule FROM jobs j" AFTER("seq"),
    [EXPORT_RUN] = "SELECT r.seq, r.id, r.position, r.platform, " RUN_BEGAN " AS started_at,"
        ID_OF("jobs", "r.job_seq") " AS job," ID_OF("machines", "r.machine_seq") " AS machine,"
        " s.id AS series_id, s.key AS series_key, " RUN_DOCUMENT("r.seq") " AS run,"
        " c.document AS 'conditions:shared' FROM runs r CROSS JOIN series s ON s.seq = r.series_seq"
        " CROSS JOIN conditions c ON c.seq = r.conditions_seq" AFTER("r.seq"),
    [EXPORT_BASELINE] = "SELECT seq, name, pinned_at, " ID_OF("jobs", "job_seq") " AS job"
        " FROM baselines" AFTER("seq"),
    [EXPORT_CHANGE] = "SELECT seq, id, run_id, happened_at, ratio, acknowledged_at, conditions,"
        " metric, verdict, last_good_run_id, earliest_at, latest_at, hidden, alert_id,"
        ID_OF("series", "series_seq") " AS series_id FROM changes" AFTER("seq"),
    [EXPORT_ALERT] = "SELECT seq, id, kind, created_at, facts FROM alerts" AFTER("seq"),
};

static const char *const inserts[EXPORT_END] = {
    [EXPORT_MACHINE] = "INSERT INTO machines (id, kind, name, own_name, version, workers, retired,"
        " platforms, offers, runtimes, description) VALUES (:id, 'imported', :name, :name,"
        " :version, :workers, :retired, :platforms, :offers, :runtimes, :description)",
    [EXPORT_JOB] = "INSERT INTO jobs (" JOB_COLUMNS(" ") " cases, machine_seq, idempotency_key,"
        " parent_seq, schedule_seq) VALUES (" JOB_COLUMNS(" :") " pack(:cases), :other_seq,"
        " (SELECT :idempotency_key"
        "  WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE idempotency_key = :idempotency_key)), "
        SEQ_OF("jobs", ":parent") ", " SEQ_OF("schedules", ":schedule") ")",
    [EXPORT_BASELINE] = "INSERT OR IGNORE INTO baselines (project, name, job_seq, pinned_at)"
        " SELECT coalesce(project, ''), :name, seq, :pinned_at FROM jobs WHERE id = :job",
    [EXPORT_CHANGE] = "INSERT OR IGNORE INTO changes (id, series_seq, run_id, happened_at, ratio,"
        " conditions, acknowledged_at, announced, metric, verdict, last_good_run_id, earliest_at,"
        " latest_at, hidden, alert_id) SELECT :id, series_seq, :run_id, :happened_at, :ratio,"
        " :conditions, :acknowledged_at, 1, coalesce(:metric, 'time'),"
        " coalesce(:verdict, iif(:ratio < 1, 'faster', 'slower')),"
        " coalesce(:last_good_run_id, (SELECT id FROM runs p WHERE series_seq = r.series_seq"
        "  AND usable AND job_seq <> r.job_seq AND (started_at, seq) < (r.started_at, r.seq)"
        "  ORDER BY started_at DESC, seq DESC LIMIT 1)),"
        " coalesce(:earliest_at, :happened_at), coalesce(:latest_at, :happened_at),"
        " coalesce(:hidden, 0) <> 0, :alert_id FROM runs r WHERE seq > :other_seq"
        /* The run of a hidden change may be gone. Any restored run of its series will do then. */
        " AND seq = coalesce(" SEQ_OF("runs", ":run_id") ", (SELECT max(seq) FROM runs"
        "  WHERE :hidden AND series_seq = " SEQ_OF("series", ":series_id") "))",
    [EXPORT_ALERT] = "INSERT OR IGNORE INTO alerts (id, kind, created_at, facts)"
        " VALUES (:id, :kind, :created_at, :facts)",
};
/* clang-format on */

struct records archive_read_after(struct db *db, enum export_kind kind, int64_t *seq)
{
    struct row_limit limit = {.rows = 100, .bytes = 256 * KIB};
    struct records records =
        db_select_some(db, &export_types[kind], selects[kind], PARAMS(PARAM("seq", *seq)), &limit);
    *seq = limit.last_seq;
    return records;
}

int64_t archive_last_seq(struct db *db, enum export_kind kind)
{
    const char *sql = arena_printf(db->arena, "SELECT max(seq) FROM %s", tables[kind]);
    return db_select_integer(db, sql, NULL);
}

int64_t archive_find(struct db *db, enum export_kind kind, const char *id)
{
    const char *sql = arena_printf(db->arena, "SELECT seq FROM %s WHERE id = :id", tables[kind]);
    return db_select_integer(db, sql, BIND(id));
}

int64_t archive_find_machine_named(struct db *db, const char *name)
{
    return db_select_integer(db, "SELECT seq FROM machines WHERE name = :name", BIND(name));
}

const char *archive_find_import(struct db *db, const char *digest)
{
    return db_select_text(db, "SELECT id FROM jobs WHERE import_digest = :digest",
                          PARAMS(PARAM_WITH("digest", digest, VERBATIM)));
}

const char *archive_find_import_under(struct db *db, const char *digest, const char *platform,
                                      struct origin origin)
{
#define RESULTS "substr(:digest, 1, instr(:digest, ' ') - 1)"
    const char *sql =
        "SELECT id FROM jobs INDEXED BY jobs_by_import"
        " WHERE import_digest >= " RESULTS " || ' ' AND import_digest < " RESULTS " || '!'"
        " AND (platform, project, branch, commit_id)"
        " IS (:platform, :project, :branch, :commit)";
    return db_select_text(
        db, sql, PARAMS(PARAMS_OF(BIND(digest, platform)), PARAM_FIELDS(&origin_type, &origin)));
}

const char *archive_import_digest(struct db *db, const char *job_id)
{
    return db_select_text(db, "SELECT import_digest FROM jobs WHERE id = :job_id", BIND(job_id));
}

const char *archive_find_pinned_job(struct db *db, const char *baseline, const char *job_id)
{
    const char *sql = "SELECT " ID_OF(
        "jobs",
        "job_seq") " FROM baselines WHERE name = :baseline"
                   " AND project = (SELECT coalesce(project, '') FROM jobs WHERE id = :job_id)";
    return db_select_text(db, sql, BIND(baseline, job_id));
}

struct series_spans archive_series_after(struct db *db, int64_t seq)
{
    const char *sql = "SELECT " ID_OF(
        "series",
        "r.series_seq") " AS series_id, min(started_at) AS from_ms,"
                        " max(started_at) AS to_ms, EXISTS (SELECT 1 FROM changes WHERE series_seq "
                        "= r.series_seq)"
                        " AND NOT EXISTS (SELECT 1 FROM runs WHERE series_seq = r.series_seq AND "
                        "seq <= :seq)"
                        " AS has_its_changes FROM runs r WHERE r.seq > :seq GROUP BY +r.series_seq";
    return LIST_AS(series_spans, db_select(db, &series_span_type, sql, BIND(seq)));
}

void archive_identify_runs(struct db *db, int64_t job_seq, struct runs runs)
{
    const char *sql =
        "SELECT r.id, r.platform, j.id AS job, s.id AS series_id, m.name AS machine FROM runs r"
        " JOIN jobs j ON j.seq = r.job_seq JOIN series s ON s.seq = r.series_seq"
        " JOIN machines m ON m.seq = r.machine_seq WHERE job_seq = :job_seq ORDER BY position";
    struct records rows = db_select(db, &export_types[EXPORT_RUN], sql, BIND(job_seq));
    for (size_t i = 0; i < rows.count; i++) {
        const struct exported_run *row = (const struct exported_run *)rows.items + i;
        runs.items[i].id = row->id;
        runs.items[i].job_id = row->job;
        runs.items[i].series_id = row->series_id;
        runs.items[i].machine = row->machine;
        runs.items[i].platform = row->platform;
    }
}

int64_t archive_insert(struct db *db, enum export_kind kind, const void *record, int64_t other_seq)
{
    const struct param *params = PARAMS(PARAM_WITH("other_seq", other_seq, NULLABLE),
                                        PARAM_FIELDS(&export_types[kind], record));
    int64_t seq = db_execute(db, inserts[kind], params) ? sqlite3_last_insert_rowid(db->handle) : 0;
    if (kind == EXPORT_JOB)
        jobs_index_meta(db, ((const struct exported_job *)record)->id);
    return seq;
}

void archive_drain_machine(struct db *db, int64_t seq)
{
    db_execute(db, "UPDATE machines SET drained = 1 WHERE seq = :seq", BIND(seq));
}
