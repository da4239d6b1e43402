#include "store/moves.h"

#include "store/db.h"

#define FAMILY "(SELECT seq FROM families WHERE id = :job_id)"
#define EACH(list) "(SELECT value FROM json_each(" list "))"
#define THE_SERIES "(SELECT seq FROM series WHERE id = :id)"
#define OF_THESE_SERIES "series_seq IN (SELECT seq FROM series WHERE id IN " EACH(":series_ids") ")"

bool moves_job_has_ended(struct db *db, const char *job_id)
{
    const char *sql =
        "SELECT 1 FROM jobs WHERE seq IN " FAMILY " AND +state IN ('queued', 'running')";
    return !db_select_integer(db, sql, BIND(job_id));
}

bool moves_job_ran_code(struct db *db, const char *job_id)
{
    const char *sql = "SELECT 1 FROM runs WHERE job_seq IN " FAMILY " AND +commit_id IS NOT NULL";
    return db_select_integer(db, sql, BIND(job_id));
}

const char *moves_find_baseline_clash(struct db *db, const char *job_id, const char *project)
{
    const char *sql =
        "SELECT b.name FROM baselines b JOIN baselines other USING (name) WHERE"
        " b.job_seq IN " FAMILY " AND other.project = :project AND other.seq <> b.seq";
    return db_select_text(db, sql, BIND(job_id, project));
}

int64_t moves_set_origin(struct db *db, const char *job_id, struct origin origin,
                         const char *outdated_note)
{
    const struct param *params =
        PARAMS(PARAMS_OF(BIND(job_id, outdated_note)), PARAM_FIELDS(&origin_type, &origin));
    /* The inner patch leaves out the nulls, which would delete their settings. */
    db_execute(db,
               "UPDATE jobs SET settings = json_patch(settings, json_patch('{}',"
               "  json_object('project', :project, 'branch', :branch, 'commit', :commit))),"
               " notes = (SELECT json_group_array(value) FROM json_each(notes)"
               "  WHERE value IS NOT :outdated_note) WHERE seq IN " FAMILY,
               params);
    db_execute(
        db, "UPDATE baselines SET project = coalesce(:project, project) WHERE job_seq IN " FAMILY,
        params);
    return db_select_integer(db, "SELECT count(*) FROM runs WHERE job_seq IN " FAMILY, params);
}

struct strings moves_series_of_jobs(struct db *db, struct strings job_ids)
{
    const char *sql = "WITH roots AS (SELECT seq FROM jobs WHERE id IN " EACH(
        ":job_ids") ")"
                    " SELECT id FROM series WHERE seq IN (SELECT series_seq FROM runs WHERE "
                    "job_seq IN"
                    "  (SELECT seq FROM roots UNION SELECT seq FROM jobs WHERE parent_seq IN "
                    "roots))"
                    " ORDER BY seq DESC";
    return db_select_strings(db, sql, BIND(job_ids));
}

#define RECORD struct series_part
PRIVATE_RECORD_TYPE(part_type, NULL, NULL) = {
    FIELD(series_id, 0),    FIELD(series_seq, 0), FIELD(from_ms, 0), FIELD(to_ms, 0),
    FIELD(is_main_line, 0), FIELD(project, 0),    FIELD(branch, 0),  {0},
};

#define ORIGIN_AS_IN_SERIES "(coalesce(j.project, ''), coalesce(j.branch, ''))"

static void find_or_add_series(struct db *db, const char *id, struct series_part *part)
{
    const struct param *params =
        PARAMS(PARAM("id", id), PARAM("new_id", db_new_id(db)), PARAM_FIELDS(&part_type, part));
    part->is_new = db_execute(
        db,
        "INSERT OR IGNORE INTO series (id, machine_seq, platform, project, branch, key, name,"
        " settings) SELECT :new_id, machine_seq, platform, :project, :branch, key, name, settings"
        " FROM series WHERE id = :id",
        params);
    const struct series_part *found =
        db_select_one(db, &part_type,
                      "SELECT t.id AS series_id, t.seq AS series_seq"
                      " FROM series s JOIN series t USING (machine_seq, platform, key)"
                      " WHERE s.id = :id AND t.project = :project AND t.branch = :branch",
                      params);
    part->series_id = found ? found->series_id : NULL;
    part->series_seq = found ? found->series_seq : 0;
}

/* A step from one branch to another goes to the one that is a main line. If it is real, the main
 * line has it a run later, and it keeps its id and its acknowledgement there. */
