/* Times as people and other tools write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct moment {
    int64_t unix_ms;
    bool has_zone; /* without one it is taken as UTC, whatever the machine's own zone */
};

/* RFC 3339, or a part of it from the date on. Returns NULL, or what is wrong. */
const char *moment_parse(const char *text, struct moment *moment);
