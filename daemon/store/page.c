#include "store/page.h"

#include "base/numbers.h"
#include "store/db.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LOOKED_UP "300"
#define LARGEST_PAGE (16 * MIB)

const struct record_type *page_type_of(struct arena *arena, const struct record_type *item_type)
{
#define RECORD struct page
    struct field *fields = ARENA_NEW(arena, struct field, 3);
    fields[0] = (struct field)NESTED(items, FIELD_RECORDS, *item_type, 0);
    fields[1] = (struct field)FIELD(next, NULLABLE, "The cursor of the next page.");
    struct record_type *type = ARENA_NEW(arena, struct record_type, 1);
    *type = (struct record_type){.size = sizeof(RECORD), .fields = fields};
    return type;
#undef RECORD
}

static struct records select_some(struct db *db, const struct page_source_typed *source,
                                  const char *condition, const struct param *params,
                                  struct row_limit *limit)
{
    char *sql = xasprintf("%s WHERE %s", source->select, condition);
    struct records records = db_select_some(db, source->type, sql, params, limit);
    free(sql);
    for (size_t i = 0; source->complete && i < records.count; i++)
        source->complete(db, (char *)records.items + i * source->type->size);
    return records;
}

struct records page_select(struct db *db, const struct page_source_typed *source,
                           const char *condition, const struct param *params)
{
    return select_some(db, source, condition, params,
                       &(struct row_limit){.rows = INT64_MAX, .bytes = INT64_MAX});
}

void *page_find_typed(struct db *db, const struct page_source_typed *source, const char *condition,
                      const char *noun, const char *id)
{
    struct records found = page_select(db, source, condition, PARAMS(PARAM("id", id)));
    if (!found.count)
        db_refuse(db, ERROR_NOT_FOUND, "There is no %s \"%.80s\".", noun, id);
    return found.count ? found.items : NULL;
}

/* A WHERE clause in the making. */
struct search {
    struct db *db;
    struct text condition;
    struct param *params;
    size_t param_count;
    bool narrowed; /* to a few rows that are looked up */
};

static void add_param(struct search *search, const char *name, const char *text)
{
    const char **data = ARENA_NEW(search->db->arena, const char *, 1);
    *data = text;
    search->params[search->param_count++] =
        (struct param){{.name = name, .type = FIELD_TEXT, .flags = VERBATIM}, data};
}

/* Limits the search to the candidates if they are few, and says whether it did. */
static bool narrow_search(struct search *search, const char *column, const char *candidates)
{
    const char *probe = arena_printf(
        search->db->arena, "SELECT 1 FROM (%s) LIMIT 1 OFFSET " MAX_LOOKED_UP, candidates);
    if (db_select_integer(search->db, probe, search->params))
        return false;
    text_addf(&search->condition, " AND %s IN (%s)", column, candidates);
    search->narrowed = true;
    return true;
}

static void add_meta(struct search *search, const char *job_seq, struct map meta)
{
    struct arena *arena = search->db->arena;
    for (size_t i = 0; i < meta.count; i++) {
        add_param(search, arena_printf(arena, "key%zu", i), meta.items[i].name);
        add_param(search, arena_printf(arena, "value%zu", i), value_text(meta.items[i].value));
        const char *jobs = arena_printf(
            arena, "SELECT job_seq FROM job_meta WHERE key = :key%zu AND value = :value%zu", i, i);
        if (!narrow_search(search, job_seq, jobs))
            text_addf(&search->condition, " AND EXISTS (%s AND job_meta.job_seq = %s)", jobs,
                      job_seq);
    }
}

/* Says whether the joint condition is among them. */
static bool add_filters(struct search *search, const struct page_source_typed *source,
                        struct map given)
{
    bool joint = false;
    for (const struct page_filter_typed *filter = source->filters; filter->name; filter++) {
        const char *text = map_get_text(given, filter->name);
        add_param(search, filter->name, text);
        if (text && filter->condition)
            text_addf(&search->condition, " AND (%s)", filter->condition);
        if (text && filter->candidates)
            narrow_search(search, source->seq, filter->candidates);
        joint |= text && !filter->condition;
    }
    if (joint)
        text_addf(&search->condition, " AND (%s)", source->joint_condition);
    return joint;
}

struct page page_read_typed(struct db *db, const struct page_source_typed *source,
                            const struct page_request_typed *request)
{
    size_t param_count = 2 * request->meta.count;
    for (const struct page_filter_typed *filter = source->filters; filter->name; filter++)
        param_count++;
    struct search search = {.db = db,
                            .params = ARENA_NEW(db->arena, struct param, param_count + 1)};
    text_addf(&search.condition, "%s < :cursor", source->seq);
    add_meta(&search, source->job_seq, request->meta);
    bool joint = add_filters(&search, source, request->filters);

    const char *order = arena_printf(db->arena, "ORDER BY %s DESC LIMIT :limit", source->seq);
    const char *condition = arena_take_text(db->arena, &search.condition);
    if (joint && !search.narrowed)
        condition =
            arena_printf(db->arena, "%s IN (SELECT %s FROM %s WHERE %s %s)", source->seq,
                         source->seq, source->joint_index(request->filters), condition, order);
    struct row_limit limit = {.rows = request->limit,
                              .bytes = request->max_bytes ? request->max_bytes : LARGEST_PAGE};
    struct page page = {
        .items = select_some(db, source, arena_printf(db->arena, "%s %s", condition, order),
                             PARAMS(PARAM("cursor", request->cursor ? request->cursor : INT64_MAX),
                                    PARAM("limit", request->limit + 1), PARAMS_OF(search.params)),
                             &limit)};
    if (limit.more) {
        page.next_cursor = limit.last_seq;
        page.next = arena_printf(db->arena, "%" PRId64, limit.last_seq);
    }
    return page;
}

