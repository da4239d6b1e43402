/* The queries for runs. */
#include "store/db.h"
#include "store/tables.h"

/* One condition serves all the filters that are about a run's series, so that one search of the
 * index by series meets them all. */
#define AS_ASKED(name) " AND (:" name " IS NULL OR settings ->> '" name "' = :" name ")"
#define OF_MATCHING_SERIES                                                                         \
    "r.series_seq IN (SELECT seq FROM series s WHERE (:series IS NULL OR id = :series)"            \
    " AND (:platform IS NULL OR platform = :platform)"                                             \
    " AND (:project IS NULL OR project = :project) AND (:branch IS NULL OR branch = :branch)"      \
    " AND (:machine IS NULL OR machine_seq = (SELECT seq FROM machines WHERE name = :machine))"    \
    " AND (:q IS NULL OR " SERIES_IS_FOUND ")" AS_ASKED("workload") AS_ASKED("runtime")            \
        AS_ASKED("strategy") ")"
/* The runs of one series can have different labels. */
#define RUN_IS_FOUND                                                                               \
    "(:q IS NULL OR contains((SELECT name FROM series WHERE seq = r.series_seq), :q)"              \
    " OR contains(r.label, :q))"

static const struct page_filter run_filters[] = {
    {"state", "r.state = :state", "SELECT seq FROM runs WHERE state = :state"},
    {.name = "platform"},
    {.name = "project"},
    {.name = "branch"},
    {"commit", "r.seq IN (" RUNS_OF_COMMIT ")", RUNS_OF_COMMIT},
    {.name = "machine"},
    {"job", "r.job_seq IN (SELECT seq FROM families WHERE id = :job)",
     "SELECT seq FROM runs WHERE job_seq IN (SELECT seq FROM families WHERE id = :job)"},
    {.name = "series"},
    {.name = "workload"},
    {.name = "runtime"},
    {.name = "strategy"},
    {.name = "q"},
    {0},
};

/* With the index by series, SQLite leaves a series as soon as its runs are too old for the page.
 * Runs in any state but done are so rare that their own index is better. */
static const char *choose_index(struct map given)
{
    const char *state = map_get_text(given, "state");
    bool rare = state && !string_is(state, run_state_names[RUN_DONE]);
    return rare ? "runs r INDEXED BY runs_by_state" : "runs r INDEXED BY runs_by_series";
}

const struct page_source runs_source = {
    .type = &run_type,
    /* CROSS JOIN keeps runs as the outer loop, so that a page never sorts the whole table. */
    .select = "SELECT r.seq, " RUN_DOCUMENT(
        "r.seq") " AS '*',"
                 " r.id, j.id AS job_id, s.id AS series_id,"
                 " m.name AS machine, r.platform, " RUN_BEGAN " AS started_at,"
                 " c.document AS 'conditions:shared', j.project,"
                 " iif(r.commit_id IS NULL, j.branch, nullif(s.branch, '')) AS branch,"
                 " coalesce(r.commit_id, j.commit_id) AS 'commit'"
                 " FROM runs r CROSS JOIN series s ON s.seq = r.series_seq"
                 " CROSS JOIN jobs j ON j.seq = r.job_seq"
                 " CROSS JOIN machines m ON m.seq = r.machine_seq"
                 " CROSS JOIN conditions c ON c.seq = r.conditions_seq",
    .seq = "r.seq",
    .job_seq = "r.job_seq",
    .filters = run_filters,
    .states = run_state_names,
    .joint_condition = OF_MATCHING_SERIES " AND " RUN_IS_FOUND,
    .joint_index = choose_index,
};

static int64_t find_or_add_conditions(struct db *db, struct map conditions)
{
    const char *find = "SELECT seq FROM conditions WHERE document = :conditions";
    const char *add = "INSERT INTO conditions (document) VALUES (:conditions) RETURNING seq";
    int64_t seq = db_select_integer(db, find, BIND(conditions));
    return seq ? seq : db_select_integer(db, add, BIND(conditions));
}

