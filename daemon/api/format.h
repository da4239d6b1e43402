/* The forms that a reply can take. A set of them has a bit for each. */
#pragma once

#include "http/message.h"

enum format {
    FORMAT_JSON,
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON_LINES,
    FORMAT_CSV,
    FORMAT_GO,
    FORMAT_COUNT
};

#define FORMATS_USUAL (1U << FORMAT_JSON | 1U << FORMAT_TEXT)

/* By `format=`, else by Accept, else the first that is offered. */
int format_choose(struct arena *arena, const struct http_request *request, unsigned offered,
                  enum format *format, struct error *error);
const char *format_name(enum format format);
struct strings format_names(struct arena *arena, unsigned offered);
const char *format_media_type(enum format format);
const char *format_content_type(enum format format);
