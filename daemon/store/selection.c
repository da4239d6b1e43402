/* The queries for baselines, and for the runs that a side of a comparison stands for. */
#include "store/db.h"
#include "store/tables.h"

#define SELECTOR(selector)                                                                         \
    PARAM("name", (selector).name), PARAM("project", (selector).project),                          \
        PARAM("without", (selector).without_job)
#define OF_PROJECT " = coalesce(:project, '')"

static const char *in_project(struct db *db, const char *project)
{
    return project && *project ? arena_printf(db->arena, " in the project \"%.80s\"", project) : "";
}

static const struct page_filter baseline_filters[] = {
    {"q", "contains(b.name, :q)", NULL}, {"project", "b.project = :project", NULL}, {0}};

const struct page_source baselines_source = {
    .type = &baseline_type,
    .select = "SELECT b.seq, b.name, nullif(b.project, '') AS project, j.id AS job_id, j.title,"
              " b.pinned_at FROM baselines b CROSS JOIN jobs j ON j.seq = b.job_seq",
    .seq = "b.seq",
    .filters = baseline_filters,
};

void baselines_pin(struct db *db, const char *name, const char *job_id)
{
    const char *sql =
        "REPLACE INTO baselines (project, name, job_seq, pinned_at)"
        " SELECT coalesce(project, ''), :name, seq, :now FROM jobs WHERE id = :job_id";
    db_execute(db, sql, BIND(name, job_id));
}

static struct baseline *baseline_of(struct db *db, const char *project, const char *name)
{
    struct records found = page_select(
        db, &baselines_source, "b.name = :name AND b.project" OF_PROJECT, BIND(name, project));
    return found.count ? found.items : NULL;
}

struct baseline *baselines_find(struct db *db, const char *project, const char *name)
{
    struct baseline *baseline = baseline_of(db, project, name);
    const char *sql = "SELECT project FROM baselines WHERE name = :name AND project <> '' LIMIT 1";
    const char *elsewhere = baseline || project ? NULL : db_select_text(db, sql, BIND(name));
    if (elsewhere)
        db_refuse(db, ERROR_NOT_FOUND,
                  "There is no baseline \"%.80s\" without a project; try project=%.100s.", name,
                  elsewhere);
    if (!baseline)
        db_refuse(db, ERROR_NOT_FOUND, "There is no baseline \"%.80s\"%s.", name,
                  in_project(db, project));
    return baseline;
}

void baselines_delete(struct db *db, const char *project, const char *name)
{
    if (baselines_find(db, project, name))
        db_execute(db, "DELETE FROM baselines WHERE name = :name AND project" OF_PROJECT,
                   BIND(name, project));
}

const char *baselines_holding(struct db *db, const char *job_or_run_id)
{
    const char *sql =
        "SELECT name FROM baselines WHERE job_seq IN (SELECT seq FROM families WHERE id = :id"
        " UNION SELECT job_seq FROM runs WHERE id = :id UNION SELECT j.parent_seq"
        "  FROM runs r JOIN jobs j ON j.seq = r.job_seq WHERE r.id = :id) LIMIT 1";
    return db_select_text(db, sql, PARAMS(PARAM("id", job_or_run_id)));
}

const char *const selection_kind_names[] = {"run",      "job",    "machine", "platform",
                                            "baseline", "branch", "commit",  NULL};

static struct runs select_runs(struct db *db, const char *condition, struct selector selector)
{
    return LIST_AS(runs, page_select(db, &runs_source, condition, PARAMS(SELECTOR(selector))));
}

#define OF_OTHER_JOBS " AND job_seq NOT IN (SELECT seq FROM families WHERE id = :without)"
#define NEWEST " ORDER BY started_at DESC, seq DESC LIMIT 1"

/* With max(), SQLite takes the other columns from the row that has it. */
static struct runs latest_runs(struct db *db, const char *of_series, struct selector selector)
{
    const char *condition = arena_printf(
        db->arena,
        "r.seq IN (SELECT seq FROM (SELECT l.seq, max(l.started_at) FROM series s JOIN runs l"
        " ON l.seq = (SELECT seq FROM runs WHERE series_seq = s.seq AND usable" OF_OTHER_JOBS NEWEST
        ")"
        " WHERE %s AND is_main_line(s.project, s.branch) AND s.project = coalesce(:project, "
        "s.project)"
        " GROUP BY s.machine_seq, s.key, s.project)) ORDER BY s.name, s.project, m.name",
        of_series);
    struct runs runs = select_runs(db, condition, selector);
    if (runs.count || !selector.project_is_guess)
        return runs;
    selector.project = NULL;
    return select_runs(db, condition, selector);
}

/* A run that failed counts too, so that a case which is broken on the branch is known to be. */
#define LATEST_ON_BRANCH                                                                           \
    "SELECT s.seq AS series_seq, (SELECT job_seq FROM ("                                           \
    "  SELECT * FROM (SELECT job_seq, started_at, seq FROM runs"                                   \
    "   WHERE series_seq = s.seq AND usable" OF_OTHER_JOBS NEWEST ")"                              \
    "  UNION ALL SELECT job_seq, started_at, seq FROM runs WHERE series_seq = s.seq"               \
    "   AND NOT usable AND state NOT IN ('done', 'cancelled')" OF_OTHER_JOBS ")" NEWEST            \
    ") AS job_seq FROM series s WHERE s.branch = :name AND s.project" OF_PROJECT
/* Among a job's rows, the search by its own index is the quick one. */
#define IN_LATEST(latest, own_commit)                                                              \
    "r.seq IN (WITH latest AS MATERIALIZED (" latest ") SELECT seq FROM runs"                      \
    " WHERE job_seq IN (SELECT job_seq FROM latest)"                                               \
    " AND (+series_seq, +job_seq) IN (SELECT series_seq, job_seq FROM latest))"                    \
    " AND (r.commit_id IS NULL OR " own_commit ")"                                                 \
    " ORDER BY r.job_seq, r.position"

