/* From the bytes that a user sent to a JSON object, or to a message that says where they go wrong.
 */
#pragma once

#include "base/error.h"

#include <jansson.h>

#define DOCUMENT_MAX_LEVELS 32

json_t *document_parse(const char *bytes, size_t length, struct error *error);
/* Words jansson's `fault` in `bytes`, which end with a zero. Returns -1. */
int document_explain(const char *bytes, size_t length, const json_error_t *fault,
                     size_t lines_before, struct error *error);
