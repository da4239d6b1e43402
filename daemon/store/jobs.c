/* The queries for jobs. */
#include "store/db.h"
#include "store/tables.h"

#define PHRASE(text) "'\"' || replace(" text ", '\"', '\"\"') || '\"'"
/* The index of titles finds three letters or more. That of letters finds one or two. */
#define SPACED_Q                                                                                   \
    "iif(length(:q) = 1, '|' || :q || '|', substr(:q, 1, 1) || '|' || substr(:q, 2, 1))"
#define BY_TITLE "SELECT rowid FROM job_titles(" PHRASE(":q") ")"
#define BY_LETTERS "SELECT rowid FROM job_letters(" PHRASE(SPACED_Q) ") WHERE length(:q) < 3"
#define BY_LABEL                                                                                   \
    "SELECT job_seq FROM runs WHERE label IN " FOUND_LABELS " UNION ALL SELECT c.parent_seq"       \
    " FROM runs r CROSS JOIN jobs c ON c.seq = r.job_seq WHERE r.label IN " FOUND_LABELS           \
    " AND c.parent_seq IS NOT NULL"
/* The first test spares a search that finds no label from looking at any run. */
#define HAS_FOUND_LABEL                                                                            \
    "EXISTS " FOUND_LABELS " AND EXISTS (SELECT 1 FROM runs WHERE +label IN " FOUND_LABELS         \
    " AND job_seq IN (SELECT j.seq UNION ALL SELECT seq FROM jobs WHERE parent_seq = j.seq))"

static const struct page_filter filters[] = {
    {"state", "j.state = :state", NULL},
    {"platform", "j.platform = :platform", NULL},
    {"project", "j.project = :project", NULL},
    {"branch", "j.branch = :branch", NULL},
    {"commit",
     COMMIT_MATCHES " OR j.seq IN (SELECT job_seq FROM runs WHERE " OWN_COMMIT_MATCHES ")",
     JOBS_OF_COMMIT},
    {"machine", "j.machine_seq = (SELECT seq FROM machines WHERE name = :machine)", NULL},
    {"parent",
     "j.parent_seq IS iif(:parent = 'none', NULL,"
     " coalesce((SELECT seq FROM jobs WHERE id = :parent), 0))",
     "SELECT seq FROM families WHERE id = :parent"
     " UNION ALL SELECT seq FROM jobs WHERE :parent = 'none'"},
    {"schedule", "j.schedule_seq = (SELECT seq FROM schedules WHERE id = :schedule)", NULL},
    {"q", "contains(j.title, :q) OR " HAS_FOUND_LABEL,
     BY_TITLE " UNION ALL " BY_LETTERS " UNION ALL " BY_LABEL
              " UNION ALL SELECT seq FROM jobs WHERE :q = ''"},
    {0},
};

#define SHARED_WITH_PARTS                                                                          \
    "j.id, j.state, j.error, " JOB_MACHINE_NAME " AS machine,"                                     \
    " " JOB_PARTLY_DONE " AS partly_done,"                                                         \
    " iif(j.state IN ('queued', 'running'), 'queued', 'finished') AS 'progress.phase',"            \
    " j.samples_done AS 'progress.samples_done', j.samples_total AS 'progress.samples_total'"

const struct page_source jobs_source = {
    .type = &job_type,
    .select = "SELECT j.seq, " SHARED_WITH_PARTS ", j.name, j.title, j.platform, j.source,"
              " commit_url(j.project, j.commit_id) AS commit_url,"
              " (SELECT id FROM jobs WHERE seq = j.parent_seq) AS parent,"
              " (SELECT json_group_array(id) FROM jobs WHERE parent_seq = j.seq) AS children,"
              " (SELECT nullif(json_group_array(coalesce((SELECT name FROM machines"
              "  WHERE seq = c.machine_seq), c.route ->> 'node', '')), '[]')"
              "  FROM jobs c WHERE c.parent_seq = j.seq)"
              " AS machines,"
              " (SELECT id FROM schedules WHERE seq = j.schedule_seq) AS schedule_id,"
              " j.created_at, j.started_at, j.finished_at, j.attempt, j.case_count, j.spec,"
              " j.settings, j.notes, j.claims, j.inquiry, j.explanation, j.gap, "
              "j.bisection" JOBS_AND_MACHINES,
    .seq = "j.seq",
    .job_seq = "j.seq",
    .filters = filters,
    .states = job_state_names,
};

