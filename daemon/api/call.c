#include "api/call.h"

#include "base/clock.h"
#include "base/moment.h"
#include "base/suggest.h"
#include "base/units.h"
#include "spec/document.h"
#include "stats/metric.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LONGEST_WAIT (30 * DAY)
#define META_PREFIX "meta."

enum { DEFAULT_PAGE = 50, LARGEST_PAGE = 1000 };

static const struct {
    const char *name;
    const char *media_type;
    const char *content_type;
} formats[] = {
    [FORMAT_JSON] = {"json", "application/json", HTTP_JSON},
    [FORMAT_TEXT] = {"text", "text/plain", HTTP_TEXT},
    [FORMAT_MARKDOWN] = {"md", "text/markdown", "text/markdown; charset=utf-8"},
    [FORMAT_CSV] = {"csv", "text/csv", "text/csv; charset=utf-8"},
};

const char *call_parameter(const struct call *call, const char *name)
{
    return json_get_text(call->request->query, name);
}

/* The known type with the highest quality, the first of equals; JSON when none is known. */
static enum format accepted_format(const char *header, size_t offered)
{
    enum format best = FORMAT_JSON;
    double best_quality = 0;
    char *list = xstrdup(header);
    for (char *rest = list, *entry; (entry = strsep(&rest, ","));) {
        const char *type = string_trim(strsep(&entry, ";"));
        const char *weight = entry ? strstr(entry, "q=") : NULL;
        double quality = weight ? strtod(weight + 2, NULL) : 1;
        for (size_t format = 0; format < offered; format++) {
            if (strcasecmp(type, formats[format].media_type) == 0 && quality > best_quality) {
                best = format;
                best_quality = quality;
            }
        }
    }
    free(list);
    return best;
}

int call_check_word(struct call *call, const char *field, const char *word, const char *what,
                    const char *words)
{
    json_t *known = json_words(words);
    int result = json_has_text(known, word)
                     ? 0
                     : suggest_error(&call->error, ERROR_MALFORMED, field, word, what, known);
    json_decref(known);
    return result;
}

int call_choose_format(struct call *call, bool tabular)
{
    size_t offered = tabular ? COUNT_OF(formats) : FORMAT_TEXT + 1;
    const char *asked = call_parameter(call, "format");
    if (!asked) {
        call->format =
            accepted_format(json_get_text_or(call->request->headers, "accept", ""), offered);
        return 0;
    }
    for (call->format = 0; call->format < offered; call->format++)
        if (strcasecmp(asked, formats[call->format].name) == 0)
            return 0;
    return call_check_word(call, "format", asked, "a format of this route",
                           tabular ? "json text md csv" : "json text");
}

const char *call_read_metric(struct call *call)
{
    /* The names of a run's own fields are taken too. */
    static const char *const aliases[][2] = {{"time_ns", "time"},
                                             {"memory", "peak_rss"},
                                             {"peak_rss_bytes", "peak_rss"},
                                             {"rss_growth_bytes", "rss_growth"},
                                             {"longest_stall_ns", "longest_stall"}};
    const char *metric = json_get_text_or(call->request->query, "metric", "time");
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (string_is(metric, aliases[i][0]))
            return aliases[i][1];
    return call_check_word(call, "metric", metric, "a metric", METRIC_NAMES) ? NULL : metric;
}

int call_read_time(struct call *call, const char *name, int64_t *unix_ms)
{
    const char *text = call_parameter(call, name);
    struct moment moment = {.unix_ms = *unix_ms};
    const char *problem = text ? moment_parse(text, &moment) : NULL;
    *unix_ms = moment.unix_ms;
    return problem ? error_at(&call->error, ERROR_MALFORMED, name, "%s: \"%.80s\" %s.", name, text,
                              problem)
                   : 0;
}

