/* The queries for series, their points and blocks, and their change points. */
#include "store/db.h"
#include "store/tables.h"

static const struct page_filter filters[] = {
    {"platform", "s.platform = :platform", NULL},
    {"project", "s.project = :project", NULL},
    {"branch", "s.branch = :branch", NULL},
    {"commit", "s.seq IN (SELECT series_seq FROM runs WHERE job_seq IN (" JOBS_OF_COMMIT "))",
     NULL},
    {"machine", "m.name = :machine", NULL},
    {"workload", "s.settings ->> 'workload' = :workload", NULL},
    {"runtime", "s.settings ->> 'runtime' = :runtime", NULL},
    {"strategy", "s.settings ->> 'strategy' = :strategy", NULL},
    {"q", "instr(lower(s.name), lower(:q))", NULL},
    {0},
};

const struct page_source series_source = {
    .type = &series_type,
    .select = "SELECT s.seq, s.id, s.name, m.name AS machine, nullif(s.platform, '') AS platform,"
              " nullif(s.project, '') AS project, nullif(s.branch, '') AS branch,"
              " s.settings AS 'case', r.started_at AS latest_at, r.median_ns AS latest_median_ns"
              " FROM series s CROSS JOIN machines m ON m.seq = s.machine_seq"
              " LEFT JOIN runs r ON r.seq = " LATEST_POINT,
    .seq = "s.seq",
    .filters = filters,
};

struct series *series_find(struct db *db, const char *id)
{
    return page_find(db, &series_source, "s.id = :id", "series", id);
}

struct run *series_latest_run(struct db *db, const char *id)
{
    const char *condition = "r.seq = (SELECT " LATEST_POINT " FROM series s WHERE s.id = :id)";
    struct runs found = LIST_AS(runs, page_select(db, &runs_source, condition, BIND(id)));
    return found.count ? found.items : NULL;
}

struct strings series_on_main_lines(struct db *db, const char *id)
{
    const char *sql =
        "SELECT t.id FROM series s JOIN series t USING (machine_seq, platform, key, project)"
        " WHERE s.id = :id AND is_main_line(t.project, t.branch) ORDER BY t.seq DESC";
    return db_select_strings(db, sql, BIND(id));
}

struct strings series_of(struct db *db, const char *job_or_run_id)
{
    const char *sql = "SELECT id FROM series WHERE seq IN ("
                      " SELECT series_seq FROM runs WHERE usable AND id = :id UNION"
                      " SELECT series_seq FROM runs WHERE usable"
                      "  AND job_seq IN (SELECT seq FROM families WHERE id = :id))";
    return db_select_strings(db, sql, PARAMS(PARAM("id", job_or_run_id)));
}

#define OF_SERIES " WHERE series_seq = (SELECT seq FROM series WHERE id = :id)"

int64_t series_count_unusable_runs(struct db *db, const char *id)
{
    return db_select_integer(db, "SELECT count(*) FROM runs" OF_SERIES " AND NOT usable", BIND(id));
}

struct figures series_latest_medians(struct db *db, const struct plan *plan)
{
    struct strings keys = {0};
    FOR_EACH (planned, plan->cases)
        LIST_ADD(db->arena, &keys, planned->series_key);
    return db_select_figures(
        db,
        "SELECT key AS name, median_ns AS value FROM (SELECT s.key, r.median_ns, row_number() OVER"
        "  (PARTITION BY s.key ORDER BY s.platform = coalesce(:platform, '') DESC,"
        "   r.started_at DESC) AS rank"
        " FROM series s CROSS JOIN runs r ON r.seq = " LATEST_POINT
        " WHERE s.key IN (SELECT value FROM json_each(:keys))) WHERE rank = 1",
        PARAMS(PARAM("keys", keys), PARAM("platform", plan->settings.platform)));
}

#define VALUE                                                                                      \
    "iif(:is_default, median_ns, coalesce(metrics ->> :path,"                                      \
    " iif(metrics ->> 'known' > :position, NULL, median_in(document, :metric))))"
