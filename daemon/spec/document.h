/* From the bytes that a user sent to a JSON object, or to a message about their fault. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define DOCUMENT_MAX_LEVELS 32

json_t *document_parse_json(const char *bytes, size_t length, struct error *error);
/* The same, as a map. */
int document_parse(struct arena *arena, const char *bytes, size_t length, struct map *object,
                   struct error *error);
/* What jansson found, in our own words. */
const char *document_describe_fault(const json_error_t *fault);
/* Explains jansson's `fault` in `bytes`, which end with a zero. Returns -1. */
int document_explain(const char *bytes, size_t length, const json_error_t *fault, const char *cause,
                     size_t lines_before, struct error *error);
