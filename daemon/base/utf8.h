/* UTF-8 as RFC 3629 defines it: no overlong forms, no surrogates, nothing past U+10FFFF. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Bytes in the character at `bytes`, or 0 when none starts there. `available` is at least 1. */
size_t utf8_sequence_length(const char *bytes, size_t available);
bool utf8_is_valid(const char *bytes, size_t length);
/* Whether the valid character at `bytes` is a C0 or C1 control. */
bool utf8_is_control(const char *bytes);
size_t utf8_count_characters(const char *string);