struct job *jobs_find(struct db *db, const char *id)
{
    return page_find(db, &jobs_source, "j.id = :id", "job", id);
}

struct job *jobs_find_by_key(struct db *db, const char *key)
{
    return db_select_one(db, &job_type, "SELECT id, spec FROM jobs WHERE idempotency_key = :key",
                         BIND(key));
}

struct map jobs_meta(struct db *db, const char *id)
{
    const struct job *job =
        db_select_one(db, &job_type, "SELECT settings FROM jobs WHERE id = :id", BIND(id));
    return job ? job->settings.meta : (struct map){0};
}

struct job_parts jobs_parts(struct db *db, const char *parent_id)
{
    const char *sql =
        "SELECT " SHARED_WITH_PARTS ", iif(j.handed_in, j.claims, '[]') AS claims" JOBS_AND_MACHINES
        " WHERE j.parent_seq = (SELECT seq FROM jobs WHERE id = :parent_id) ORDER BY j.seq";
    return LIST_AS(job_parts, db_select(db, &job_part_type, sql, BIND(parent_id)));
}

struct jobs jobs_next_in_queue(struct db *db, int64_t limit, int64_t *count)
{
#define WAITING " FROM jobs WHERE state = 'queued' AND parent_seq IS NULL"
    *count = db_select_integer(db, "SELECT count(*)" WAITING, NULL);
    const char *condition = "j.seq IN (SELECT seq" WAITING " ORDER BY priority DESC, seq"
                            " LIMIT :limit) ORDER BY j.priority DESC, j.seq";
    return LIST_AS(jobs, page_select(db, &jobs_source, condition, BIND(limit)));
}

void jobs_insert(struct db *db, const struct job *job, struct planned_cases cases,
                 const struct route *route, const char *idempotency_key)
{
    db_execute(
        db,
        "INSERT INTO jobs (id, idempotency_key, state, name, title, platform, priority,"
        " exclusive, created_at, finished_at, case_count, samples_total, settings, notes, claims,"
        " spec, cases, inquiry, explanation, gap, bisection, route, machine_seq, parent_seq, "
        "schedule_seq)"
        " VALUES (:id, :key, :state, :name, :title, :platform, :priority, :exclusive, :created_at,"
        " :finished_at, :case_count, :samples_total, :settings, :notes, :claims, :spec,"
        " pack(:cases), :inquiry, :explanation, :gap, :bisection, :route,"
        " (SELECT seq FROM machines WHERE id = :route ->> 'machine'),"
        " (SELECT seq FROM jobs WHERE id = :parent),"
        " (SELECT seq FROM schedules WHERE id = :schedule_id))",
        PARAMS(PARAM("key", idempotency_key), PARAM_RECORD("route", &route_type, route),
               PARAM_RECORDS("cases", &planned_case_type, cases), PARAM_FIELDS(&job_type, job),
               PARAM_FIELDS(&job_settings_type, &job->settings),
               PARAM_FIELDS(&progress_type, &job->progress)));
    jobs_index_meta(db, job->id);
    db_announce(db, job->id);
}

void jobs_index_meta(struct db *db, const char *id)
{
    const char *sql = "INSERT INTO job_meta SELECT j.seq, m.key, m.value FROM jobs j,"
                      " json_each(j.settings, '$.meta') m WHERE j.id = :id AND m.type = 'text'";
    db_execute(db, sql, BIND(id));
}

struct plan jobs_read_plan(struct db *db, const char *id)
{
    struct plan *plan = db_select_one(
        db, &plan_type,
        "SELECT unpack(cases) AS cases, claims, inquiry, bisection FROM jobs WHERE id = :id",
        BIND(id));
    return plan ? *plan : (struct plan){0};
}

void jobs_save_findings(struct db *db, const char *id, const struct findings *findings)
{
    const char *sql = "UPDATE jobs SET claims = :claims, explanation = :explanation, gap = :gap,"
                      " bisection = :bisection WHERE id = :id";
    db_execute(db, sql, PARAMS(PARAM("id", id), PARAM_FIELDS(&findings_type, findings)));
}
