/* JSON as benchmark tools write it: perhaps amid other text, and with NaN. It remembers where each
 * object began, so that a complaint can name the line. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct outline {
    json_t *root;
    json_t *object_lines; /* in the order of the text */
    json_t *other_lines;  /* before and after the JSON */
};

/* Where the JSON starts, or NULL. */
const char *outline_find_start(const char *text);
/* NaN and Infinity become null, and every number a real. Needs fini either way. */
int outline_init(struct outline *outline, const char *text, const char *start, struct error *error);
void outline_fini(struct outline *outline);
size_t outline_line_of(const struct outline *outline, const json_t *object);
