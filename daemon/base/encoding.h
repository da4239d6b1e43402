/* From the bytes of a user's file to UTF-8. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Takes UTF-8, and UTF-16 with its byte-order mark, as PowerShell writes it. The mark is dropped.
 * Other bytes pass unchecked, but for zeros. `subject` starts the error's sentence. */
int encoding_add_utf8(struct text *out, const char *bytes, size_t length, const char *subject,
                      struct error *error);
