/* The queries for change points. */
#include "store/db.h"
#include "store/tables.h"

#define GOOD "coalesce(good_run.commit_id, good.commit_id)"
#define BAD "coalesce(bad_run.commit_id, bad.commit_id)"
#define SELECT_CHANGES                                                                             \
    "SELECT c.seq, c.id, iif(c.acknowledged_at IS NULL, 'open', 'acknowledged') AS state,"         \
    " s.id AS series_id, s.name, m.name AS machine, nullif(s.platform, '') AS platform,"           \
    " c.run_id, c.happened_at AS time, c.ratio, c.conditions, c.acknowledged_at, c.metric,"        \
    " c.verdict, c.last_good_run_id, c.earliest_at, c.latest_at, c.hidden, c.alert_id,"            \
    " nullif(s.project, '') AS project, nullif(s.branch, '') AS branch,"                           \
    " " GOOD " AS last_good_commit, " BAD " AS first_bad_commit,"                                  \
    " commit_url(good.project, " GOOD ") AS last_good_url,"                                        \
    " commit_url(bad.project, " BAD ") AS first_bad_url FROM changes c"                            \
    " CROSS JOIN series s ON s.seq = c.series_seq CROSS JOIN machines m ON m.seq = s.machine_seq"
#define WITH_JOBS                                                                                  \
    " LEFT JOIN runs good_run ON good_run.id = c.last_good_run_id"                                 \
    " LEFT JOIN runs bad_run ON bad_run.id = c.run_id"                                             \
    " LEFT JOIN jobs good ON good.seq = good_run.job_seq"                                          \
    " LEFT JOIN jobs bad ON bad.seq = bad_run.job_seq"
#define THE_SERIES "(SELECT seq FROM series WHERE id = :series_id)"
#define THE_MACHINE "(SELECT machine_seq FROM series WHERE id = :series_id)"
/* As changes_coincide(), with the change that gives the parameters. */
#define COINCIDES                                                                                  \
    "c.latest_at >= :earliest_at AND"                                                              \
    " (c.happened_at = :time OR (c.earliest_at < :latest_at AND :earliest_at < c.latest_at))"

static const struct page_filter filters[] = {
    {"state", "(c.acknowledged_at IS NULL) = (:state = 'open')", NULL},
    {"platform", "s.platform = :platform", NULL},
    {"machine", "m.name = :machine", NULL},
    {"series", "s.id = :series", NULL},
    {"q", SERIES_IS_FOUND, NULL},
    {"project", "s.project = :project", NULL},
    {"branch", "s.branch = :branch", NULL},
    {"commit", "bad_run.seq IN (" RUNS_OF_COMMIT ")", NULL},
    {"metric", ":metric = 'all' OR instr(',' || :metric || ',', ',' || c.metric || ',')", NULL},
    {0},
};

const struct page_source changes_source = {
    .type = &change_type,
    .select = SELECT_CHANGES " AND NOT c.hidden AND (:metric IS NOT NULL OR " IS_MAIN_CHANGE
                             ")" WITH_JOBS,
    .seq = "c.seq",
    .filters = filters,
    .states = change_state_names,
};

/* It has the hidden ones too, and every metric. */
static const struct page_source all_changes = {.type = &change_type,
                                               .select = SELECT_CHANGES WITH_JOBS};

static struct changes select_changes(struct db *db, const char *condition,
                                     const struct param *params)
{
    return LIST_AS(changes, page_select(db, &all_changes, condition, params));
}

struct change *changes_find(struct db *db, const char *id)
{
    return page_find(db, &all_changes, "c.id = :id", "change", id);
}

struct changes changes_in_range(struct db *db, struct point_range range, bool with_hidden)
{
    return select_changes(db,
                          "c.series_seq = " THE_SERIES " AND c.happened_at BETWEEN :from AND :to"
                          " AND c.metric = :metric AND (:with_hidden OR NOT c.hidden)"
                          " ORDER BY c.happened_at",
                          PARAMS(PARAM("series_id", range.series_id), PARAM("from", range.from_ms),
                                 PARAM("to", range.to_ms), PARAM("metric", range.metric->name),
                                 PARAM("with_hidden", with_hidden)));
}

bool changes_are_possible(struct db *db, const char *series_id, int64_t min_points)
{
    const char *sql = "SELECT EXISTS (SELECT 1 FROM runs INDEXED BY runs_as_points"
                      "  WHERE series_seq = s.seq AND usable LIMIT 1 OFFSET :min_points - 1)"
                      " OR EXISTS (SELECT 1 FROM changes WHERE series_seq = s.seq)"
                      " FROM series s WHERE id = :series_id";
    return db_select_integer(db, sql, BIND(series_id, min_points));
}

struct strings changes_metrics(struct db *db, const char *series_id)
{
    const char *sql = "SELECT DISTINCT metric FROM changes WHERE series_seq = " THE_SERIES;
    return db_select_strings(db, sql, BIND(series_id));
}