/* BRIDGE: the rest of this file. */
static json_t *shaped(const struct page_source *source, json_t *rows)
{
    FOR_EACH_ITEM (row, i, rows) {
        json_object_del(row, "seq");
        if (source->shape)
            source->shape(row);
    }
    return rows;
}

json_t *page_rows_where(struct db *db, const struct page_source *source, const char *condition,
                        json_t *parameters)
{
    char *sql = xasprintf("%s WHERE %s", source->select, condition);
    json_t *rows = db_rows(db, sql, parameters);
    free(sql);
    return shaped(source, rows);
}

json_t *page_find(struct db *db, const struct page_source *source, const char *condition,
                  const char *noun, const char *id)
{
    json_t *rows = page_rows_where(db, source, condition, db_with_id(id));
    json_t *row = json_incref(json_array_get(rows, 0));
    json_decref(rows);
    if (!row)
        db_refuse(db, ERROR_NOT_FOUND, "There is no %s \"%.80s\".", noun, id);
    return row;
}

/* Says whether it could. */
static bool narrow(struct db *db, struct text *condition, const char *column,
                   const char *candidates, json_t *parameters)
{
    char *probe = xasprintf("SELECT 1 FROM (%s) LIMIT 1 OFFSET " MAX_LOOKED_UP, candidates);
    bool few = !db_integer(db, probe, json_incref(parameters));
    if (few)
        text_addf(condition, " AND %s IN (%s)", column, candidates);
    free(probe);
    return few;
}

static bool add_meta_conditions(struct db *db, struct text *condition, json_t *parameters,
                                const char *job_seq, const json_t *meta)
{
    bool narrowed = false;
    int number = 0;
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)meta, key, value) {
        char name[32];
        snprintf(name, sizeof name, "key%d", ++number);
        json_set_text(parameters, name, key);
        snprintf(name, sizeof name, "value%d", number);
        json_object_set(parameters, name, value);
        char *jobs = xasprintf(
            "SELECT job_seq FROM job_meta WHERE key = :key%d AND value = :value%d", number, number);
        if (narrow(db, condition, job_seq, jobs, parameters))
            narrowed = true;
        else
            text_addf(condition, " AND EXISTS (%s AND job_meta.job_seq = %s)", jobs, job_seq);
        free(jobs);
    }
    return narrowed;
}

static char *dup_condition(struct db *db, const struct page_source *source,
                           const struct page_request *request, json_t *parameters)
{
    struct text condition = {0};
    text_addf(&condition, "%s < :cursor", source->seq);
    bool narrowed = add_meta_conditions(db, &condition, parameters, source->job_seq, request->meta);
    for (const struct page_filter *filter = source->filters; filter->name; filter++) {
        if (!json_object_get(request->filters, filter->name))
            continue;
        if (!strstr(text_get(&condition), filter->condition))
            text_addf(&condition, " AND (%s)", filter->condition);
        if (filter->candidates)
            narrowed |= narrow(db, &condition, source->seq, filter->candidates, parameters);
    }
    char *short_cut = source->dup_short_cut && !narrowed
                          ? source->dup_short_cut(request->filters, text_get(&condition))
                          : NULL;
    if (short_cut) {
        text_fini(&condition);
        text_addf(&condition, "%s IN (%s)", source->seq, short_cut);
    }
    free(short_cut);
    text_addf(&condition, " ORDER BY %s DESC LIMIT :limit", source->seq);
    return text_release(&condition);
}

json_t *page_read(struct db *db, const struct page_source *source,
                  const struct page_request *request)
{
    json_t *parameters = json_object();
    json_object_update(parameters, (json_t *)request->filters);
    json_set_integer(parameters, "cursor", request->cursor ? request->cursor : INT64_MAX);
    json_set_integer(parameters, "limit", request->limit + 1);
    char *condition = dup_condition(db, source, request, parameters);
    char *sql = xasprintf("%s WHERE %s", source->select, condition);
    bool more;
    json_t *rows = db_rows_within(db, sql, parameters,
                                  request->most_bytes ? request->most_bytes : LARGEST_PAGE, &more);
    free(sql);
    free(condition);

    more |= json_array_remove(rows, (size_t)request->limit) == 0;
    const json_t *last = json_array_get(rows, json_array_size(rows) - 1);
    json_t *next = more ? json_sprintf("%" PRId64, json_get_integer(last, "seq")) : json_null();
    return json_pack("{s:o, s:o}", "items", shaped(source, rows), "next", next);
}
