/* Reads the lists that store.h describes. */
#include "base/numbers.h"
#include "store/db.h"

#include <inttypes.h>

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
}

struct records page_select(struct db *db, const struct page_source *source, const char *condition,
                           const struct param *params)
{
    const char *sql = arena_printf(db->arena, "%s WHERE %s", source->select, condition);
    return db_select(db, source->type, sql, params);
}

void *page_find(struct db *db, const struct page_source *source, const char *condition,
                const char *noun, const char *id)
{
    struct records found = page_select(db, source, condition, BIND(id));
    if (!found.count)
        db_refuse(db, ERROR_NOT_FOUND, "There is no %s \"%.80s\".", noun, id);
    return found.count ? found.items : NULL;
}

/* Limits the search to the candidates if they are few, and says whether it did. */
static bool narrow(struct db *db, struct text *where, const char *column, const char *candidates,
                   const struct param *params)
{
    const char *probe =
        arena_printf(db->arena, "SELECT 1 FROM (%s) LIMIT 1 OFFSET " MAX_LOOKED_UP, candidates);
    bool few = !db_select_integer(db, probe, params);
    if (few)
        text_addf(where, " AND %s IN (%s)", column, candidates);
    return few;
}

struct page page_read(struct db *db, const struct page_source *source,
                      const struct page_request *request)
{
    struct arena *arena = db->arena;
    struct map texts = {0};
    const struct param *params =
        PARAMS(PARAM("cursor", request->cursor ? request->cursor : INT64_MAX),
               PARAM("limit", request->limit + 1), PARAM_TEXTS(texts));
    struct text where = {0};
    bool narrowed = false;
    text_addf(&where, "%s < :cursor", source->seq);
    for (size_t i = 0; i < request->meta.count; i++) {
        const struct map_entry *entry = &request->meta.items[i];
        map_set(arena, &texts, arena_printf(arena, "key%zu", i), value_of_text(entry->name));
        map_set(arena, &texts, arena_printf(arena, "value%zu", i), entry->value);
        const char *jobs = arena_printf(
            arena, "SELECT job_seq FROM job_meta WHERE key = :key%zu AND value = :value%zu", i, i);
        if (narrow(db, &where, source->job_seq, jobs, params))
            narrowed = true;
        else
            text_addf(&where, " AND EXISTS (%s AND job_meta.job_seq = %s)", jobs, source->job_seq);
    }
    bool joint = false;
    for (const struct page_filter *filter = source->filters; filter->name; filter++) {
        const char *text = map_get_text(request->filters, filter->name);
        if (text && string_is(filter->name, "q"))
            text = string_trim(arena_strdup(arena, text));
        map_set(arena, &texts, filter->name, (struct value){VALUE_TEXT, .text = text});
        if (text && filter->condition)
            text_addf(&where, " AND (%s)", filter->condition);
        if (text && filter->candidates)
            narrowed |= narrow(db, &where, source->seq, filter->candidates, params);
        joint |= text && !filter->condition;
    }
    if (joint)
        text_addf(&where, " AND (%s)", source->joint_condition);

    const char *order = arena_printf(arena, "ORDER BY %s DESC LIMIT :limit", source->seq);
    const char *condition = arena_take_text(arena, &where);
    if (joint && !narrowed)
        condition =
            arena_printf(arena, "%s IN (SELECT %s FROM %s WHERE %s %s)", source->seq, source->seq,
                         source->joint_index(request->filters), condition, order);
    const char *sql = arena_printf(arena, "%s WHERE %s %s", source->select, condition, order);
    struct row_limit limit = {.rows = request->limit,
                              .bytes = request->max_bytes ? request->max_bytes : LARGEST_PAGE};
    struct page page = {.items = db_select_some(db, source->type, sql, params, &limit)};
    if (limit.more) {
        page.next_cursor = limit.last_seq;
        page.next = arena_printf(arena, "%" PRId64, limit.last_seq);
    }
    return page;
}