#define POINTS " FROM runs INDEXED BY runs_as_points" OF_SERIES " AND usable"
#define POINTS_IN_RANGE POINTS " AND started_at BETWEEN :from AND :to"
#define IN_ORDER " ORDER BY started_at, seq"
#define RANGE(range)                                                                               \
    PARAM("id", (range).series_id), PARAM("metric", (range).metric->name),                         \
        PARAM("is_default", (range).metric == DEFAULT_METRIC), PARAM("from", (range).from_ms),     \
        PARAM("to", (range).to_ms),                                                                \
        PARAM_WITH("path", medians_path(db->arena, (range).metric), VERBATIM),                     \
        PARAM("position", medians_position((range).metric))

bool points_exceed(struct db *db, struct point_range range, int64_t count)
{
    return db_select_integer(db, "SELECT 1" POINTS_IN_RANGE " LIMIT 1 OFFSET :count",
                             PARAMS(RANGE(range), PARAM("count", count)));
}

/* The index has only the intervals of time. Other metrics' are worked out for so many points. */
enum { MAX_INTERVALS = 2000 };

#define CHARTED                                                                                    \
    "SELECT iif(:is_default, json_object('ci_low', ci_low_ns, 'ci_high', ci_high_ns),"             \
    " iif(:with_intervals, interval_in(document, :metric), '{}')) AS '*',"                         \
    " id AS run_id, started_at AS time, " VALUE " AS value, median_ns, ci_low_ns, ci_high_ns,"     \
    " (SELECT commit_id FROM jobs WHERE seq = job_seq) AS 'commit'"

static struct points select_points(struct db *db, const char *sql, struct point_range range,
                                   const struct param *more)
{
    return LIST_AS(points, db_select(db, &point_type, sql, PARAMS(RANGE(range), PARAMS_OF(more))));
}

struct points points_read(struct db *db, struct point_range range)
{
    bool with_intervals = !points_exceed(db, range, MAX_INTERVALS);
    return select_points(db, CHARTED POINTS_IN_RANGE IN_ORDER, range, BIND(with_intervals));
}

struct points points_read_chosen(struct db *db, struct point_range range, struct extremes chosen)
{
    struct integers times = {0};
    struct integers seqs = {0};
    FOR_EACH (point, chosen) {
        LIST_ADD(db->arena, &times, point->time);
        LIST_ADD(db->arena, &seqs, point->seq);
    }
    const char *sql = CHARTED POINTS " AND started_at IN (SELECT value FROM json_each(:times))"
                                     " AND +seq IN (SELECT value FROM json_each(:seqs))" IN_ORDER;
    bool with_intervals = chosen.count <= MAX_INTERVALS;
    return select_points(db, sql, range, BIND(times, seqs, with_intervals));
}

#define MEASURED                                                                                   \
    "SELECT seq, id AS run_id, started_at AS time, job_seq AS job, " VALUE " AS value" POINTS      \
    " AND value IS NOT NULL"

struct points points_latest(struct db *db, struct point_range range, int64_t count)
{
    const char *sql = "SELECT * FROM (" MEASURED " ORDER BY started_at DESC, seq DESC LIMIT :count)"
                      " ORDER BY time, seq";
    return select_points(db, sql, range, BIND(count));
}

struct points points_around(struct db *db, const char *series_id, const struct run *run,
                            const char *other_job_id, const struct metric *metric, int64_t before,
                            int64_t after)
{
#define OF_OTHER_JOBS                                                                              \
    "SELECT * FROM (" MEASURED                                                                     \
    " AND job_seq NOT IN (SELECT seq FROM jobs WHERE id IN (:own_job, :other_job))"
    const char *sql =
        OF_OTHER_JOBS " AND started_at <= :to ORDER BY started_at DESC LIMIT :before)"
                      " UNION ALL " OF_OTHER_JOBS
                      " AND started_at > :to ORDER BY started_at LIMIT :after) ORDER BY time, seq";
    struct point_range range = {series_id, metric, .to_ms = run->started_at};
    return select_points(db, sql, range,
                         PARAMS(PARAM("own_job", run->job_id), PARAM("other_job", other_job_id),
                                PARAMS_OF(BIND(before, after))));
}

