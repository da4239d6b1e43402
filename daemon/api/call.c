#include "api/call.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/suggest.h"
#include "base/timestamp.h"
#include "base/units.h"
#include "model/metric.h"
#include "spec/document.h"

#include <string.h>

#define LONGEST_WAIT (30 * DAY)

enum { DEFAULT_PAGE = 50, LARGEST_PAGE = 1000 };

void call_fini(struct call *call)
{
    if (call->snapshot)
        store_end(call->snapshot, &call->error);
    http_reply_fini(&call->reply);
    text_fini(&call->sent);
    arena_fini(call->arena);
    arena_fini(call->lasting_arena);
}

const char *call_parameter(const struct call *call, const char *name)
{
    return map_get_text(call->request->parameters, name);
}

const char *call_header(const struct call *call, const char *name)
{
    return http_header(call->request, name, NULL);
}

struct map call_parameters(const struct call *call)
{
    return call->request->parameters;
}

struct map call_meta(const struct call *call)
{
    struct map meta = {0};
    FOR_EACH (entry, call->request->parameters)
        if (string_starts_with(entry->name, META_PREFIX))
            LIST_ADD(call->arena, &meta, {entry->name + strlen(META_PREFIX), entry->value});
    return meta;
}

static int check_among(struct call *call, const char *field, const char *word, const char *what,
                       struct strings known)
{
    return strings_has(known, word)
               ? 0
               : suggest_error(&call->error, ERROR_MALFORMED, field, word, what, known);
}

int call_check_word(struct call *call, const char *field, const char *word, const char *what,
                    const char *words)
{
    return check_among(call, field, word, what, strings_from_words(call->arena, words));
}

const struct metric *call_read_metric(struct call *call)
{
    const char *name = call_parameter(call, "metric");
    if (!name)
        return DEFAULT_METRIC;
    for (const struct metric *metric = metrics; metric->name; metric++)
        if (string_is(metric->name, name) ||
            strings_has(strings_from_words(call->arena, metric->aliases), name))
            return metric;
    check_among(call, "metric", name, "a metric", metric_names(call->arena));
    return NULL;
}

int call_read_time(struct call *call, const char *name, int64_t *unix_ms)
{
    const char *text = call_parameter(call, name);
    struct timestamp time = {.unix_ms = *unix_ms};
    const char *problem = text ? timestamp_parse(text, &time) : NULL;
    *unix_ms = time.unix_ms;
    return problem ? error_at(&call->error, ERROR_MALFORMED, name, "%s: \"%.80s\" %s.", name, text,
                              problem)
                   : 0;
}

int call_read_dry_run(struct call *call, bool *dry)
{
    const char *text = call_parameter(call, "dry_run");
    *dry = text && !string_is(text, "0") && !string_is(text, "false");
    return *dry ? call_check_word(call, "dry_run", text, "a value of dry_run",
                                  "1 0 true false report")
                : 0;
}

int call_read_wait(struct call *call, int64_t fallback_ns)
{
    const char *text = call_parameter(call, "wait");
    int64_t wait = fallback_ns;
    const char *problem = text ? units_parse_duration(text, &wait) : NULL;
    if (problem || wait > LONGEST_WAIT)
        return error_at(&call->error, ERROR_MALFORMED, "wait", "wait: \"%.80s\" %s. Try wait=60.",
                        text, problem ? problem : "is longer than 30 days");
    call->deadline_ns = clock_steady_ns() + wait;
    return 0;
}

int call_read_map(struct call *call, const char *members, struct map *body)
{
    const struct http_request *request = call->request;
    if (document_parse(call->arena, request->body, request->body_length, body, &call->error))
        return -1;
    FOR_EACH (member, *body)
        if (members &&
            call_check_word(call, member->name, member->name, "a member of this request", members))
            return -1;
    return 0;
}

int call_read_record(struct call *call, const struct record_type *type, void *record,
                     const char **flaw)
{
    json_t *json =
        document_parse_json(call->request->body, call->request->body_length, &call->error);
    int result = json ? 0 : -1;
    *flaw = record_from_json(call->arena, type, record, json);
    json_decref(json);
    return result;
}

