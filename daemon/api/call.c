#include "api/call.h"

#include "base/clock.h"
#include "base/json.h"
#include "spec/document.h"

#include <string.h>

#define LONGEST_WAIT (30 * DAY)

enum { DEFAULT_PAGE = 50, LARGEST_PAGE = 1000, MAX_METRICS = 100 };

const struct format_type formats[FORMAT_COUNT] = {
    [FORMAT_JSON] = {"json", HTTP_JSON, HTTP_JSON},
    [FORMAT_TEXT] = {"text", "text/plain", HTTP_TEXT},
    [FORMAT_MARKDOWN] = {"md", "text/markdown", "text/markdown; charset=utf-8"},
    [FORMAT_JSON_LINES] = {"jsonl", "application/x-ndjson", "application/x-ndjson"},
    [FORMAT_CSV] = {"csv", "text/csv", "text/csv; charset=utf-8"},
    [FORMAT_GO] = {"go", "text/plain", HTTP_TEXT},
    [FORMAT_FOLDED] = {"folded", "text/plain", HTTP_TEXT},
    [FORMAT_HTML] = {"html", "text/html", "text/html; charset=utf-8"},
};

void call_fini(struct call *call)
{
    if (call->db)
        call_commit(call);
    http_reply_fini(&call->reply);
    text_fini(&call->sent);
    arena_fini(call->arena);
    arena_fini(call->lasting_arena);
}

bool call_has_role(const struct call *call, enum role role)
{
    return call->roles & 1U << role;
}

const char *call_parameter(const struct call *call, const char *name)
{
    return map_get_text(call->request->parameters, name);
}

const char *call_filled_parameter(const struct call *call, const char *name)
{
    const char *value = call_parameter(call, name);
    return value && *value ? value : NULL;
}

struct db *call_begin_read(struct call *call)
{
    return call->db = store_read(call->service->store, call->arena);
}

struct db *call_begin_write(struct call *call)
{
    return call->db = store_write_soon(call->service->store, call->arena, call->write_patience_ns);
}

int call_commit(struct call *call)
{
    struct db *db = call->db;
    call->db = NULL;
    return store_end(db, &call->error);
}

struct map call_meta(const struct call *call)
{
    struct map meta = {0};
    FOR_EACH (entry, call->request->parameters)
        if (string_starts_with(entry->name, META_PREFIX))
            LIST_ADD(call->arena, &meta, {entry->name + strlen(META_PREFIX), entry->value});
    return meta;
}

int call_check_word(struct call *call, const char *field, const char *word, const char *what,
                    struct strings known)
{
    if (strings_has(known, word))
        return 0;
    return suggest_error(&call->error, ERROR_MALFORMED, field, word, what, known);
}

unsigned route_formats(const struct endpoint *route)
{
    return route->formats ? route->formats : FORMATS_USUAL;
}

struct strings route_format_names(struct arena *arena, const struct endpoint *route)
{
    struct strings names = {0};
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        if (route_formats(route) & 1U << format)
            LIST_ADD(arena, &names, formats[format].name);
    return names;
}

int call_read_format(struct call *call)
{
    unsigned offered = route_formats(call->route);
    const char *asked = call_parameter(call, "format");
    if (asked) {
        for (call->format = 0; call->format < FORMAT_COUNT; call->format++)
            if (offered & 1U << call->format && strcasecmp(asked, formats[call->format].name) == 0)
                return 0;
        return call_check_word(call, "format", asked, "a format of this route",
                               route_format_names(call->arena, call->route));
    }
    /* The one with the highest quality, and of equals the first in the header. */
    struct http_preference best = {0};
    call->format = __builtin_ctz(offered);
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        struct http_preference one =
            http_preference(call->request, "accept", formats[format].media_type);
        bool better =
            one.quality > best.quality || (one.quality == best.quality && one.place < best.place);
        /* Some HTTP libraries ask for HTML by default, and their programs expect JSON. */
        if (offered & 1U << format && better && format != FORMAT_HTML) {
            call->format = format;
            best = one;
        }
    }
    return 0;
}

const struct metric *call_read_metric(struct call *call)
{
    const char *name = call_parameter(call, "metric");
    if (string_is(name, "all") || (name && call_read_list(call, "metric").count > 1 &&
                                   !string_starts_with(name, COUNTER_PREFIX))) {
        error_at(&call->error, ERROR_MALFORMED, "metric", "This route takes one metric at a time.");
        return NULL;
    }
    return name ? metric_parse(call->arena, name, "metric", ERROR_MALFORMED, &call->error)
                : DEFAULT_METRIC;
}

struct strings call_read_list(const struct call *call, const char *name)
{
    const char *text = call_parameter(call, name);
    struct strings items = {0};
    struct text item = {0};
    for (const char *at = text ? text : "";; at++) {
        if (*at && *at != ',') {
            at += *at == '\\' && at[1];
            text_append(&item, at, 1);
            continue;
        }
        LIST_ADD(call->arena, &items, arena_take_text(call->arena, &item));
        if (!*at)
            return items;
    }
}