static void move_changes(struct db *db, const char *id, int64_t largest_seq)
{
    db_execute(db,
               "UPDATE changes SET series_seq = coalesce("
               " (SELECT s.seq FROM runs r JOIN series s ON s.seq = r.series_seq"
               "  WHERE r.id IN (changes.run_id, changes.last_good_run_id)"
               "  ORDER BY is_main_line(s.project, s.branch) DESC, r.started_at DESC, r.seq DESC),"
               " (SELECT series_seq FROM runs WHERE series_seq = changes.series_seq), :largest_seq)"
               " WHERE series_seq = " THE_SERIES,
               BIND(id, largest_seq));
}

struct series_parts moves_split_series(struct db *db, const char *id)
{
    const char *sql = "SELECT coalesce(j.project, '') AS project, coalesce(j.branch, '') AS branch,"
                      " min(r.started_at) AS from_ms, max(r.started_at) AS to_ms,"
                      " is_main_line(j.project, j.branch) AS is_main_line"
                      " FROM series s CROSS JOIN runs r ON r.series_seq = s.seq"
                      " CROSS JOIN jobs j ON j.seq = r.job_seq"
                      " WHERE s.id = :id AND (s.project, s.branch) <> " ORIGIN_AS_IN_SERIES
                      " GROUP BY 1, 2 ORDER BY 5 DESC, count(*) DESC";
    struct series_parts parts = LIST_AS(series_parts, db_select(db, &part_type, sql, BIND(id)));
    if (!parts.count)
        return parts;
    FOR_EACH (part, parts) {
        find_or_add_series(db, id, part);
        db_execute(db,
                   "DELETE FROM blocks WHERE series_seq IN (:series_seq, " THE_SERIES ")"
                   " AND last_at >= :from_ms",
                   PARAMS(PARAM("id", id), PARAM_FIELDS(&part_type, part)));
    }
    db_execute(db,
               "UPDATE runs SET series_seq = (SELECT t.seq FROM series s CROSS JOIN jobs j"
               "  CROSS JOIN series t ON (t.machine_seq, t.platform, t.key) = (s.machine_seq, "
               "s.platform, s.key)"
               "  WHERE j.seq = runs.job_seq AND s.seq = runs.series_seq"
               "  AND (t.project, t.branch) = " ORIGIN_AS_IN_SERIES ")"
               " WHERE series_seq = " THE_SERIES,
               BIND(id));
    move_changes(db, id, parts.items[0].series_seq);
    return parts;
}

void moves_delete_empty_series(struct db *db, const char *id, int64_t heir_seq)
{
    const char *sql = "DELETE FROM series WHERE id = :id AND NOT EXISTS"
                      " (SELECT 1 FROM runs WHERE series_seq = series.seq) RETURNING seq";
    int64_t seq = db_select_integer(db, sql, BIND(id));
    if (seq && heir_seq > seq)
        db_execute(db, "UPDATE series SET id = :id WHERE seq = :heir_seq", BIND(id, heir_seq));
}

struct strings moves_visible_changes(struct db *db, struct strings series_ids)
{
    return db_select_strings(db, "SELECT id FROM changes WHERE NOT hidden AND " OF_THESE_SERIES,
                             BIND(series_ids));
}

struct strings moves_settle_changes(struct db *db, struct strings series_ids,
                                    struct strings visible)
{
#define LOST "hidden AND id IN " EACH(":visible")
    struct strings lost =
        db_select_strings(db, "SELECT id FROM changes WHERE " LOST, BIND(visible));
    db_execute(db, "DELETE FROM changes WHERE acknowledged_at IS NULL AND " LOST, BIND(visible));
    /* An export puts a change point in the series of its run. */
    db_execute(db,
               "DELETE FROM changes WHERE hidden AND " OF_THESE_SERIES
               " AND series_seq <> (SELECT r.series_seq FROM runs r WHERE r.id = changes.run_id)",
               BIND(series_ids));
    db_execute(db, "UPDATE changes SET announced = 1 WHERE " OF_THESE_SERIES, BIND(series_ids));
    return lost;
}

int64_t moves_delete_alerts(struct db *db, struct strings change_ids)
{
    const char *sql = "DELETE FROM alerts WHERE (SELECT min(c.value ->> 'id' IN " EACH(
        ":change_ids") ") FROM json_each(facts, '$.changes') c)";
    return db_execute(db, sql, BIND(change_ids));
}

void moves_begin_trial(struct db *db)
{
    db_script(db, "SAVEPOINT trial");
}

void moves_undo_trial(struct db *db)
{
    db_script(db, "ROLLBACK TO trial");
}
