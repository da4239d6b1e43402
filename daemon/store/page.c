#include "store/page.h"

#include "base/numbers.h"
#include "store/db.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LOOKED_UP "300"
#define LARGEST_PAGE (16 * MIB)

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
