#include "store/points.h"

#include "store/db.h"

#define POINTS " FROM runs INDEXED BY runs_as_points WHERE " OF_SERIES " AND usable"
#define IN_RANGE POINTS " AND started_at BETWEEN :from AND :to"
#define COLUMNS                                                                                    \
    "SELECT id AS run_id, started_at AS 'time:time', median_ns, ci_low_ns, "                       \
    "ci_high_ns, " METRIC_VALUE " AS value"

struct point {
    int64_t time;
    int64_t seq; /* 0 for none */
    double value;
};

struct thinning {
    int64_t start;
    double spans_per_ms;
    int64_t span;
    int64_t count;
    struct point last, lowest, highest;
    json_t *kept;
};

static void keep(struct thinning *thinning, struct point point)
{
    if (point.seq)
        json_array_append_new(thinning->kept,
                              json_pack("[I, I]", (json_int_t)point.time, (json_int_t)point.seq));
}

static void end_span(struct thinning *thinning)
{
    keep(thinning, thinning->lowest);
    keep(thinning, thinning->highest);
    thinning->lowest.seq = thinning->highest.seq = 0;
}

static void take_point(void *context, sqlite3_stmt *row)
{
    struct thinning *thinning = context;
    struct point point = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                          sqlite3_column_double(row, 2)};
    int64_t span = (int64_t)((double)(point.time - thinning->start) * thinning->spans_per_ms);
    if (!thinning->count++)
        keep(thinning, point);
    if (span != thinning->span)
        end_span(thinning);
    thinning->span = span;
    thinning->last = point;
    if (sqlite3_column_type(row, 2) == SQLITE_NULL)
        return;
    if (!thinning->lowest.seq || point.value < thinning->lowest.value)
        thinning->lowest = point;
    if (!thinning->highest.seq || point.value > thinning->highest.value)
        thinning->highest = point;
}

static json_t *thin(struct db *db, json_t *parameters, int64_t most, int64_t *count)
{
    int64_t first = db_integer(db, "SELECT min(started_at)" IN_RANGE, json_incref(parameters));
    int64_t last = db_integer(db, "SELECT max(started_at)" IN_RANGE, json_incref(parameters));
    int64_t spans = (most - 2) / 2;
    struct thinning thinning = {.start = first,
                                .spans_per_ms = (double)spans / (double)(last - first + 1),
                                .kept = json_array()};
    db_each(db, "SELECT started_at, seq, " METRIC_VALUE IN_RANGE " ORDER BY started_at, seq",
            json_incref(parameters), take_point, &thinning);
    end_span(&thinning);
    keep(&thinning, thinning.last);
    *count = thinning.count;
    json_object_set_new(parameters, "kept", thinning.kept);
    return db_rows(db,
                   COLUMNS " FROM (SELECT DISTINCT value ->> 0 AS kept_at, value ->> 1 AS kept_seq"
                           " FROM json_each(:kept)) CROSS JOIN runs INDEXED BY runs_as_points"
                           " WHERE " OF_SERIES " AND usable AND started_at = kept_at"
                           " AND seq = kept_seq ORDER BY started_at, seq",
                   json_incref(parameters));
}

void points_add(struct db *db, json_t *series, const struct points_request *request)
{
    json_t *parameters =
        json_pack("{s:s, s:s, s:I, s:I, s:I}", "id", json_get_text(series, "id"), "metric",
                  request->metric, "from", (json_int_t)request->from_ms, "to",
                  (json_int_t)request->to_ms, "most", (json_int_t)request->most);
    int64_t count = db_integer(db, "SELECT count(*) FROM (SELECT 1" IN_RANGE " LIMIT :most + 1)",
                               json_incref(parameters));
    bool thinned = count > request->most;
    json_object_set_new(series, "points",
                        thinned ? thin(db, parameters, request->most, &count)
                                : db_rows(db, COLUMNS IN_RANGE " ORDER BY started_at, seq",
                                          json_incref(parameters)));
    json_set_integer(series, "point_count", count);
    json_object_set_new(series, "thinned", json_boolean(thinned));
    json_decref(parameters);
}