struct changes changes_between_runs(struct db *db, const char *run_a, const char *run_b)
{
    /* By the jobs' times, since each series has its own moment within a job. */
#define BOTH "FROM runs r JOIN jobs j ON j.seq = r.job_seq WHERE r.id IN (:run_a, :run_b))"
    const char *condition =
        "c.metric = 'time' AND NOT c.hidden AND c.happened_at > (SELECT min(j.finished_at) " BOTH
        " AND c.happened_at <= (SELECT max(j.finished_at) " BOTH
        " AND s.machine_seq IN (SELECT r.machine_seq " BOTH
        " AND s.seq NOT IN (SELECT r.series_seq " BOTH " ORDER BY c.happened_at LIMIT 100";
    return select_changes(db, condition, BIND(run_a, run_b));
}

void changes_save(struct db *db, const struct change *change)
{
    db_execute(db,
               change->id
                   ? "UPDATE changes SET run_id = :run_id, happened_at = :time, ratio = :ratio,"
                     " conditions = :conditions, last_good_run_id = :last_good_run_id,"
                     " earliest_at = :earliest_at, latest_at = :latest_at, hidden = 0"
                     " WHERE id = :id"
                   : "INSERT INTO changes (id, series_seq, run_id, happened_at, ratio, conditions,"
                     " metric, verdict, last_good_run_id, earliest_at, latest_at)"
                     " VALUES (:new_id, " THE_SERIES ", :run_id, :time, :ratio, :conditions,"
                     " :metric, :verdict, :last_good_run_id, :earliest_at, :latest_at)",
               PARAMS(PARAM("new_id", db_new_id(db)), PARAM_FIELDS(&change_type, change)));
}

void changes_hide(struct db *db, const char *id)
{
    db_execute(db, "UPDATE changes SET hidden = 1 WHERE id = :id", BIND(id));
}

void changes_acknowledge(struct db *db, const char *id)
{
    db_execute(
        db, "UPDATE changes SET acknowledged_at = coalesce(acknowledged_at, :now) WHERE id = :id",
        BIND(id));
    db_announce(db, id);
}

void changes_reopen(struct db *db, const char *id)
{
    db_execute(db, "UPDATE changes SET acknowledged_at = NULL WHERE id = :id", BIND(id));
    db_announce(db, id);
}

struct changes changes_unannounced(struct db *db, const char *job_id)
{
    const char *condition =
        "NOT c.announced AND NOT c.hidden"
        " AND (s.news_after IS NULL OR c.happened_at > s.news_after) AND c.series_seq IN"
        " (SELECT series_seq FROM runs WHERE job_seq IN"
        "  (SELECT seq FROM families WHERE id = :job_id))"
        " ORDER BY c.metric <> 'time', max(c.ratio, 1 / c.ratio) DESC"
        " NULLS FIRST";
    return select_changes(db, condition, BIND(job_id));
}

void changes_announce(struct db *db, const char *id, const char *alert_id)
{
    db_execute(db, "UPDATE changes SET announced = 1, alert_id = :alert_id WHERE id = :id",
               BIND(id, alert_id));
}

void changes_announce_after(struct db *db, int64_t seq)
{
    db_execute(db, "UPDATE changes SET announced = 1 WHERE seq > :seq", BIND(seq));
}

void changes_silence_past(struct db *db, int64_t run_seq)
{
    db_execute(
        db,
        "UPDATE series SET news_after = (SELECT started_at FROM runs"
        "  WHERE series_seq = series.seq AND usable ORDER BY started_at DESC LIMIT 1 OFFSET 5)"
        " WHERE NOT EXISTS (SELECT 1 FROM runs WHERE series_seq = series.seq AND seq <= :run_seq)",
        BIND(run_seq));
}

struct changes changes_in_other_metrics(struct db *db, const struct change *change)
{
    const char *condition = "c.series_seq = " THE_SERIES " AND c.metric <> :metric AND c.announced"
                            " AND " COINCIDES " ORDER BY c.metric <> 'time'";
    return select_changes(db, condition, PARAMS(PARAM_FIELDS(&change_type, change)));
}

struct changes changes_alerted_alongside(struct db *db, const struct change *change)
{
    const char *condition = "c.alert_id IS NOT NULL AND " COINCIDES " AND NOT c.hidden"
                            " AND c.verdict = :verdict AND +s.machine_seq = " THE_MACHINE;
    return select_changes(db, condition, PARAMS(PARAM_FIELDS(&change_type, change)));
}

struct strings changes_neighbour_series(struct db *db, const struct change *change)
{
    const char *sql = "SELECT id FROM series s WHERE machine_seq = " THE_MACHINE
                      " AND is_main_line(nullif(project, ''), nullif(branch, '')) AND EXISTS"
                      " (SELECT 1 FROM runs WHERE series_seq = s.seq AND usable"
                      "  AND started_at >= :time)";
    return db_select_strings(db, sql, PARAMS(PARAM_FIELDS(&change_type, change)));
}
