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
#undef RECORD
}

struct records page_select(struct db *db, const struct page_source *source, const char *condition,
                           const struct param *params)
{
    LOCAL_ARENA(scratch);
    const char *sql = arena_printf(&scratch, "%s WHERE %s", source->select, condition);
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

/* A WHERE clause in the making. */
struct search {
    struct db *db;
    struct text condition;
    DEFINE_LIST(params, struct param) params; /* always ends with an empty one */
    bool narrowed;                            /* to a few rows that are looked up */
};

static void add_param(struct search *search, const char *name, const char *text)
{
    const char **data = ARENA_NEW(search->db->arena, const char *, 1);
    *data = text;
    search->params.items[search->params.count - 1] =
        (struct param){{.name = name, .type = FIELD_TEXT, .flags = VERBATIM}, data};
    LIST_ADD(search->db->arena, &search->params, {.data = NULL});
}

/* Limits the search to the candidates if they are few, and says whether it did. */
static bool narrow_search(struct search *search, const char *column, const char *candidates)
{
    const char *probe = arena_printf(
        search->db->arena, "SELECT 1 FROM (%s) LIMIT 1 OFFSET " MAX_LOOKED_UP, candidates);
    if (db_select_integer(search->db, probe, search->params.items))
        return false;
    text_addf(&search->condition, " AND %s IN (%s)", column, candidates);
    search->narrowed = true;
    return true;
}

struct page page_read(struct db *db, const struct page_source *source,
                      const struct page_request *request)
{
    struct arena *arena = db->arena;
    struct search search = {.db = db};
    LIST_ADD(arena, &search.params, {.data = NULL});
    text_addf(&search.condition, "%s < :cursor", source->seq);
    for (size_t i = 0; i < request->meta.count; i++) {
        const struct map_entry *entry = &request->meta.items[i];
        add_param(&search, arena_printf(arena, "key%zu", i), entry->name);
        add_param(&search, arena_printf(arena, "value%zu", i), value_text(entry->value));
        const char *jobs = arena_printf(
            arena, "SELECT job_seq FROM job_meta WHERE key = :key%zu AND value = :value%zu", i, i);
        if (!narrow_search(&search, source->job_seq, jobs))
            text_addf(&search.condition, " AND EXISTS (%s AND job_meta.job_seq = %s)", jobs,
                      source->job_seq);
    }
    bool joint = false;
    for (const struct page_filter *filter = source->filters; filter->name; filter++) {
        const char *text = map_get_text(request->filters, filter->name);
        add_param(&search, filter->name, text);
        if (text && filter->condition)
            text_addf(&search.condition, " AND (%s)", filter->condition);
        if (text && filter->candidates)
            narrow_search(&search, source->seq, filter->candidates);
        joint |= text && !filter->condition;
    }
    if (joint)
        text_addf(&search.condition, " AND (%s)", source->joint_condition);

    const char *order = arena_printf(arena, "ORDER BY %s DESC LIMIT :limit", source->seq);
    const char *condition = arena_take_text(arena, &search.condition);
    if (joint && !search.narrowed)
        condition =
            arena_printf(arena, "%s IN (SELECT %s FROM %s WHERE %s %s)", source->seq, source->seq,
                         source->joint_index(request->filters), condition, order);
    const char *sql = arena_printf(arena, "%s WHERE %s %s", source->select, condition, order);
    const struct param *params =
        PARAMS(PARAM("cursor", request->cursor ? request->cursor : INT64_MAX),
               PARAM("limit", request->limit + 1), PARAMS_OF(search.params.items));
    struct row_limit limit = {.rows = request->limit,
                              .bytes = request->max_bytes ? request->max_bytes : LARGEST_PAGE};
    struct page page = {.items = db_select_some(db, source->type, sql, params, &limit)};
    if (limit.more) {
        page.next_cursor = limit.last_seq;
        page.next = arena_printf(arena, "%" PRId64, limit.last_seq);
    }
    return page;
}
