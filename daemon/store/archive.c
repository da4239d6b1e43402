#include "store/archive.h"

#include "base/numbers.h"
#include "store/db.h"
#include "store/jobs.h"

#define AFTER(seq) " WHERE " seq " > :seq ORDER BY " seq
#define ID_OF(table, column) "(SELECT t.id FROM " table " t WHERE t.seq = " column ")"
#define SEQ_OF(table, id) "(SELECT seq FROM " table " WHERE id = " id ")"
#define FIELDS(kind, record) PARAM_FIELDS(&export_types[kind], record)

/* clang-format off */
/* The columns of a job that a record has unchanged, each after `mark`. */
#define JOB_COLUMNS(mark)                                                                          \
    mark "id," mark "source," mark "import_digest," mark "state," mark "error," mark "name,"       \
    mark "title," mark "platform," mark "priority," mark "exclusive," mark "attempt,"              \
    mark "handed_in," mark "created_at," mark "started_at," mark "finished_at," mark "case_count," \
    mark "samples_done," mark "samples_total," mark "settings," mark "notes," mark "claims,"       \
    mark "inquiry," mark "explanation," mark "gap," mark "spec," mark "cases," mark "route,"

static const char *const selects[EXPORT_END] = {
    [EXPORT_MACHINE] = "SELECT seq, id, name, version, workers, retired, drained, platforms,"
        " offers, runtimes, description FROM machines" AFTER("seq"),
    [EXPORT_SCHEDULE] = "SELECT seq, id, name, timing, spec, created_at, next_at, turns_skipped,"
        " error FROM schedules" AFTER("seq"),
    [EXPORT_JOB] = "SELECT seq, idempotency_key," JOB_COLUMNS(" ")
        ID_OF("machines", "j.machine_seq") " AS machine,"
        ID_OF("jobs", "j.parent_seq") " AS parent,"
        ID_OF("schedules", "j.schedule_seq") " AS schedule FROM jobs j" AFTER("seq"),
    [EXPORT_RUN] = "SELECT r.seq, r.id, r.position, r.platform, r.started_at,"
        ID_OF("jobs", "r.job_seq") " AS job," ID_OF("machines", "r.machine_seq") " AS machine,"
        " s.id AS series_id, s.key AS series_key, r.document AS run,"
        " c.document AS 'conditions:shared' FROM runs r CROSS JOIN series s ON s.seq = r.series_seq"
        " CROSS JOIN conditions c ON c.seq = r.conditions_seq" AFTER("r.seq"),
    [EXPORT_BASELINE] = "SELECT seq, name, pinned_at, " ID_OF("jobs", "job_seq") " AS job"
        " FROM baselines" AFTER("seq"),
    [EXPORT_CHANGE] = "SELECT seq, id, run_id, happened_at, ratio, acknowledged_at, conditions"
        " FROM changes" AFTER("seq"),
    [EXPORT_ALERT] = "SELECT seq, id, kind, created_at, facts FROM alerts" AFTER("seq"),
};

static const char insert_job[] =
    "INSERT INTO jobs (" JOB_COLUMNS(" ") " machine_seq, idempotency_key, parent_seq, schedule_seq)"
    " VALUES (" JOB_COLUMNS(" :") " :machine_seq, (SELECT :idempotency_key"
    "  WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE idempotency_key = :idempotency_key)), "
    SEQ_OF("jobs", ":parent") ", " SEQ_OF("schedules", ":schedule") ") RETURNING seq";
/* clang-format on */

struct records archive_read_after(struct db *db, enum export_kind kind, int64_t *seq)
{
    struct row_limit limit = {.rows = 100, .bytes = 256 * KIB};
    struct records records =
        db_select_some(db, &export_types[kind], selects[kind], PARAMS(PARAM("seq", *seq)), &limit);
    *seq = limit.last_seq;
    return records;
}

struct archive_marks archive_read_marks(struct db *db)
{
    return (struct archive_marks){db_select_integer(db, "SELECT max(seq) FROM jobs", NULL),
                                  db_select_integer(db, "SELECT max(seq) FROM runs", NULL),
                                  db_select_integer(db, "SELECT max(seq) FROM alerts", NULL),
                                  db_select_integer(db, "SELECT max(seq) FROM schedules", NULL)};
}

int64_t archive_find(struct db *db, enum export_kind kind, const char *id)
{
    static const char *const queries[] = {[EXPORT_MACHINE] = "SELECT " SEQ_OF("machines", ":id"),
                                          [EXPORT_SCHEDULE] = "SELECT " SEQ_OF("schedules", ":id"),
                                          [EXPORT_JOB] = "SELECT " SEQ_OF("jobs", ":id")};
    return db_select_integer(db, queries[kind], PARAMS(PARAM("id", id)));
}

