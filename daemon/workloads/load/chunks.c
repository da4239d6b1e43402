#include "workloads/load/chunks.h"

#include "base/random.h"
#include "workloads/load/workload.h"

#include <math.h>

/* Each size comes as often as its weight says, in an order that is the same in every sample. */
static struct integers pattern_of(const struct work *work)
{
    struct integers sizes = {0};
    struct weighted_sizes mix = load_chunk_mix(work->arena, work->bench);
    FOR_EACH (part, mix)
        for (int64_t i = 0; i < part->weight; i++)
            LIST_ADD(work->arena, &sizes, part->size);
    if (!sizes.count)
        LIST_ADD(work->arena, &sizes, work->chunk_size);
    uint64_t random = 0;
    for (size_t i = 1; i < sizes.count; i++) {
        size_t other = (size_t)random_below(&random, (int64_t)i + 1);
        int64_t size = sizes.items[i];
        sizes.items[i] = sizes.items[other];
        sizes.items[other] = size;
    }
    return sizes;
}

/* The last position in a rising list whose value is at most `wanted`. */
static int64_t last_at_most(const int64_t *values, int64_t count, int64_t wanted)
{
    int64_t low = 0;
    for (int64_t high = count; high - low > 1;) {
        int64_t middle = (low + high) / 2;
        *(values[middle] <= wanted ? &low : &high) = middle;
    }
    return low;
}

struct layout layout_make(const struct work *work)
{
    struct integers sizes = pattern_of(work);
    struct layout layout = {work->files, work->file_count,
                            ARENA_NEW(work->arena, int64_t, (size_t)work->file_count + 1),
                            ARENA_NEW(work->arena, int64_t, sizes.count + 1),
                            .pattern_chunks = (int64_t)sizes.count};
    for (size_t i = 0; i < sizes.count; i++) {
        layout.starts[i + 1] = layout.starts[i] + sizes.items[i];
        layout.largest_chunk = larger(layout.largest_chunk, sizes.items[i]);
    }
    layout.largest_chunk = smaller(layout.largest_chunk, work->largest_file);
    int64_t period = larger(1, layout.starts[sizes.count]);
    for (int64_t file = 0; file < work->file_count; file++) {
        int64_t rest = work->files[file].size % period;
        layout.chunk_count += work->files[file].size / period * layout.pattern_chunks;
        if (rest)
            layout.chunk_count += last_at_most(layout.starts, layout.pattern_chunks, rest - 1) + 1;
        layout.first_chunks[file + 1] = layout.chunk_count;
    }
    return layout;
}

struct location layout_find(const struct layout *layout, int64_t chunk, int64_t likely_file)
{
    struct location place = {.file = likely_file};
    if (chunk < layout->first_chunks[place.file] || chunk >= layout->first_chunks[place.file + 1])
        place.file = last_at_most(layout->first_chunks, layout->file_count, chunk);
    int64_t repeats = chunk - layout->first_chunks[place.file];
    int64_t within = 0;
    if (layout->pattern_chunks > 1) {
        within = repeats % layout->pattern_chunks;
        repeats /= layout->pattern_chunks;
    }
    place.offset = repeats * layout->starts[layout->pattern_chunks] + layout->starts[within];
    place.length = smaller(layout->starts[within + 1] - layout->starts[within],
                           layout->files[place.file].size - place.offset);
    return place;
}

/* The area under x^-theta from 1 to x, and its inverse. */

static double area_up_to(double x, double theta)
{
    return theta == 1 ? log(x) : expm1((1 - theta) * log(x)) / (1 - theta);
}

static double end_of_area(double area, double theta)
{
    return exp(theta == 1 ? area : log1p((1 - theta) * area) / (1 - theta));
}

/* Rank k comes with a chance in proportion to k^-theta. A point is drawn under that curve and
 * rounded, and kept if it lies in a part of its strip whose area is exactly the rank's weight. This
 * is Hörmann and Derflinger's rejection-inversion, which needs no table. */
static int64_t draw_zipf_rank(struct chunk_order *order)
{
    for (;;) {
        double share = (double)(random_next(&order->random) >> 11) * 0x1p-53;
        double area = order->lowest_area + share * (order->highest_area - order->lowest_area);
        double x = end_of_area(area, order->theta);
        double rank = fmin(fmax(1, round(x)), (double)order->count);
        if (x >= rank || area >= area_up_to(rank + 0.5, order->theta) - pow(rank, -order->theta))
            return (int64_t)rank;
    }
}

struct chunk_order chunk_order_make(const struct bench_case *bench, int64_t first, int64_t count,
                                    uint64_t seed)
{
    struct chunk_order order = {ORDER_SEQUENTIAL, first, count, .random = seed,
                                .theta = load_zipf_theta(bench)};
    if (order.theta > 0) {
        order.kind = ORDER_ZIPF;
        /* The busy chunks are the same in every sample. */
        order.shuffle_key = random_mix((uint64_t)first + 1);
        order.lowest_area = area_up_to(1.5, order.theta) - 1;
        order.highest_area = area_up_to((double)count + 0.5, order.theta);
    } else if (bench->access == ACCESS_RANDOM) {
        order.kind = case_takes_each_once(bench) ? ORDER_EACH_ONCE : ORDER_UNIFORM;
    }
    return order;
}

int64_t chunk_order_next(struct chunk_order *order)
{
    int64_t turn = order->turn;
    order->turn = turn + 1 < order->count ? turn + 1 : 0;
    switch (order->kind) {
    case ORDER_EACH_ONCE:
        if (!turn)
            order->shuffle_key = random_next(&order->random);
        return order->first + random_place(turn, order->count, order->shuffle_key);
    case ORDER_UNIFORM:
        return order->first + random_below(&order->random, order->count);
    case ORDER_ZIPF:
        return order->first +
               random_place(draw_zipf_rank(order) - 1, order->count, order->shuffle_key);
    default:
        return order->first + turn;
    }
}
