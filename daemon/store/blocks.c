#include "store/blocks.h"

#include "stats/metric.h"
#include "store/db.h"

#define BLOCKS " FROM blocks WHERE " OF_SERIES " AND metric = :metric"

void stretch_extend(struct stretch *whole, const struct stretch *part)
{
    if (!whole->points)
        whole->first_at = part->first_at;
    whole->last_at = part->last_at;
    whole->points += part->points;
    if (part->lowest.seq && (!whole->lowest.seq || part->lowest.value < whole->lowest.value))
        whole->lowest = part->lowest;
    if (part->highest.seq && (!whole->highest.seq || part->highest.value > whole->highest.value))
        whole->highest = part->highest;
}

struct walk {
    stretch_visitor *visit;
    void *context;
    int64_t covered_to;
};

static struct point point_at(sqlite3_stmt *row, int column)
{
    bool known = sqlite3_column_type(row, column + 2) != SQLITE_NULL;
    return (struct point){sqlite3_column_int64(row, column),
                          known ? sqlite3_column_int64(row, column + 1) : 0,
                          sqlite3_column_double(row, column + 2)};
}

static void take_point(void *context, sqlite3_stmt *row)
{
    const struct walk *walk = context;
    struct point point = point_at(row, 0);
    walk->visit(walk->context, &(struct stretch){point.time, point.time, 1, point, point});
}

static void take_block(void *context, sqlite3_stmt *row)
{
    struct walk *walk = context;
    struct stretch block = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                            sqlite3_column_int64(row, 2), point_at(row, 3), point_at(row, 6)};
    walk->covered_to = block.last_at;
    walk->visit(walk->context, &block);
}

static json_t *with_bound(const json_t *parameters, const char *name, int64_t time)
{
    json_t *copy = json_copy((json_t *)parameters);
    json_set_integer(copy, name, time);
    return copy;
}

static void walk_points(struct db *db, json_t *parameters, struct walk *walk)
{
    db_each(db, "SELECT started_at, seq, " METRIC_VALUE POINTS_IN_RANGE " ORDER BY started_at, seq",
            parameters, take_point, walk);
}

void blocks_each_point(struct db *db, const json_t *parameters, stretch_visitor *visit,
                       void *context)
{
    walk_points(db, json_incref((json_t *)parameters), &(struct walk){visit, context, 0});
}

void blocks_each(struct db *db, const json_t *parameters, stretch_visitor *visit, void *context)
{
#define WHOLLY_WITHIN                                                                              \
    BLOCKS " AND last_at BETWEEN :from AND :to AND first_at >= :from ORDER BY last_at"
    struct walk walk = {visit, context, json_get_integer(parameters, "from") - 1};
    int64_t first = db_integer(db, "SELECT first_at" WHOLLY_WITHIN " LIMIT 1",
                               json_incref((json_t *)parameters));
    if (first) {
        walk_points(db, with_bound(parameters, "to", first - 1), &walk);
        db_each(db,
                "SELECT first_at, last_at, points, low_at, low_seq, low, high_at, high_seq,"
                " high" WHOLLY_WITHIN,
                json_incref((json_t *)parameters), take_block, &walk);
    }
    walk_points(db, with_bound(parameters, "from", walk.covered_to + 1), &walk);
}

struct builder {
    const json_t *parameters;
    struct stretch block;
    json_t *rows;
};

static void set_point(json_t *row, const char *const names[3], struct point point)
{
    if (!point.seq)
        return;
    json_set_integer(row, names[0], point.time);
    json_set_integer(row, names[1], point.seq);
    json_object_set_new(row, names[2], json_real(point.value));
}

/* Points of one moment stay in one block, so that times alone say what a block covers. */
static void build(void *context, const struct stretch *point)
{
    struct builder *builder = context;
    const struct stretch *block = &builder->block;
    if (block->points >= POINTS_PER_BLOCK && point->first_at > block->last_at) {
        json_t *row = with_bound(builder->parameters, "first_at", block->first_at);
        json_set_integer(row, "last_at", block->last_at);
        json_set_integer(row, "points", block->points);
        set_point(row, (const char *[]){"low_at", "low_seq", "low"}, block->lowest);
        set_point(row, (const char *[]){"high_at", "high_seq", "high"}, block->highest);
        json_array_append_new(builder->rows, row);
        builder->block = (struct stretch){0};
    }
    stretch_extend(&builder->block, point);
}

static void extend_metric(struct db *db, const json_t *parameters)
{
    struct builder builder = {.parameters = parameters, .rows = json_array()};
    blocks_each_point(db, parameters, build, &builder);
    FOR_EACH_ITEM (row, i, builder.rows)
        db_run(db,
               "INSERT INTO blocks SELECT seq, :metric, :last_at, :first_at, :points, :low_at,"
               " :low_seq, :low, :high_at, :high_seq, :high FROM series WHERE id = :id",
               json_incref(row));
    json_decref(builder.rows);
}

void blocks_extend(struct db *db, const char *series_id)
{
    json_t *parameters = json_pack("{s:s, s:s, s:I}", "id", series_id, "metric", "time", "to",
                                   (json_int_t)INT64_MAX);
    json_set_integer(parameters, "from",
                     db_integer(db, "SELECT max(last_at) + 1" BLOCKS, json_incref(parameters)));
    bool due = db_integer(db, "SELECT count(*)" POINTS_IN_RANGE, json_incref(parameters)) >
               POINTS_PER_BLOCK;
    json_t *metrics = due ? json_words(METRIC_NAMES) : NULL;
    FOR_EACH_ITEM (metric, i, metrics) {
        json_object_set(parameters, "metric", metric);
        extend_metric(db, parameters);
    }
    json_decref(metrics);
    json_decref(parameters);
}