int64_t archive_find_machine_named(struct db *db, const char *name)
{
    return db_select_integer(db, "SELECT seq FROM machines WHERE name = :name",
                             PARAMS(PARAM("name", name)));
}

const char *archive_find_import(struct db *db, const char *digest)
{
    return db_select_text(db, "SELECT id FROM jobs WHERE import_digest = :digest",
                          PARAMS(PARAM_WITH("digest", digest, VERBATIM)));
}

const char *archive_find_pinned_job(struct db *db, const char *baseline)
{
    return db_select_text(db,
                          "SELECT " ID_OF("jobs", "job_seq") " FROM baselines WHERE name = :name",
                          PARAMS(PARAM("name", baseline)));
}

struct strings archive_series_after(struct db *db, int64_t run_seq)
{
    return db_select_strings(
        db, "SELECT id FROM series WHERE seq IN (SELECT series_seq FROM runs WHERE seq > :seq)",
        PARAMS(PARAM("seq", run_seq)));
}

void archive_identify_runs(struct db *db, int64_t job_seq, struct runs runs)
{
    static const char sql[] = "SELECT id, platform, " ID_OF("jobs", "r.job_seq") " AS job, " ID_OF(
        "series",
        "r.series_seq") " AS series_id,"
                        " (SELECT name FROM machines m WHERE m.seq = r.machine_seq) AS machine"
                        " FROM runs r WHERE job_seq = :seq ORDER BY position";
    struct records rows =
        db_select(db, &export_types[EXPORT_RUN], sql, PARAMS(PARAM("seq", job_seq)));
    for (size_t i = 0; i < rows.count; i++) {
        const struct exported_run *row = (const struct exported_run *)rows.items + i;
        runs.items[i].id = row->id;
        runs.items[i].job_id = row->job;
        runs.items[i].series_id = row->series_id;
        runs.items[i].machine = row->machine;
        runs.items[i].platform = row->platform;
    }
}

int64_t archive_insert_machine(struct db *db, const struct exported_machine *machine)
{
    return db_select_integer(
        db,
        "INSERT INTO machines (id, kind, name, own_name, version, workers, retired, platforms,"
        " offers, runtimes, description) VALUES (:id, 'imported', :name, :name, :version, :workers,"
        " :retired, :platforms, :offers, :runtimes, :description) RETURNING seq",
        PARAMS(FIELDS(EXPORT_MACHINE, machine)));
}

int64_t archive_insert_job(struct db *db, const struct exported_job *job, int64_t machine_seq)
{
    int64_t seq = db_select_integer(
        db, insert_job,
        PARAMS(PARAM_WITH("machine_seq", machine_seq, NULLABLE), FIELDS(EXPORT_JOB, job)));
    jobs_index_meta(db, job->id);
    return seq;
}

void archive_drain_machine(struct db *db, int64_t seq)
{
    db_execute(db, "UPDATE machines SET drained = 1 WHERE seq = :seq", PARAMS(PARAM("seq", seq)));
}

bool archive_insert_baseline(struct db *db, const struct exported_baseline *baseline)
{
    return db_execute(db,
                      "INSERT OR IGNORE INTO baselines (name, job_seq, pinned_at)"
                      " SELECT :name, seq, :pinned_at FROM jobs WHERE id = :job",
                      PARAMS(FIELDS(EXPORT_BASELINE, baseline)));
}

bool archive_insert_change(struct db *db, const struct exported_change *change, int64_t run_seq)
{
    return db_execute(db,
                      "INSERT OR IGNORE INTO changes (id, series_seq, run_id, happened_at, ratio,"
                      " conditions, acknowledged_at, announced) SELECT :id, series_seq, :run_id,"
                      " :happened_at, :ratio, :conditions, :acknowledged_at, 1 FROM runs"
                      " WHERE id = :run_id AND seq > :run_seq",
                      PARAMS(PARAM("run_seq", run_seq), FIELDS(EXPORT_CHANGE, change)));
}

bool archive_insert_alert(struct db *db, const struct exported_alert *alert)
{
    return db_execute(db,
                      "INSERT OR IGNORE INTO alerts (id, kind, created_at, facts)"
                      " VALUES (:id, :kind, :created_at, :facts)",
                      PARAMS(FIELDS(EXPORT_ALERT, alert)));
}

void archive_announce(struct db *db, const char *id)
{
    db_announce(db, id);
}