int call_read_dry_run(struct call *call, bool *dry)
{
    const char *text = json_get_text_or(call->request->query, "dry_run", "0");
    *dry = !string_is(text, "0") && !string_is(text, "false");
    return call_check_word(call, "dry_run", text, "a value of dry_run", "1 0 true false report");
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

json_t *call_read_object(struct call *call, const char *members)
{
    const struct text *text = &call->request->body;
    json_t *body = document_parse(text_get(text), text->length, &call->error);
    const char *key;
    json_t *value;
    json_object_foreach (body, key, value) {
        if (call_check_word(call, key, key, "a member of this request", members)) {
            json_decref(body);
            return NULL;
        }
    }
    return body;
}

void call_created(struct call *call, const char *collection, const char *id)
{
    char *location = xasprintf("%s" API_PREFIX "/%s/%s", call->service->prefix, collection, id);
    http_reply_set_header(&call->reply, "Location", location);
    free(location);
    call->reply.status = 201;
}

int call_reply(struct call *call, json_t *value, text_form *as_text)
{
    bool text = call->format != FORMAT_JSON;
    if (!call->reply.status)
        call->reply.status = 200;
    call->reply.content_type = formats[call->format].content_type;
    if (text && as_text) {
        as_text(&call->reply.body, value);
    } else {
        text_add_json(&call->reply.body, value, text ? JSON_INDENT(2) : JSON_COMPACT);
        text_add(&call->reply.body, "\n");
    }
    json_decref(value);
    return 0;
}

static int read_position(struct call *call, struct page_request *page)
{
    const char *limit = call_parameter(call, "limit");
    const char *cursor = call_parameter(call, "cursor");
    if (limit &&
        (units_parse_integer(limit, &page->limit) || page->limit < 1 || page->limit > LARGEST_PAGE))
        return error_at(&call->error, ERROR_MALFORMED, "limit",
                        "limit must be a whole number from 1 to %d; follow \"next\" for more.",
                        LARGEST_PAGE);
    if (cursor && (units_parse_integer(cursor, &page->cursor) || page->cursor < 1))
        return error_at(&call->error, ERROR_MALFORMED, "cursor",
                        "cursor must be the \"next\" of an earlier page.");
    return 0;
}

static int check_filter(struct call *call, const struct page_source *source, const char *name)
{
    json_t *known = json_pack("[s, s, s]", "format", "limit", "cursor");
    for (const struct page_filter *filter = source->filters; filter->name; filter++)
        json_array_append_new(known, json_string(filter->name));
    if (source->job_seq)
        json_array_append_new(known, json_string(META_PREFIX "KEY"));
    int result = json_has_text(known, name)
                     ? 0
                     : suggest_error(&call->error, ERROR_MALFORMED, name, name,
                                     "a parameter of this list", known);
    json_decref(known);
    return result;
}

/* A misspelt state would otherwise look like an empty list. */
static int check_state(struct call *call, const struct page_source *source)
{
    const char *state = call_parameter(call, "state");
    return state ? call_check_word(call, "state", state, "a state", source->states) : 0;
}

json_t *call_read_page(struct call *call, const struct page_source *source)
{
    json_t *meta = json_object();
    struct page_request request = {
        .filters = call->request->query, .meta = meta, .limit = DEFAULT_PAGE};
    int failed = read_position(call, &request);
    const char *name;
    json_t *value;
    json_object_foreach (call->request->query, name, value) {
        if (source->job_seq && string_starts_with(name, META_PREFIX))
            json_object_set(meta, name + strlen(META_PREFIX), value);
        else if (!failed)
            failed = check_filter(call, source, name);
    }

    json_t *page = NULL;
    if (!failed && !check_state(call, source)) {
        struct db *db = store_read(call->service->store);
        page = page_read(db, source, &request);
        page = store_end_with(db, page, &call->error);
    }
    json_decref(meta);
    return page;
}

int call_list(struct call *call, const struct page_source *source, text_form *as_text)
{
    json_t *page = call_read_page(call, source);
    return page ? call_reply(call, page, as_text) : -1;
}

int call_show(struct call *call, json_t *(*find)(struct db *db, const char *id), text_form *as_text)
{
    struct db *db = store_read(call->service->store);
    json_t *found = store_end_with(db, find(db, call->id), &call->error);
    return found ? call_reply(call, found, as_text) : -1;
}

int call_delete(struct call *call, void (*remove)(struct db *db, const char *id))
{
    struct db *db = store_write(call->service->store);
    remove(db, call->id);
    call->reply.status = 204;
    return store_end(db, &call->error);
}