int call_read_metrics(struct call *call, struct metric_choice *choice)
{
    const char *text = call_parameter(call, "metric");
    *choice = text ? (struct metric_choice){"all", .all = string_is(text, "all")}
                   : metric_choice_main(call->arena);
    if (!text || choice->all)
        return 0;
    struct strings given = call_read_list(call, "metric");
    if (given.count > MAX_METRICS)
        return error_at(&call->error, ERROR_MALFORMED, "metric",
                        "metric lists at most %d names; or say all.", MAX_METRICS);
    struct strings names = {0};
    FOR_EACH (name, given) {
        const struct metric *metric =
            metric_parse(call->arena, string_trim(arena_strdup(call->arena, *name)), "metric",
                         ERROR_MALFORMED, &call->error);
        if (!metric)
            return -1;
        if (!strings_has(names, metric->name))
            LIST_ADD(call->arena, &choice->list, metric);
        strings_add_once(call->arena, &names, metric->name);
    }
    choice->name = strings_join(call->arena, names, ",");
    return 0;
}

int call_read_flag(struct call *call, const char *name, bool *flag)
{
    const char *text = call_parameter(call, name);
    *flag = text && !string_is(text, "0") && !string_is(text, "false");
    struct strings known = strings_from_words(call->arena, "1 0 true false");
    return text && *text ? call_check_word(call, name, text,
                                           arena_printf(call->arena, "a value of %s", name), known)
                         : 0;
}

int call_read_time(struct call *call, const char *name, struct timestamp *time)
{
    const char *text = call_parameter(call, name);
    const char *problem = text ? timestamp_parse(text, time) : NULL;
    if (!problem)
        return 0;
    return error_at(&call->error, ERROR_MALFORMED, name, "%s: \"%.80s\" %s.", name, text, problem);
}

int call_read_dry_run(struct call *call, bool *dry)
{
    const char *text = call_parameter(call, "dry_run");
    *dry = text && !string_is(text, "0") && !string_is(text, "false");
    struct strings known = strings_from_words(call->arena, "1 0 true false report");
    return text ? call_check_word(call, "dry_run", text, "a value of dry_run", known) : 0;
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
    struct strings known = strings_from_words(call->arena, members);
    FOR_EACH (member, *body)
        if (members &&
            call_check_word(call, member->name, member->name, "a member of this request", known))
            return -1;
    return 0;
}

void call_created(struct call *call, const char *collection, const char *id)
{
    const char *path =
        arena_printf(call->arena, "%s" API_PREFIX "/%s/%s", call->service->prefix, collection, id);
    http_reply_set_header(&call->reply, "Location", path);
    call->reply.status = 201;
}

struct text *call_begin_reply(struct call *call)
{
    if (!call->reply.status)
        call->reply.status = 200;
    call->reply.content_type = formats[call->format].content_type;
    return &call->reply.body;
}

struct report call_begin_report(struct call *call)
{
    if (call->format != FORMAT_HTML)
        return (struct report){call_begin_reply(call),
                               call->format == FORMAT_MARKDOWN ? REPORT_MARKDOWN : REPORT_PLAIN};
    http_reply_set_header(&call->reply, "Content-Security-Policy",
                          REPORT_POLICY "; frame-ancestors 'none'");
    return (struct report){call_begin_reply(call), REPORT_HTML};
}

int call_reply(struct call *call, const struct record_type *type, const void *record,
               text_form *as_text)
{
    /* Only a report escapes users' text, so nothing else may be served as HTML. */
    if (call->format == FORMAT_HTML)
        call->format = FORMAT_TEXT;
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

int call_check_parameters(struct call *call)
{
    const struct page_source *list = call->route->list;
    const char *own = call->route->parameters ? call->route->parameters : "";
    struct strings known = strings_from_words(
        call->arena, arena_printf(call->arena, "format %s %s", list ? "limit cursor" : "", own));
    for (size_t i = 0; list && list->filters[i].name; i++)
        LIST_ADD(call->arena, &known, list->filters[i].name);
    if (list && list->job_seq)
        LIST_ADD(call->arena, &known, META_PREFIX "KEY");
    bool takes_meta = (list && list->job_seq) || call->route->flags & ROUTE_META;
    const char *what = list ? "a parameter of this list" : "a parameter of this route";
    FOR_EACH (given, call->request->parameters)
        if (!(takes_meta && string_starts_with(given->name, META_PREFIX)) &&
            call_check_word(call, given->name, given->name, what, known))
            return -1;
    const char *state = list ? call_parameter(call, "state") : NULL;
    struct strings states = state ? choice_names(call->arena, list->states) : (struct strings){0};
    return state ? call_check_word(call, "state", state, "a state", states) : 0;
}

struct strings choice_names(struct arena *arena, const char *const *choices)
{
    struct strings names = {0};
    for (; *choices; choices++)
        if (**choices)
            LIST_ADD(arena, &names, *choices);
    return names;
}

int call_read_page(struct call *call, const struct page_request *position, struct page *page)
{
    struct page_request request =
        position ? *position : (struct page_request){.limit = DEFAULT_PAGE};
    if ((!position && call_read_position(call, &request, LARGEST_PAGE)) ||
        call_check_parameters(call))
        return -1;
    request.filters = call->request->parameters;
    request.meta = call_meta(call);
    *page = page_read(call_begin_read(call), call->route->list, &request);
    return call_commit(call);
}

int call_list(struct call *call)
{
    struct page page;
    const struct record_type *type = page_type_of(call->arena, call->route->list->type);
    return call_read_page(call, NULL, &page) ? -1
                                             : call_reply(call, type, &page, call->route->as_text);
}

int call_show(struct call *call, const void *record)
{
    const struct endpoint *route = call->route;
    return call_commit(call) ? -1 : call_reply(call, route->reply, record, route->as_text);
}

int call_delete(struct call *call)
{
    call->route->remove(call_begin_write(call), call->id);
    call->reply.status = 204;
    return call_commit(call);
}
