#include "api/format.h"

#include "base/suggest.h"

#include <strings.h>

static const struct {
    const char *name;
    const char *media_type;
    const char *content_type;
} formats[] = {
    [FORMAT_JSON] = {"json", HTTP_JSON, HTTP_JSON},
    [FORMAT_TEXT] = {"text", "text/plain", HTTP_TEXT},
    [FORMAT_MARKDOWN] = {"md", "text/markdown", "text/markdown; charset=utf-8"},
    [FORMAT_JSON_LINES] = {"jsonl", "application/x-ndjson", "application/x-ndjson"},
    [FORMAT_CSV] = {"csv", "text/csv", "text/csv; charset=utf-8"},
    [FORMAT_GO] = {"go", "text/plain", HTTP_TEXT},
};

const char *format_name(enum format format)
{
    return formats[format].name;
}

struct strings format_names(struct arena *arena, unsigned offered)
{
    struct strings names = {0};
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        if (offered & 1U << format)
            LIST_ADD(arena, &names, formats[format].name);
    return names;
}

const char *format_media_type(enum format format)
{
    return formats[format].media_type;
}

const char *format_content_type(enum format format)
{
    return formats[format].content_type;
}

/* The one with the highest quality, and of equals the first in the header. */
static enum format accepted(const struct http_request *request, unsigned offered)
{
    enum format best = __builtin_ctz(offered);
    struct http_preference best_preference = {0};
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        struct http_preference preference =
            http_preference(request, "accept", formats[format].media_type);
        if (offered & 1U << format && (preference.quality > best_preference.quality ||
                                       (preference.quality == best_preference.quality &&
                                        preference.place < best_preference.place))) {
            best = format;
            best_preference = preference;
        }
    }
    return best;
}

int format_choose(struct arena *arena, const struct http_request *request, unsigned offered,
                  enum format *format, struct error *error)
{
    const char *asked = map_get_text(request->parameters, "format");
    if (!asked) {
        *format = accepted(request, offered);
        return 0;
    }
    for (*format = 0; *format < FORMAT_COUNT; ++*format)
        if (offered & 1U << *format && strcasecmp(asked, formats[*format].name) == 0)
            return 0;
    return suggest_error(error, ERROR_MALFORMED, "format", asked, "a format of this route",
                         format_names(arena, offered));
}
