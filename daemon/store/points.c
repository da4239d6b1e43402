#include "store/points.h"

#include "store/blocks.h"
#include "store/db.h"

#define COLUMNS                                                                                    \
    "SELECT id AS run_id, started_at AS 'time:time', median_ns, ci_low_ns, "                       \
    "ci_high_ns, " METRIC_VALUE " AS value"

struct thinning {
    int64_t start;
    double spans_per_ms;
    int64_t span;
    int64_t count;
    struct stretch stretch;
    json_t *times; /* of the points that are kept */
    json_t *seqs;
};

static void keep(struct thinning *thinning, struct point point)
{
    if (!point.seq)
        return;
    json_array_append_new(thinning->times, json_integer(point.time));
    json_array_append_new(thinning->seqs, json_integer(point.seq));
}

static void end_span(struct thinning *thinning)
{
    keep(thinning, thinning->stretch.lowest);
    keep(thinning, thinning->stretch.highest);
    thinning->count += thinning->stretch.points;
    thinning->stretch = (struct stretch){0};
}

static void take_stretch(void *context, const struct stretch *stretch)
{
    struct thinning *thinning = context;
    int64_t span =
        (int64_t)((double)(stretch->first_at - thinning->start) * thinning->spans_per_ms);
    if (span != thinning->span)
        end_span(thinning);
    thinning->span = span;
    stretch_extend(&thinning->stretch, stretch);
}

static struct point end_point(struct db *db, const char *sql, json_t *parameters)
{
    json_t *row = db_row(db, sql, json_incref(parameters));
    struct point point = {json_get_integer(row, "started_at"), json_get_integer(row, "seq"), 0};
    json_decref(row);
    return point;
}

static bool has_more_than(struct db *db, json_t *parameters, int64_t count)
{
    json_set_integer(parameters, "count", count);
    return db_integer(db, "SELECT 1" POINTS_IN_RANGE " LIMIT 1 OFFSET :count",
                      json_incref(parameters));
}

static json_t *thin(struct db *db, json_t *parameters, int64_t most, int64_t *count)
{
#define AN_END "SELECT started_at, seq" POINTS_IN_RANGE " ORDER BY started_at"
    struct point first = end_point(db, AN_END ", seq LIMIT 1", parameters);
    struct point last = end_point(db, AN_END " DESC, seq DESC LIMIT 1", parameters);
    int64_t spans = (most - 2) / 2;
    struct thinning thinning = {.start = first.time,
                                .spans_per_ms =
                                    (double)spans / (double)(last.time - first.time + 1),
                                .times = json_array(),
                                .seqs = json_array()};
    keep(&thinning, first);
    keep(&thinning, last);
    (has_more_than(db, parameters, spans * POINTS_PER_BLOCK / 2) ? blocks_each : blocks_each_point)(
        db, parameters, take_stretch, &thinning);
    end_span(&thinning);
    *count = thinning.count;
    json_object_set_new(parameters, "times", thinning.times);
    json_object_set_new(parameters, "seqs", thinning.seqs);
    return db_rows(db,
                   COLUMNS
                   " FROM runs INDEXED BY runs_as_points WHERE " OF_SERIES " AND usable"
                   " AND started_at IN (SELECT value FROM json_each(:times))"
                   " AND +seq IN (SELECT value FROM json_each(:seqs)) ORDER BY started_at, seq",
                   json_incref(parameters));
}

void points_add(struct db *db, json_t *series, const struct points_request *request)
{
    json_t *parameters = json_pack("{s:s, s:s, s:I, s:I}", "id", json_get_text(series, "id"),
                                   "metric", request->metric, "from", (json_int_t)request->from_ms,
                                   "to", (json_int_t)request->to_ms);
    bool thinned = has_more_than(db, parameters, request->most);
    int64_t count = 0;
    json_t *points = thinned ? thin(db, parameters, request->most, &count)
                             : db_rows(db, COLUMNS POINTS_IN_RANGE " ORDER BY started_at, seq",
                                       json_incref(parameters));
    json_set_integer(series, "point_count", thinned ? count : (int64_t)json_array_size(points));
    json_object_set_new(series, "thinned", json_boolean(thinned));
    json_object_set_new(series, "points", points);
    json_decref(parameters);
}
