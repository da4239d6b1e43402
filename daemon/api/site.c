/* What anyone may read: the dashboard's files, /health and /access. */

#include "api/routes.h"
#include "base/assets.h"

static const char *content_type_of(const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (string_ends_with(path, types[i][0]))
            return types[i][1];
    return HTTP_TEXT;
}

int api_show_page(struct call *call)
{
    const char *path = string_is(call->path, "/") ? "/index.html" : call->path;
    const struct asset *asset = asset_find(arena_printf(call->arena, "web%s", path));
    if (!asset)
        return error_set(&call->error, ERROR_NOT_FOUND,
                         "There is no %.80s. The API is under /api/v1.", call->request->path);
    if (!string_is(call->request->method, "GET")) {
        http_reply_set_header(&call->reply, "Allow", "GET, HEAD");
        return error_set(&call->error, ERROR_METHOD,
                         "The page is only read. Jobs go to /api/v1/jobs.");
    }
    call->reply.status = 200;
    call->reply.content_type = content_type_of(path);
    text_append(&call->reply.body, asset->data, asset->length);
    return 0;
}

struct health {
    const char *status;
    const char *version;
};

#define RECORD struct health
RECORD_TYPE(health_type, "Health",
            "The daemon answers.") = {FIELD(status, 0, "Always `ok`."), FIELD(version, 0), {0}};
#undef RECORD

int api_show_health(struct call *call)
{
    return call_reply(call, &health_type, &(struct health){"ok", PACKAGE_VERSION}, NULL);
}

struct rights {
    bool tokens;
    struct strings roles;
};

#define RECORD struct rights
RECORD_TYPE(rights_type, "Access", "Whether there are tokens, and what the caller may do.") = {
    FIELD(tokens, 0),
    FIELD(roles, 0, "Any of `read`, `write` and `agent`."),
    {0},
};
#undef RECORD

int api_show_access(struct call *call)
{
    struct rights rights = {.tokens = !(call->roles & 1U << ROLE_ANYONE)};
    for (enum role role = ROLE_READ; role <= ROLE_AGENT; role++)
        if (call->roles & 1U << role)
            LIST_ADD(call->arena, &rights.roles, role_name(role));
    return call_reply(call, &rights_type, &rights, NULL);
}