void call_created(struct call *call, const char *collection, const char *id)
{
    http_reply_set_header(&call->reply, "Location", "%s" API_PREFIX "/%s/%s", call->service->prefix,
                          collection, id);
    call->reply.status = 201;
}

void call_begin_download(struct call *call, const char *name)
{
    http_reply_set_header(&call->reply, "Content-Disposition", "attachment; filename=\"%s.%s\"",
                          name, format_name(call->format));
    call_begin_reply(call);
    call->streams = call->downloads = true;
}

struct text *call_begin_reply(struct call *call)
{
    if (!call->reply.status)
        call->reply.status = 200;
    call->reply.content_type = format_content_type(call->format);
    return &call->reply.body;
}

int call_reply(struct call *call, const struct record_type *type, const void *record,
               text_form *as_text)
{
    struct text *body = call_begin_reply(call);
    if (call->format == FORMAT_JSON) {
        text_add_record(body, type, record, IN_REPLY);
        text_add(body, "\n");
    } else if (as_text) {
        as_text(body, record);
    } else {
        call_reply_json(call, record_to_json(type, record, IN_REPLY));
    }
    return 0;
}

int call_reply_json(struct call *call, json_t *document)
{
    struct text *body = call_begin_reply(call);
    text_add_json(body, document, call->format == FORMAT_JSON ? JSON_COMPACT : JSON_INDENT(2));
    text_add(body, "\n");
    json_decref(document);
    return 0;
}

int call_read_position(struct call *call, struct page_request *position, int64_t max_limit)
{
    const char *limit = call_parameter(call, "limit");
    const char *cursor = call_parameter(call, "cursor");
    if (limit && (units_parse_integer(limit, &position->limit) || position->limit < 1 ||
                  position->limit > max_limit))
        return error_at(&call->error, ERROR_MALFORMED, "limit",
                        "limit must be a whole number from 1 to %d; follow \"next\" for more.",
                        LARGEST_PAGE);
    if (cursor && (units_parse_integer(cursor, &position->cursor) || position->cursor < 1))
        return error_at(&call->error, ERROR_MALFORMED, "cursor",
                        "cursor must be the \"next\" of an earlier page.");
    return 0;
}

/* A misspelt filter or state would otherwise look like a full or an empty list. */
static int check_filters(struct call *call, const struct page_source *source)
{
    struct strings known = strings_from_words(call->arena, "format limit cursor");
    for (const struct page_filter *filter = source->filters; filter->name; filter++)
        LIST_ADD(call->arena, &known, filter->name);
    if (source->job_seq)
        LIST_ADD(call->arena, &known, META_PREFIX "KEY");
    FOR_EACH (given, call->request->parameters)
        if (!(source->job_seq && string_starts_with(given->name, META_PREFIX)) &&
            check_among(call, given->name, given->name, "a parameter of this list", known))
            return -1;
    const char *state = call_parameter(call, "state");
    return state ? check_among(call, "state", state, "a state",
                               choice_names(call->arena, source->states))
                 : 0;
}

struct strings choice_names(struct arena *arena, const char *const *choices)
{
    struct strings names = {0};
    for (; *choices; choices++)
        if (**choices)
            LIST_ADD(arena, &names, *choices);
    return names;
}

int call_read_page_at(struct call *call, const struct page_source *source,
                      struct page_request position, struct page *page)
{
    if (check_filters(call, source))
        return -1;
    position.filters = call->request->parameters;
    position.meta = call_meta(call);
    struct db *db = store_read(call->service->store, call->arena);
    *page = page_read(db, source, &position);
    return store_end(db, &call->error);
}

int call_read_page(struct call *call, const struct page_source *source, struct page *page)
{
    struct page_request position = {.limit = DEFAULT_PAGE};
    return call_read_position(call, &position, LARGEST_PAGE)
               ? -1
               : call_read_page_at(call, source, position, page);
}

int call_list(struct call *call, const struct page_source *source, text_form *as_text)
{
    struct page page;
    return call_read_page(call, source, &page)
               ? -1
               : call_reply(call, page_type_of(call->arena, source->type), &page, as_text);
}

int call_delete(struct call *call, void (*remove)(struct db *db, const char *id))
{
    struct db *db = store_write(call->service->store, call->arena);
    remove(db, call->id);
    call->reply.status = 204;
    return store_end(db, &call->error);
}
