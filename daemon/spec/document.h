/* From the bytes that a user sent to a JSON object, or to a message that says where they go wrong.
 */
#pragma once

#include "base/error.h"

#include <jansson.h>

json_t *document_parse(const char *bytes, size_t length, struct error *error);
