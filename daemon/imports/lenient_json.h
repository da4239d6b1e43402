/* JSON as benchmark tools write it: perhaps amid other text, and with NaN. It remembers where each
 * object began, so that an error can name the line. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct lenient_json {
    json_t *root;
    struct integers object_lines; /* in the order of the text */
    struct strings other_lines;   /* before and after the JSON */
};

/* Where the JSON starts, or NULL. */
const char *lenient_json_find_start(const char *text);
/* NaN and Infinity become null, and every number a real. `json` must be zeroed, and the caller
 * releases its root even after a failure. */
int lenient_json_parse(struct arena *arena, struct lenient_json *json, const char *text,
                       const char *start, bool repeats_keys, struct error *error);
size_t lenient_json_line_of(const struct lenient_json *json, const json_t *object);