struct extreme points_end(struct db *db, struct point_range range, bool last)
{
#define ENDS "SELECT seq, started_at AS time" POINTS_IN_RANGE
    const char *sql = last ? ENDS " ORDER BY started_at DESC, seq DESC" : ENDS IN_ORDER;
    struct row_limit limit = {.rows = 1, .bytes = INT64_MAX};
    struct records end = db_select_some(db, &point_type, sql, PARAMS(RANGE(range)), &limit);
    return (struct extreme){end.count ? ((struct point *)end.items)->time : 0, limit.last_seq, 0};
}

/* These rows can be millions, so they are passed on as they come. */
struct walk {
    block_visitor *visit;
    void *context;
    int64_t covered_to;
};

/* Reads a time, a seq and a value. */
static struct extreme extreme_at(sqlite3_stmt *row, int column)
{
    bool known = sqlite3_column_type(row, column + 2) != SQLITE_NULL;
    return (struct extreme){sqlite3_column_int64(row, column),
                            known ? sqlite3_column_int64(row, column + 1) : 0,
                            sqlite3_column_double(row, column + 2)};
}

static bool pass_point(void *context, sqlite3_stmt *row)
{
    const struct walk *walk = context;
    struct extreme point = extreme_at(row, 0);
    walk->visit(walk->context, &(struct block){point.time, point.time, 1, point, point});
    return true;
}

static bool pass_block(void *context, sqlite3_stmt *row)
{
    struct walk *walk = context;
    struct block block = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                          sqlite3_column_int64(row, 2), extreme_at(row, 3), extreme_at(row, 6)};
    walk->covered_to = block.last_at;
    walk->visit(walk->context, &block);
    return true;
}

void points_visit(struct db *db, struct point_range range, block_visitor *visit, void *context)
{
    db_visit(db, "SELECT started_at, seq, " VALUE POINTS_IN_RANGE IN_ORDER, PARAMS(RANGE(range)),
             pass_point, &(struct walk){visit, context, 0});
}

#define BLOCKS " FROM blocks" OF_SERIES " AND metric = :metric"
#define BLOCKS_IN_RANGE                                                                            \
    BLOCKS " AND last_at BETWEEN :from AND :to AND first_at >= :from ORDER BY last_at"

void blocks_visit(struct db *db, struct point_range range, block_visitor *visit, void *context)
{
    struct walk walk = {visit, context, range.from_ms - 1};
    int64_t first = db_select_integer(db, "SELECT first_at" BLOCKS_IN_RANGE, PARAMS(RANGE(range)));
    if (first) {
        struct point_range before = {range.series_id, range.metric, range.from_ms, first - 1};
        points_visit(db, before, visit, context);
        const char *sql = "SELECT first_at, last_at, points, low_at, low_seq, low, high_at,"
                          " high_seq, high" BLOCKS_IN_RANGE;
        db_visit(db, sql, PARAMS(RANGE(range)), pass_block, &walk);
    }
    range.from_ms = walk.covered_to + 1;
    points_visit(db, range, visit, context);
}

struct point_range blocks_uncovered(struct db *db, const char *id, const struct metric *metric)
{
    struct point_range range = {id, metric, .to_ms = INT64_MAX};
    range.from_ms = db_select_integer(db, "SELECT max(last_at) + 1" BLOCKS, PARAMS(RANGE(range)));
    return range;
}

