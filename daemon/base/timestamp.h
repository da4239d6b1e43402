/* Times as people and other tools write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The end of the year 9999. */
#define TIMESTAMP_LAST_MS INT64_C(253402300799999)

struct timestamp {
    int64_t unix_ms;
    bool has_zone; /* without one it is taken as UTC, whatever the machine's own zone */
};

/* RFC 3339, or a part of it from the date on. Returns NULL, or what is wrong. */
const char *timestamp_parse(const char *text, struct timestamp *moment);
