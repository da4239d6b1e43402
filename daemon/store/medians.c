/* The column `medians` of a run has the median of each metric but time, so that a series is read
 * from an index alone. It is stored twice for each run, so it is binary.
 *
 * Its first byte is the length of the table of metrics when it was written. A metric at a later
 * position may be in the run's document all the same. Each entry that follows is one of these:
 *
 *     a position in that table, and a little-endian double
 *     a position plus SAME_AS, and the position of an earlier entry with the same value
 *     COUNTER, a name that ends in a zero byte, and a double */
#include "base/numbers.h"
#include "store/db.h"

#include <endian.h>
#include <math.h>
#include <string.h>

enum {
    COUNTER = 0, /* the position of time, which has a column of its own */
    SAME_AS = 128,
    /* A run may have any number of counters. Those past this many are read from its document. */
    MAX_ENTRIES = 100,
};

union bits {
    double number;
    uint64_t integer;
};

static void add_byte(struct text *out, size_t value)
{
    text_append(out, &(uint8_t){(uint8_t)value}, 1);
}

int64_t medians_position(const struct metric *metric)
{
    return metric->is_counter ? COUNTER : metric - metric_table;
}

void medians_write(struct text *out, const struct run *run)
{
    LOCAL_ARENA(arena);
    double values[SAME_AS] = {0};
    size_t known = (size_t)smaller((int64_t)metric_names(&arena).count, SAME_AS);
    add_byte(out, known);
    struct metric_list list = metrics_of_run(&arena, run);
    for (size_t i = 0; i < list.count; i++) {
        const struct metric *metric = list.items[i];
        size_t position = (size_t)medians_position(metric);
        if (metric == DEFAULT_METRIC || position >= known ||
            (metric->is_counter && i > MAX_ENTRIES))
            continue;
        union bits median = {metric_median(metric, run)};
        size_t same = 1;
        while (same < position && (values[same] != median.number || median.number == 0))
            same++;
        if (same < position) {
            add_byte(out, position + SAME_AS);
            add_byte(out, same);
            continue;
        }
        values[position] = median.number;
        add_byte(out, position);
        if (metric->is_counter)
            text_append(out, metric->figure, strlen(metric->figure) + 1);
        text_append(out, &(uint64_t){htole64(median.integer)}, sizeof median);
    }
}

bool medians_read(const uint8_t *bytes, size_t length, int64_t position, const char *counter,
                  double *median)
{
    for (size_t at = 1; at + 1 < length;) {
        int kind = bytes[at++];
        bool wanted = kind % SAME_AS == position;
        if (kind >= SAME_AS && wanted)
            return medians_read(bytes, at - 1, bytes[at], "", median);
        if (kind == COUNTER) {
            const char *name = (const char *)bytes + at;
            at += strnlen(name, length - at) + 1;
            wanted = wanted && at <= length && string_is(name, counter);
        }
        union bits value;
        if (wanted && at + sizeof value <= length) {
            memcpy(&value, bytes + at, sizeof value);
            *median = (union bits){.integer = le64toh(value.integer)}.number;
            return true;
        }
        at += kind >= SAME_AS ? 1 : sizeof value;
    }
    *median = NAN;
    return length && position != COUNTER && position < bytes[0];
}
