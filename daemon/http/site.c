#include "http/site.h"

#include "base/assets.h"

#include <string.h>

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

int site_serve(const struct http_request *request, const char *path, struct http_reply *reply,
               struct error *error)
{
    path = string_is(path, "/") ? "/index.html" : path;
    for (const struct asset *asset = assets; asset->path; asset++) {
        if (!string_starts_with(asset->path, "web/") ||
            !string_is(asset->path + strlen("web"), path))
            continue;
        if (!string_is(request->method, "GET")) {
            http_reply_set_header(reply, "Allow", "GET, HEAD");
            return error_set(error, ERROR_METHOD,
                             "The page is only read. Jobs go to /api/v1/jobs.");
        }
        reply->status = 200;
        reply->content_type = content_type_of(path);
        text_append(&reply->body, asset->data, asset->length);
        return 0;
    }
    return error_set(error, ERROR_NOT_FOUND, "There is no %.80s. The API is under /api/v1.",
                     request->path);
}
