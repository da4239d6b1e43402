#include "http/message.h"

#include "base/json.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

size_t http_unescape(void *context, struct MHD_Connection *connection, char *text)
{
    size_t length = MHD_http_unescape(text);
    /* No UTF-8 has this byte, so the request is refused. */
    for (size_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = '\xFF';
    return length;
}

static bool check_text(const char *text, struct error *fault)
{
    if (utf8_is_valid(text, strlen(text)))
        return true;
    error_set(fault, ERROR_MALFORMED, "The address must be UTF-8 text without %%00.");
    return false;
}

struct request_reader {
    struct arena *arena;
    struct error *fault;
    struct http_request *request; /* with its headers as they came, so some may be repeated */
};

static enum MHD_Result add_pair(void *context, enum MHD_ValueKind kind, const char *key,
                                const char *given)
{
    struct request_reader *reader = context;
    char *name = arena_strdup(reader->arena, key);
    struct value value = value_of_text(arena_strdup(reader->arena, given ? given : ""));
    if (kind == MHD_HEADER_KIND) {
        LIST_ADD(reader->arena, &reader->request->headers, {string_lower(name), value});
    } else if (*name && check_text(name, reader->fault) && check_text(value.text, reader->fault)) {
        if (map_find(reader->request->parameters, name))
            error_at(reader->fault, ERROR_MALFORMED, name,
                     "The parameter %s is given twice; give it once.", name);
        map_set(reader->arena, &reader->request->parameters, name, value);
    }
    return MHD_YES;
}

/* A repeated header is one list, as HTTP defines it. Two Hosts then match nothing. */
static struct map join_headers(struct arena *arena, struct map given)
{
    struct map headers = {0};
    FOR_EACH (first, given) {
        if (map_find(headers, first->name))
            continue;
        LOCAL_TEXT(joined);
        FOR_EACH (pair, given)
            if (string_is(pair->name, first->name))
                text_add_item(&joined, ", ", pair->value.text);
        LIST_ADD(arena, &headers,
                 {first->name, value_of_text(arena_printable(arena, text_get(&joined)))});
    }
    return headers;
}

void http_request_read(struct arena *arena, struct http_request *request,
                       struct MHD_Connection *connection, const char *method, const char *path,
                       struct error *fault)
{
    request->method = string_is(method, "HEAD") ? "GET" : arena_strdup(arena, method);
    request->path = arena_strdup(arena, path);
    struct request_reader reader = {arena, fault, request};
    check_text(path, fault);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_pair, &reader);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_pair, &reader);
    request->headers = join_headers(arena, request->headers);
}

const char *http_header(const struct http_request *request, const char *name, const char *fallback)
{
    const char *value = map_get_text(request->headers, name);
    return value ? value : fallback;
}

struct http_preference http_preference(const struct http_request *request, const char *header,
                                       const char *name)
{
    struct http_preference preference = {0};
    LOCAL_ARENA(arena);
    char *rest = arena_strdup(&arena, http_header(request, header, ""));
    for (char *entry; (entry = strsep(&rest, ",")); preference.place++) {
        if (strcasecmp(string_trim(strsep(&entry, ";")), name) != 0)
            continue;
        const char *weight = entry ? strstr(entry, "q=") : NULL;
        preference.quality = weight ? strtod(weight + 2, NULL) : 1;
        break;
    }
    return preference;
}

void http_reply_fini(struct http_reply *reply)
{
    arena_fini(&reply->arena);
    text_fini(&reply->body);
    *reply = (struct http_reply){0};
}

void http_reply_set_header(struct http_reply *reply, const char *name, const char *value)
{
    map_set(&reply->arena, &reply->headers, name,
            value_of_text(arena_printable(&reply->arena, value)));
}

#define RECORD struct problem
RECORD_TYPE(problem_type, "Problem", "An error, as RFC 9457 has it.") = {
    FIELD(type, 0),
    FIELD(title, 0),
    FIELD(status, 0),
    FIELD(detail, 0, "The cause and the remedy."),
    FIELD(field, OPTIONAL, "What is at fault."),
    {0},
};

struct problem problem_of(const struct error *error)
{
    static const unsigned statuses[] = {
        [ERROR_NONE] = 500,      [ERROR_MALFORMED] = 400,
        [ERROR_INVALID] = 422,   [ERROR_UNAUTHENTICATED] = 401,
        [ERROR_FORBIDDEN] = 403, [ERROR_NOT_FOUND] = 404,
        [ERROR_METHOD] = 405,    [ERROR_CONFLICT] = 409,
        [ERROR_TOO_LARGE] = 413, [ERROR_BUSY] = 503,
        [ERROR_NO_SPACE] = 507,  [ERROR_SYSTEM] = 500,
    };
    unsigned status = statuses[error->kind];
    return (struct problem){"about:blank", MHD_get_reason_phrase_for(status), status, error->detail,
                            *error->field ? error->field : NULL};
}

void http_reply_problem(struct http_reply *reply, const struct error *error)
{
    struct problem problem = problem_of(error);
    reply->status = (unsigned)problem.status;
    reply->content_type = "application/problem+json";
    if (error->kind == ERROR_UNAUTHENTICATED)
        http_reply_set_header(reply, "WWW-Authenticate", "Bearer");
    if (error->kind == ERROR_BUSY)
        http_reply_set_header(reply, "Retry-After", "5");
    text_fini(&reply->body);
    json_auto_t *json = record_to_json(&problem_type, &problem, IN_REPLY);
    text_add_json(&reply->body, json, JSON_INDENT(2));
    text_add(&reply->body, "\n");
}
