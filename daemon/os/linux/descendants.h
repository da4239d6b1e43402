/* The processes below this one, as /proc shows them. */
#pragma once

#include "base/list.h"

struct descendants {
    struct integers pids;
    int64_t threads;
};

/* It stops once it has found more than `max_threads`. */
struct descendants descendants_list(struct arena *arena, int64_t max_threads);
/* Quick, but it counts a page once for each process that has it. */
int64_t descendants_resident_bytes(struct descendants all);
/* Counts each page once. The kernel has to walk all page tables for that. */
int64_t descendants_proportional_bytes(struct descendants all);
