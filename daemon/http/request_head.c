#include "http/request_head.h"

#include "base/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct request_head {
    struct http_request *request;
    struct error *fault;
};

size_t request_head_unescape(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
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

static enum MHD_Result take_argument(void *context, enum MHD_ValueKind kind, const char *key,
                                     const char *value)
{
    (void)kind;
    const struct request_head *request_head = context;
    value = value ? value : "";
    if (!*key || !check_text(key, request_head->fault) || !check_text(value, request_head->fault))
        return MHD_YES;
    if (json_object_get(request_head->request->query, key))
        error_at(request_head->fault, ERROR_MALFORMED, key,
                 "The parameter %s is given twice; give it once.", key);
    json_object_set_new(request_head->request->query, key, json_string(value));
    return MHD_YES;
}

static enum MHD_Result take_header(void *context, enum MHD_ValueKind kind, const char *key,
                                   const char *value)
{
    (void)kind;
    const struct request_head *request_head = context;
    char *name = xstrdup(key);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    /* A repeated header is one list, as HTTP defines it; two Hosts then match nothing. */
    struct text joined = {0};
    text_add(&joined, json_get_text_or(request_head->request->headers, name, ""));
    text_add_item(&joined, ", ", value ? value : "");
    json_set_text(request_head->request->headers, name, text_get(&joined));
    text_fini(&joined);
    free(name);
    return MHD_YES;
}

void request_head_read_head(struct http_request *request, struct MHD_Connection *connection,
                            const char *method, const char *path, struct error *fault)
{
    *request = (struct http_request){.method = xstrdup(string_is(method, "HEAD") ? "GET" : method),
                                     .path = xstrdup(path),
                                     .query = json_object(),
                                     .headers = json_object()};
    struct request_head request_head = {request, fault};
    check_text(path, fault);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, take_argument, &request_head);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, take_header, &request_head);
}