#define NEWEST_ON_BRANCH                                                                           \
    IN_LATEST(LATEST_ON_BRANCH, "r.started_at = (SELECT max(started_at) FROM runs"                 \
                                " WHERE job_seq = r.job_seq AND +series_seq = r.series_seq)")

static struct runs runs_of_branch(struct db *db, struct selector selector)
{
    struct runs runs = select_runs(db, NEWEST_ON_BRANCH, selector);
    /* Jobs that name no branch are a main line too. */
    struct selector unnamed = selector;
    unnamed.name = "";
    if (!runs.count && projects_is_main_line(store_projects(db), selector.project, selector.name))
        runs = select_runs(db, NEWEST_ON_BRANCH, unnamed);
    if (!runs.count)
        db_refuse(db, ERROR_NOT_FOUND, "The branch \"%.80s\" has no %sresults%s.", selector.name,
                  selector.without_job ? "other " : "",
                  selector.project ? in_project(db, selector.project)
                                   : " without a project; project= names one");
    return runs;
}

#define JOBS_OF_PROJECT " FROM jobs WHERE coalesce(project, '')" OF_PROJECT
#define RUNS_OF_PROJECT                                                                            \
    " FROM runs WHERE (SELECT project FROM series WHERE seq = series_seq)" OF_PROJECT
#define STARTS_WITH_NAME " AND commit_id BETWEEN :name AND :name || char(1114111)"
#define LATEST_OF_COMMIT                                                                           \
    "SELECT series_seq, job_seq, max(" RUN_BEGAN                                                   \
    ") FROM runs r JOIN series s ON s.seq = series_seq"                                            \
    " WHERE r.seq IN (SELECT seq FROM runs WHERE +commit_id IS NULL"                               \
    "  AND job_seq IN (SELECT seq" JOBS_OF_PROJECT " AND commit_id = :name)"                       \
    "  UNION ALL SELECT seq" RUNS_OF_PROJECT " AND commit_id = :name)"                             \
    " AND (usable OR state NOT IN ('done', 'cancelled'))" OF_OTHER_JOBS                            \
    " GROUP BY s.machine_seq, s.platform, s.key"

static struct runs runs_of_commit(struct db *db, struct selector selector)
{
    const char *sql =
        "SELECT commit_id" JOBS_OF_PROJECT STARTS_WITH_NAME
        " UNION SELECT commit_id" RUNS_OF_PROJECT STARTS_WITH_NAME " ORDER BY 1 LIMIT 2";
    struct strings commits = db_select_strings(db, sql, PARAMS(SELECTOR(selector)));
    if (!commits.count) {
        db_refuse(db, ERROR_NOT_FOUND, "No job has the commit \"%.80s\"%s.", selector.name,
                  selector.project ? in_project(db, selector.project)
                                   : " without a project; project= names one");
        return (struct runs){0};
    }
    if (commits.count > 1 && !string_is(commits.items[0], selector.name))
        db_refuse(db, ERROR_INVALID,
                  "Both %.100s and %.100s start with \"%.80s\"; give more of the commit.",
                  commits.items[0], commits.items[1], selector.name);
    selector.name = commits.items[0];
    return select_runs(db, IN_LATEST(LATEST_OF_COMMIT, "r.commit_id = :name"), selector);
}

static struct runs runs_of_baseline(struct db *db, struct selector selector)
{
    /* A team may have pinned its baseline before it named its project. */
    if (selector.project_is_guess && !baseline_of(db, selector.project, selector.name) &&
        baseline_of(db, NULL, selector.name))
        selector.project = NULL;
    const struct baseline *baseline = baselines_find(db, selector.project, selector.name);
    return runs_of_job(db, baseline ? baseline->job_id : NULL);
}

#define TAGGED_MACHINES "SELECT m.seq FROM machines m, json_each(m.platforms) WHERE value = :name"

/* Until a job names the tag, it stands for the runs without one on the machines that have it. */
static struct runs runs_of_platform(struct db *db, struct selector selector)
{
    const char *name = selector.name;
    if (db_select_integer(db, "SELECT 1 FROM jobs WHERE platform = :name", BIND(name)))
        return latest_runs(db, "s.platform = :name", selector);
    if (!db_select_integer(db, TAGGED_MACHINES, BIND(name)))
        db_refuse(db, ERROR_NOT_FOUND, "No job or machine has the platform \"%.80s\".", name);
    return latest_runs(
        db, "coalesce(s.platform, '') = '' AND s.machine_seq IN (" TAGGED_MACHINES ")", selector);
}

struct runs selection_runs(struct db *db, struct selector selector)
{
    const char *name = selector.name;
    switch (selector.kind) {
    case SELECT_RUN: {
        struct run *run = runs_find(db, name);
        return (struct runs){.items = run, .count = run ? 1 : 0};
    }
    case SELECT_MACHINE: {
        const struct machine *machine = machines_find(db, name);
        selector.name = machine ? machine->id : NULL;
        return latest_runs(db, "s.machine_seq = (SELECT seq FROM machines WHERE id = :name)",
                           selector);
    }
    case SELECT_PLATFORM:
        return runs_of_platform(db, selector);
    case SELECT_BASELINE:
        return runs_of_baseline(db, selector);
    case SELECT_BRANCH:
        return runs_of_branch(db, selector);
    case SELECT_COMMIT:
        return runs_of_commit(db, selector);
    default:
        return runs_of_job(db, jobs_find(db, name) ? name : NULL);
    }
}
