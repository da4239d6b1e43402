/* JSON as benchmark tools write it: perhaps amid other text, and with NaN. It remembers where each
 * object began, so that a complaint can name the line. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct lenient_json {
    json_t *root;
    json_t *object_lines; /* in the order of the text */
    json_t *other_lines;  /* before and after the JSON */
};

/* Where the JSON starts, or NULL. */
const char *lenient_json_find_start(const char *text);
/* NaN and Infinity become null, and every number a real. Needs fini either way. */
int lenient_json_init(struct lenient_json *lenient_json, const char *text, const char *start,
                      struct error *error);
void lenient_json_fini(struct lenient_json *lenient_json);
size_t lenient_json_line_of(const struct lenient_json *lenient_json, const json_t *object);
