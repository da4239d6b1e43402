/* Latencies as a sample carries them, and as a run shows them. */
#pragma once

#include "model/record.h"

/* Each is a list of [nanoseconds, count], or null. Only mixed work has reads and writes. */
struct histograms {
    struct value chunks;
    struct value syncs;
    struct value reads;
    struct value writes;
    struct value loop_delays;
};

struct latency_bin {
    double from_ns;
    double to_ns;
    int64_t count;
};
DEFINE_LIST(latency_bins, struct latency_bin);

enum {
    LATENCY_OF_CHUNKS,
    LATENCY_OF_SYNCS,
    LATENCY_OF_READS,
    LATENCY_OF_WRITES,
    LATENCY_OF_LOOP,
    LATENCY_PARTS
};

/* The histograms of several samples together. It starts zeroed. */
struct latency_pool {
    struct histogram *parts[LATENCY_PARTS]; /* each is NULL until a sample has some */
};

extern const struct record_type histograms_type, latency_bin_type;

struct run;

/* Adds one sample, which so many machines took together. Its own percentiles go into the run's
 * sample figures, which is what gives them an interval. */
void latency_pool_add(struct arena *arena, struct latency_pool *pool, struct run *run,
                      const struct histograms *machines, size_t count);
/* Sets the run's percentiles and distributions. */
void latency_pool_report(struct arena *arena, const struct latency_pool *pool, struct run *run);
