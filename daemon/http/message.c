#include "http/message.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

static const unsigned statuses[] = {
    [ERROR_NONE] = 500,      [ERROR_MALFORMED] = 400,
    [ERROR_INVALID] = 422,   [ERROR_UNAUTHENTICATED] = 401,
    [ERROR_FORBIDDEN] = 403, [ERROR_NOT_FOUND] = 404,
    [ERROR_METHOD] = 405,    [ERROR_CONFLICT] = 409,
    [ERROR_TOO_LARGE] = 413, [ERROR_BUSY] = 503,
    [ERROR_NO_SPACE] = 507,  [ERROR_SYSTEM] = 500,
};

void http_request_fini(struct http_request *request)
{
    free(request->method);
    free(request->path);
    json_decref(request->query);
    json_decref(request->headers);
}

void http_reply_fini(struct http_reply *reply)
{
    json_decref(reply->headers);
    text_fini(&reply->body);
    *reply = (struct http_reply){0};
}

void http_reply_set_header(struct http_reply *reply, const char *name, const char *value)
{
    if (!reply->headers)
        reply->headers = json_object();
    json_set_text(reply->headers, name, value);
}

json_t *http_problem_of(const struct error *error)
{
    unsigned status = statuses[error->kind];
    json_t *problem = json_pack("{s:s, s:s, s:i}", "type", "about:blank", "title",
                                MHD_get_reason_phrase_for(status), "status", status);
    json_set_text(problem, "detail", error->detail);
    if (error->field[0])
        json_set_text(problem, "field", error->field);
    return problem;
}

void http_reply_problem(struct http_reply *reply, const struct error *error)
{
    reply->status = statuses[error->kind];
    reply->content_type = "application/problem+json";
    json_t *problem = http_problem_of(error);
    if (error->kind == ERROR_UNAUTHENTICATED)
        http_reply_set_header(reply, "WWW-Authenticate", "Bearer");
    if (error->kind == ERROR_BUSY)
        http_reply_set_header(reply, "Retry-After", "5");
    text_fini(&reply->body);
    text_add_json(&reply->body, problem, JSON_INDENT(2));
    text_add(&reply->body, "\n");
    json_decref(problem);
}

struct http_preference http_preference(const char *header, const char *name)
{
    struct http_preference preference = {0};
    char *list = xstrdup(header);
    for (char *rest = list, *entry; (entry = strsep(&rest, ",")); preference.place++) {
        if (strcasecmp(string_trim(strsep(&entry, ";")), name) != 0)
            continue;
        const char *weight = entry ? strstr(entry, "q=") : NULL;
        preference.quality = weight ? strtod(weight + 2, NULL) : 1;
        break;
    }
    free(list);
    return preference;
}
