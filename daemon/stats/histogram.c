#include "stats/stats.h"

#include "base/numbers.h"

#include <math.h>

#define LARGEST ((INT64_C(1) << HISTOGRAM_VALUE_BITS) - 1)

/* Each doubling of the value has this many buckets. */
enum { STEPS = 1 << HISTOGRAM_STEP_BITS };

static size_t bucket_of(int64_t value)
{
    int dropped = (int)larger(0, 63 - __builtin_clzll((uint64_t)value | 1) - HISTOGRAM_STEP_BITS);
    return (size_t)dropped * STEPS + (size_t)(value >> dropped);
}

static int64_t middle_of(size_t bucket)
{
    int64_t dropped = larger(0, (int64_t)(bucket / STEPS) - 1);
    return (((int64_t)bucket - dropped * STEPS) << dropped) + (INT64_C(1) << dropped) / 2;
}

void histogram_add(struct histogram *histogram, int64_t value, int64_t count)
{
    histogram->counts[bucket_of(clamp(value, 0, LARGEST))] += count;
    histogram->total += count;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    for (size_t i = 0; i < COUNT_OF(into->counts); i++)
        into->counts[i] += from->counts[i];
    into->total += from->total;
}

double histogram_quantile(const struct histogram *histogram, double share)
{
    int64_t rank = larger(1, (int64_t)ceil(share * (double)histogram->total - 1e-9));
    if (share > 0.5 && share < 1 && rank >= histogram->total)
        return NAN;
    for (size_t i = 0; i < COUNT_OF(histogram->counts); i++) {
        rank -= histogram->counts[i];
        if (rank <= 0)
            return (double)middle_of(i);
    }
    return NAN;
}

struct value histogram_to_pairs(struct arena *arena, const struct histogram *histogram)
{
    struct values pairs = {0};
    for (size_t i = 0; i < COUNT_OF(histogram->counts); i++) {
        if (!histogram->counts[i])
            continue;
        struct values pair = {0};
        LIST_ADD(arena, &pair, value_of_integer(middle_of(i)));
        LIST_ADD(arena, &pair, value_of_integer(histogram->counts[i]));
        LIST_ADD(arena, &pairs, value_of_list(pair));
    }
    return value_of_list(pairs);
}

static int64_t integer_at(struct values list, size_t i)
{
    return i < list.count && list.items[i].kind == VALUE_INTEGER ? list.items[i].integer : 0;
}

void histogram_add_pairs(struct histogram *histogram, struct value pairs)
{
    struct values list = value_list(pairs);
    FOR_EACH (pair, list)
        histogram_add(histogram, integer_at(value_list(*pair), 0),
                      clamp(integer_at(value_list(*pair), 1), 0, LARGEST));
}

double histogram_mean(const struct histogram *histogram)
{
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(histogram->counts); i++)
        sum += (double)histogram->counts[i] * (double)middle_of(i);
    return sum / (double)histogram->total;
}
