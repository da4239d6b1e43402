/* Where a load's chunks lie, and in which order they are taken. All the chunks of all the files are
 * numbered in a row, so every kind of access only has to pick a number. */
#pragma once

#include "worker/work.h"

/* Each file is cut by repeating one pattern of sizes, so no two chunks overlap. */
struct layout {
    const struct file *files;
    int64_t file_count;
    int64_t *first_chunks; /* of each file, and then the count of all */
    int64_t *starts;       /* of each chunk in the pattern, and then the pattern's bytes */
    int64_t pattern_chunks;
    int64_t chunk_count;
    int64_t largest_chunk;
};

struct location {
    int64_t file;
    int64_t offset;
    int64_t length;
};

struct layout layout_make(const struct work *work);
/* `likely_file` is tried first. */
struct location layout_find(const struct layout *layout, int64_t chunk, int64_t likely_file);

enum order_kind { ORDER_SEQUENTIAL, ORDER_EACH_ONCE, ORDER_UNIFORM, ORDER_ZIPF };

/* Picks among `count` chunks from `first` on. A round is `count` picks. */
struct chunk_order {
    enum order_kind kind;
    int64_t first;
    int64_t count;
    int64_t turn; /* within the round */
    uint64_t random;
    uint64_t shuffle_key;
    double theta;
    double lowest_area;
    double highest_area;
};

struct chunk_order chunk_order_make(const struct bench_case *bench, int64_t first, int64_t count,
                                    uint64_t seed);
int64_t chunk_order_next(struct chunk_order *order);
