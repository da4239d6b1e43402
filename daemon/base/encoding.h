/* From the bytes of a user's file to UTF-8. */
#pragma once

#include "base/error.h"

/* Takes UTF-8, and UTF-16 with its byte-order mark, as PowerShell writes it. The mark is dropped.
 * Other bytes pass unchecked, but for zeros. `subject` starts the error's sentence. */
int encoding_add_utf8(struct text *out, const char *bytes, size_t length, const char *subject,
                      struct error *error);

/* Calls `read` with each trimmed line of a hand-written file, except for blank ones and # comments.
 * A failure gets the path and the line's number. */
typedef int line_reader(void *context, char *line, int number, struct error *error);
int encoding_each_line(const struct text *bytes, const char *path, line_reader *read, void *context,
                       struct error *error);