void blocks_insert(struct db *db, struct point_range range, struct blocks blocks)
{
    FOR_EACH (block, blocks)
        db_execute(db,
                   "INSERT INTO blocks SELECT seq, :metric, :last_at, :first_at, :points, :low_at,"
                   " :low_seq, iif(:low_seq, :low, NULL), :high_at, :high_seq,"
                   " iif(:high_seq, :high, NULL) FROM series WHERE id = :id",
                   PARAMS(RANGE(range), PARAM("last_at", block->last_at),
                          PARAM("first_at", block->first_at), PARAM("points", block->points),
                          PARAM("low_at", block->lowest.time), PARAM("low_seq", block->lowest.seq),
                          PARAM("low", block->lowest.value), PARAM("high_at", block->highest.time),
                          PARAM("high_seq", block->highest.seq),
                          PARAM("high", block->highest.value)));
}

static const struct page_filter change_filters[] = {
    {"state", "state = :state", NULL},
    {"platform", "s.platform = :platform", NULL},
    {"machine", "m.name = :machine", NULL},
    {"series", "s.id = :series", NULL},
    {"q", "instr(lower(s.name), lower(:q))", NULL},
    {0},
};

const struct page_source changes_source = {
    .type = &change_type,
    .select = "SELECT c.seq, c.id, iif(c.acknowledged_at IS NULL, 'open', 'acknowledged') AS state,"
              " s.id AS series_id, s.name, m.name AS machine, nullif(s.platform, '') AS platform,"
              " c.run_id, c.happened_at AS time, c.ratio, c.conditions, c.acknowledged_at"
              " FROM changes c CROSS JOIN series s ON s.seq = c.series_seq"
              " CROSS JOIN machines m ON m.seq = s.machine_seq",
    .seq = "c.seq",
    .filters = change_filters,
    .states = change_state_names,
};

struct change *changes_find(struct db *db, const char *id)
{
    return page_find(db, &changes_source, "c.id = :id", "change", id);
}

#define THE_SERIES "(SELECT seq FROM series WHERE id = :series_id)"

struct changes changes_of_series(struct db *db, const char *series_id, int64_t since)
{
    const char *condition =
        "c.series_seq = " THE_SERIES " AND c.happened_at >= :since ORDER BY c.happened_at";
    return LIST_AS(changes, page_select(db, &changes_source, condition, BIND(series_id, since)));
}

struct changes changes_between_runs(struct db *db, const char *run_a, const char *run_b)
{
    /* By the jobs' times, since each series has its own moment within a job. */
#define BOTH "FROM runs r JOIN jobs j ON j.seq = r.job_seq WHERE r.id IN (:run_a, :run_b))"
    const char *condition =
        "c.happened_at > (SELECT min(j.finished_at) " BOTH
        " AND c.happened_at <= (SELECT max(j.finished_at) " BOTH
        " AND s.machine_seq IN (SELECT r.machine_seq " BOTH
        " AND s.seq NOT IN (SELECT r.series_seq " BOTH " ORDER BY c.happened_at LIMIT 100";
    return LIST_AS(changes, page_select(db, &changes_source, condition, BIND(run_a, run_b)));
}

void changes_save(struct db *db, const char *series_id, const struct change *change)
{
    db_execute(db,
               change->id
                   ? "UPDATE changes SET run_id = :run_id, happened_at = :time, ratio = :ratio,"
                     " conditions = :conditions WHERE id = :id"
                   : "INSERT INTO changes (id, series_seq, run_id, happened_at, ratio, conditions)"
                     " VALUES (:new_id, " THE_SERIES ", :run_id, :time, :ratio, :conditions)",
               PARAMS(PARAM("new_id", db_new_id(db)), PARAM("series_id", series_id),
                      PARAM_FIELDS(&change_type, change)));
}

void changes_delete(struct db *db, const char *id)
{
    db_execute(db, "DELETE FROM changes WHERE id = :id", BIND(id));
}

void changes_acknowledge(struct db *db, const char *id)
{
    db_execute(
        db, "UPDATE changes SET acknowledged_at = coalesce(acknowledged_at, :now) WHERE id = :id",
        BIND(id));
    db_announce(db, id);
}
