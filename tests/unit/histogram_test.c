#include "base/random.h"
#include "stats/stats.h"
#include "unit.h"

#include <math.h>
#include <stdbool.h>

TEST(a_histogram_keeps_any_value_to_within_one_percent)
{
    for (int64_t value = 0; value < INT64_C(1) << 48; value += 1 + value / 7) {
        struct histogram first = {0};
        struct histogram second = {0};
        histogram_add(&first, value, 3);
        struct arena arena = {0};
        histogram_add_pairs(&second, histogram_to_pairs(&arena, &first));
        arena_fini(&arena);
        assert_memory_equal(&first, &second, sizeof first);
        assert_true(fabs(histogram_quantile(&second, 0.5) - (double)value) <= 0.01 * (double)value);
    }
}

TEST(a_quantile_needs_a_value_beyond_it)
{
    struct histogram histogram = {0};
    for (int value = 1; value <= 100; value++)
        histogram_add(&histogram, value, 1);
    assert_true(histogram_quantile(&histogram, 0) == 1 && histogram_quantile(&histogram, 1) == 100);
    assert_true(histogram_quantile(&histogram, 0.99) == 99);
    assert_true(isnan(histogram_quantile(&histogram, 0.999)));
}

TEST(a_shuffled_order_has_each_chunk_once)
{
    enum { MAX = 600 };
    for (int64_t count = 1; count <= MAX; count++) {
        bool seen[MAX] = {0};
        for (int64_t turn = 0; turn < count; turn++) {
            int64_t chunk = random_place(turn, count, (uint64_t)count * 0x123456789ABCDEF);
            assert_true(chunk < count && !seen[chunk]);
            seen[chunk] = true;
        }
    }
}