static int64_t find_or_add_series(struct db *db, const struct run_place *place,
                                  const struct run *run)
{
    return db_select_integer(
        db,
        "INSERT INTO series (id, machine_seq, platform, project, branch, key, name, settings)"
        " SELECT iif(:wanted IS NULL OR :wanted IN (SELECT id FROM series), :new, :wanted),"
        " :machine_seq, coalesce(:platform, ''),  coalesce(project, ''),"
        " coalesce(:own_branch, branch, ''),"
        " :key, :name, coalesce(:case, 'null') FROM jobs WHERE seq = :job_seq"
        " ON CONFLICT (machine_seq, platform, key, project, branch) DO UPDATE"
        " SET name = excluded.name, settings = excluded.settings RETURNING seq",
        PARAMS(PARAM("wanted", place->series_id), PARAM("new", db_new_id(db)),
               PARAM("own_branch", run->code ? run->code->commit.branch : NULL),
               PARAM("job_seq", place->job_seq), PARAM("machine_seq", place->machine_seq),
               PARAM("platform", place->platform), PARAM_WITH("key", place->series_key, VERBATIM),
               PARAM_FIELDS(&run_type, run)));
}

void runs_insert(struct db *db, const struct run_place *place, const struct run *run)
{
    LOCAL_TEXT(medians);
    medians_write(&medians, run);
    int64_t series_seq = find_or_add_series(db, place, run);
    int64_t conditions_seq = find_or_add_conditions(db, run->conditions);
    db_execute(
        db,
        "INSERT INTO runs (id, job_seq, position, series_seq, machine_seq, conditions_seq,"
        " platform, state, started_at, usable, median_ns, ci_low_ns, ci_high_ns, medians,"
        " summarised, label, commit_id, measured_at)"
        " VALUES (:id, :job_seq, :position, :series_seq, :machine_seq, :conditions_seq, :platform,"
        " :state, :point_time, :usable, :median, :ci_low, :ci_high, :medians, :summarised, :label,"
        " :commit_id, iif(:commit_id IS NULL, NULL, :started_at))",
        PARAMS(PARAM("id", place->id ? place->id : db_new_id(db)), PARAM("job_seq", place->job_seq),
               PARAM("position", place->position), PARAMS_OF(BIND(series_seq, conditions_seq)),
               PARAM_BYTES("medians", medians), PARAM("machine_seq", place->machine_seq),
               PARAM("platform", place->platform), PARAM("summarised", (bool)run->dropped),
               PARAM("usable", run_is_usable(run)), PARAM("median", run->time_ns.median),
               PARAM("ci_low", run->time_ns.ci_low), PARAM("ci_high", run->time_ns.ci_high),
               PARAM("point_time", run_point_time(run)),
               PARAM("commit_id", run->code ? run->code->commit.id : NULL),
               PARAM_FIELDS(&run_type, run)));
#define DOCUMENT " VALUES (last_insert_rowid(), pack(coalesce(:exported, :document)))"
    db_execute(db,
               run->dropped ? "INSERT INTO run_summaries" DOCUMENT
                            : "INSERT INTO run_documents" DOCUMENT,
               PARAMS(PARAM_WITH("exported", place->document, NULLABLE),
                      PARAM_RECORD("document", &run_type, place->document.items ? NULL : run)));
}

struct run *runs_find(struct db *db, const char *id)
{
    return page_find(db, &runs_source, "r.id = :id", "run", id);
}

struct runs runs_of_job(struct db *db, const char *job_id)
{
    const char *condition = "r.job_seq IN (SELECT seq FROM families WHERE id = :job_id)"
                            " ORDER BY r.job_seq, r.position";
    return LIST_AS(runs, page_select(db, &runs_source, condition, BIND(job_id)));
}

struct figures runs_positions(struct db *db, const char *job_id)
{
    const char *sql =
        "SELECT id AS name, position AS value FROM runs"
        " WHERE job_seq = (SELECT seq FROM jobs WHERE id = :job_id) ORDER BY position";
    return db_select_figures(db, sql, BIND(job_id));
}

void runs_delete(struct db *db, const char *id)
{
    db_execute(db, "DELETE FROM runs WHERE id = :id", BIND(id));
    db->has_freed_space = true;
    db_announce(db, id);
}

void runs_delete_with_job(struct db *db, const char *job_id)
{
    db_execute(db, "DELETE FROM jobs WHERE id = :job_id", BIND(job_id));
    db->has_freed_space = true;
    db_announce(db, job_id);
}
