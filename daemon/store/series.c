/* The queries for series, and for their points and blocks. */
#include "store/db.h"
#include "store/tables.h"

#include <math.h>

static const struct page_filter filters[] = {
    {"platform", "s.platform = :platform", NULL},
    {"project", "s.project = :project", NULL},
    {"branch", "s.branch = :branch", NULL},
    {"commit", "s.seq IN (SELECT series_seq FROM runs WHERE seq IN (" RUNS_OF_COMMIT "))", NULL},
    {"machine", "m.name = :machine", NULL},
    {"workload", "s.settings ->> 'workload' = :workload", NULL},
    {"runtime", "s.settings ->> 'runtime' = :runtime", NULL},
    {"strategy", "s.settings ->> 'strategy' = :strategy", NULL},
    {"q", SERIES_IS_FOUND, NULL},
    {0},
};

#define MAIN_ESTIMATE "interval_in(" RUN_DOCUMENT("r.seq") ", NULL)"

const struct page_source series_source = {
    .type = &series_type,
    .select = "SELECT s.seq, s.id, s.name, m.name AS machine, nullif(s.platform, '') AS platform,"
              " nullif(s.project, '') AS project, nullif(s.branch, '') AS branch,"
              " s.settings AS 'case', r.started_at AS latest_at, r.median_ns AS latest_median_ns,"
              " iif(r.seq AND r.median_ns IS NULL, " MAIN_ESTIMATE ", NULL) AS latest"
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

struct series_spans series_of(struct db *db, const char *job_or_run_id)
{
    const char *sql = "SELECT (SELECT id FROM series WHERE seq = series_seq) AS series_id,"
                      " min(started_at) AS from_ms, max(started_at) AS to_ms FROM ("
                      " SELECT series_seq, started_at FROM runs WHERE usable AND id = :id UNION ALL"
                      " SELECT series_seq, started_at FROM runs WHERE usable"
                      "  AND job_seq IN (SELECT seq FROM families WHERE id = :id))"
                      " GROUP BY series_seq";
    return LIST_AS(series_spans,
                   db_select(db, &series_span_type, sql, PARAMS(PARAM("id", job_or_run_id))));
}

#define OF_SERIES " WHERE series_seq = (SELECT seq FROM series WHERE id = :id)"

int64_t series_count_unusable_runs(struct db *db, const char *id)
{
    return db_select_integer(db, "SELECT count(*) FROM runs" OF_SERIES " AND NOT usable", BIND(id));
}

struct branches series_branches(struct db *db)
{
    return LIST_AS(
        branches,
        db_select(db, &branch_type,
                  "SELECT nullif(project, '') AS project, nullif(branch, '') AS name FROM series"
                  " WHERE project != '' OR branch != '' GROUP BY series.project, series.branch",
                  NULL));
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

#define DOCUMENT RUN_DOCUMENT("runs.seq")
#define VALUE                                                                                      \
    "iif(:is_default, median_ns, nullif(coalesce(median_among(medians, :position, :figure),"       \
    " median_in(" DOCUMENT ", :metric)), 'none'))"
#define POINTS " FROM runs INDEXED BY runs_as_points" OF_SERIES " AND usable"
/* The points of such a series are commits, of which one job may have measured several. */
#define OF_COMMITS "(SELECT settings ->> 'revision' IS NOT NULL FROM series WHERE id = :id)"
#define POINTS_IN_RANGE POINTS " AND started_at BETWEEN :from AND :to"
#define IN_ORDER " ORDER BY started_at, seq"
#define RANGE(range)                                                                               \
    PARAM("id", (range).series_id), PARAM("metric", (range).metric->name),                         \
        PARAM("is_default", (range).metric == DEFAULT_METRIC), PARAM("from", (range).from_ms),     \
        PARAM("to", (range).to_ms), PARAM("figure", (range).metric->figure),                       \
        PARAM("position", medians_position((range).metric))

bool points_exceed(struct db *db, struct point_range range, int64_t count)
{
    return db_select_integer(db, "SELECT 1" POINTS_IN_RANGE " LIMIT 1 OFFSET :count",
                             PARAMS(RANGE(range), PARAM("count", count)));
}

/* The index has only the intervals of time. Other metrics' are worked out for so many points. */
enum { MAX_INTERVALS = 2000 };

#define CHARTED                                                                                    \
    "SELECT iif(:with_intervals AND NOT :is_default, interval_in(" DOCUMENT                        \
    ", :metric), NULL) AS '*',"                                                                    \
    " iif(:is_default, ci_low_ns, NULL) AS ci_low, iif(:is_default, ci_high_ns, NULL) AS ci_high," \
    " id AS run_id, started_at AS time, " VALUE " AS value, median_ns, ci_low_ns, ci_high_ns,"     \
    " iif(" OF_COMMITS ", (SELECT commit_id FROM runs own WHERE own.seq = runs.seq),"              \
    " (SELECT commit_id FROM jobs WHERE seq = job_seq)) AS 'commit'"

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

/* Reads points until it has those of so many jobs. */
struct job_walk {
    struct arena *arena;
    size_t max_jobs;
    bool backwards;
    struct points points;
    bool more;
};

static bool take_point(void *context, sqlite3_stmt *row)
{
    struct job_walk *walk = context;
    const char *job = (const char *)sqlite3_column_text(row, 2);
    struct point *last = walk->points.count ? &walk->points.items[walk->points.count - 1] : NULL;
    bool same_job = last && string_is(last->job, job);
    walk->more = !same_job && walk->points.count == walk->max_jobs;
    if (walk->more || (same_job && !walk->backwards))
        return !walk->more;
    bool has_value = sqlite3_column_type(row, 3) != SQLITE_NULL;
    struct point *point = same_job ? last : LIST_ADD(walk->arena, &walk->points, {0});
    *point = (struct point){
        .run_id = arena_strdup(walk->arena, (const char *)sqlite3_column_text(row, 0)),
        .time = sqlite3_column_int64(row, 1),
        .job = arena_strdup(walk->arena, job),
        .value = has_value ? sqlite3_column_double(row, 3) : NAN};
    return true;
}

struct point_window points_window(struct db *db, const char *series_id, const struct metric *metric,
                                  int64_t time_ms, size_t jobs)
{
#define OF_JOBS                                                                                    \
    "SELECT id, started_at, iif(" OF_COMMITS                                                       \
    ", job_seq || ' ' || started_at, job_seq), " VALUE POINTS
    struct point_range range = {series_id, metric, .to_ms = time_ms};
    struct job_walk earlier = {db->arena, jobs, .backwards = true};
    struct job_walk later = {db->arena, jobs, .backwards = false};
    db_visit(db, OF_JOBS " AND started_at <= :to ORDER BY started_at DESC, seq DESC",
             PARAMS(RANGE(range)), take_point, &earlier);
    db_visit(db, OF_JOBS " AND started_at > :to" IN_ORDER, PARAMS(RANGE(range)), take_point,
             &later);
    struct points points = {
        .items = ARENA_NEW(db->arena, struct point, earlier.points.count + later.points.count)};
    for (size_t i = earlier.points.count; i-- > 0;)
        points.items[points.count++] = earlier.points.items[i];
    FOR_EACH (point, later.points)
        points.items[points.count++] = *point;
    range.from_ms = earlier.more ? points.items[0].time : INT64_MIN;
    range.to_ms = later.more ? points.items[points.count - 1].time : INT64_MAX;
    return (struct point_window){points, earlier.more, later.more, range};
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
    struct point_range range = {series_id, metric, .to_ms = run_point_time(run)};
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
