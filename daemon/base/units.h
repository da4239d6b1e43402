/* Sizes, durations and times, as people type them and as people read them. */
#pragma once

#include "base/alloc.h"

/* Returned by value, so that `units_size(n).text` can be an argument. */
struct short_text {
    char text[48];
};

/* What does not fit is cut off. */
struct short_text short_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* These return NULL on success, else what is wrong, worded to follow the quoted input. */
const char *units_parse_size(const char *text, int64_t *bytes);
const char *units_parse_duration(const char *text, int64_t *nanoseconds);
const char *units_parse_integer(const char *text, int64_t *value);

/* Exact forms that parse back to the same value: "64MiB", "2732B", "90s". */
struct short_text units_size_exact(int64_t bytes);
struct short_text units_duration_exact(int64_t nanoseconds);

/* Rounded for reading: "1.50 GiB", "12.3 ms", "2.10 GiB/s", "4.27". */
struct short_text units_size(double bytes);
struct short_text units_duration(double nanoseconds);
struct short_text units_rate(double bytes_per_second);
struct short_text units_figure(double value);
/* In the unit that the end of its name gives, if any. */
struct short_text units_counter(const char *name, double value);
/* RFC 3339 in UTC, with milliseconds. */
struct short_text units_time(int64_t unix_ms);

/* The end of the year 9999. */
#define TIMESTAMP_LAST_MS INT64_C(253402300799999)

struct timestamp {
    int64_t unix_ms;
    bool has_zone; /* without one it is taken as UTC, whatever the machine's own zone */
};

/* RFC 3339, or a part of it from the date on. Returns NULL, or what is wrong. */
const char *timestamp_parse(const char *text, struct timestamp *moment);
