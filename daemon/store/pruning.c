#include "store/pruning.h"

#include "store/db.h"
#include "store/tables.h"

/* Deleting one job in so many has the file rewritten, which then costs less than the deleting. */
enum { SHARE_WORTH_COMPACTING = 5, FEWEST_WORTH_COMPACTING = 50 };

struct strings pruning_find_old_runs(struct db *db, int64_t before_ms, int64_t limit)
{
    const char *sql =
        "SELECT id FROM runs INDEXED BY runs_with_samples WHERE NOT summarised"
        " AND started_at < :before_ms AND coalesce(measured_at, started_at) < :before_ms"
        " AND job_seq NOT IN (SELECT job_seq FROM baselines UNION ALL"
        "  SELECT j.seq FROM baselines b CROSS JOIN jobs j ON j.parent_seq = b.job_seq)"
        " ORDER BY started_at LIMIT :limit";
    return db_select_strings(db, sql, BIND(before_ms, limit));
}

void pruning_save_summary(struct db *db, const struct run *run)
{
    const char *mark = "UPDATE runs SET summarised = 1 WHERE id = :id RETURNING seq";
    int64_t seq = db_select_integer(db, mark, PARAMS(PARAM("id", run->id)));
    db_execute(db,
               "INSERT INTO run_summaries SELECT run_seq, iif(:dropped IS NULL, packed,"
               " pack(json_set(json_remove(unpack(packed), '$.timeline'),"
               "  '$.samples_ns', json('[]'), '$.sample_figures',"
               "  json('{}'), '$.warnings', json(:warnings), '$.samples_dropped', json(:dropped))))"
               " FROM run_documents WHERE run_seq = :seq",
               PARAMS(PARAM("seq", seq), PARAM("warnings", run->warnings),
                      PARAM_RECORD("dropped", &dropped_samples_type, run->dropped)));
    db_execute(db, "DELETE FROM run_documents WHERE run_seq = :seq", BIND(seq));
    db->has_freed_space = true;
}

#define RECORD struct listed_job
RECORD_TYPE(listed_job_type, "ListedJob", "A job in brief.") = {
    FIELD(id, 0),
    FIELD(title, 0),
    FIELD(finished_at, NULLABLE | AS_TIME),
    FIELD(runs, 0),
    FIELD(parent, IN_DOCUMENT | NULLABLE),
    FIELD(is_baseline, IN_DOCUMENT),
    {0},
};

struct page pruning_read_jobs(struct db *db, const struct page_request *request)
{
#define FAMILY "(SELECT j.seq UNION ALL SELECT seq FROM jobs WHERE parent_seq = j.seq)"
    struct page_source source = jobs_source;
    source.type = &listed_job_type;
    source.select =
        "SELECT j.seq, j.id, j.title, iif(j.state IN ('queued', 'running'), NULL,"
        "  coalesce(j.finished_at, j.created_at)) AS finished_at,"
        " (SELECT id FROM jobs WHERE seq = j.parent_seq) AS parent,"
        " (SELECT count(*) FROM runs WHERE job_seq IN " FAMILY ") AS runs,"
        " EXISTS (SELECT 1 FROM baselines WHERE job_seq IN " FAMILY ") AS is_baseline FROM jobs j";
    return page_read(db, &source, request);
}

struct series_spans pruning_delete_jobs(struct db *db, struct strings ids)
{
#define CHOSEN "(SELECT value FROM json_each(:ids))"
    const char *sql =
        "WITH roots AS (SELECT seq FROM jobs WHERE id IN " CHOSEN ")"
        " SELECT (SELECT id FROM series WHERE seq = series_seq) AS series_id,"
        " min(started_at) AS from_ms, max(started_at) AS to_ms FROM runs WHERE +usable AND job_seq"
        " IN (SELECT seq FROM roots UNION ALL SELECT seq FROM jobs WHERE parent_seq IN roots)"
        " GROUP BY +series_seq";
    struct series_spans spans =
        LIST_AS(series_spans, db_select(db, &series_span_type, sql, BIND(ids)));
    int64_t count = db_execute(db, "DELETE FROM jobs WHERE id IN " CHOSEN, BIND(ids));
    db->has_freed_space = true;
    if (count >= FEWEST_WORTH_COMPACTING &&
        count * SHARE_WORTH_COMPACTING >=
            db_select_integer(db, "SELECT count(*) FROM jobs", NULL)) {
        /* A full-text index only notes what was deleted, until it is merged. */
        db_script(db, "INSERT INTO job_titles (job_titles) VALUES ('optimize');"
                      "INSERT INTO job_letters (job_letters) VALUES ('optimize')");
        db->is_sparse = true;
    }
    FOR_EACH (id, ids)
        db_announce(db, *id);
    return spans;
}
