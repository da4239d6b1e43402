#include "model/latency.h"

#include "model/metric.h"

#include <math.h>

enum { BINS_PER_DOUBLING = 4 };

#define RECORD struct histograms
RECORD_TYPE(histograms_type, NULL, NULL) = {
    FIELD_NAMED("latency_histogram", chunks, OPTIONAL),
    FIELD_NAMED("sync_latency_histogram", syncs, OPTIONAL),
    FIELD_NAMED("read_latency_histogram", reads, OPTIONAL),
    FIELD_NAMED("write_latency_histogram", writes, OPTIONAL),
    FIELD_NAMED("loop_delay_histogram", loop_delays, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct latency_bin
RECORD_TYPE(latency_bin_type, "LatencyBin", "How many took about this long.") = {
    FIELD(from_ns, 0),
    FIELD(to_ns, 0),
    FIELD(count, 0),
    {0},
};

/* Empty for NULL. */
static struct figures percentiles_of(struct arena *arena, const struct histogram *histogram)
{
    static const struct figure shares[] = {{"min", 0},    {"p50", 0.5},    {"p90", 0.9},
                                           {"p99", 0.99}, {"p999", 0.999}, {"p9999", 0.9999},
                                           {"max", 1}};
    struct figures figures = {0};
    if (!histogram)
        return figures;
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        LIST_ADD(arena, &figures, {shares[i].name, histogram_quantile(histogram, shares[i].value)});
    LIST_ADD(arena, &figures, {"mean", round(histogram_mean(histogram))});
    return figures;
}

void latency_pool_add(struct arena *arena, struct latency_pool *pool, struct run *run,
                      const struct histograms *machines, size_t count)
{
    static const char *const prefixes[LATENCY_PARTS] = {"latency", "sync_latency", "read_latency",
                                                        "write_latency", "loop_delay"};
    for (size_t part = 0; part < LATENCY_PARTS; part++) {
        LOCAL_ARENA(scratch);
        struct histogram *own = ARENA_NEW(&scratch, struct histogram, 1);
        for (const struct histograms *each = machines; each < machines + count; each++)
            histogram_add_pairs(own, (struct value[]){each->chunks, each->syncs, each->reads,
                                                      each->writes, each->loop_delays}[part]);
        if (!own->total)
            continue;
        struct figures percentiles = percentiles_of(&scratch, own);
        FOR_EACH (percentile, percentiles) {
            const char *name = arena_printf(&scratch, "%s_%s", prefixes[part], percentile->name);
            if (metric_find(&scratch, name))
                sample_figures_add(arena, &run->sample_figures,
                                   arena_printf(&scratch, "%s_ns", name), percentile->value);
        }
        if (!pool->parts[part])
            pool->parts[part] = ARENA_NEW(arena, struct histogram, 1);
        histogram_merge(pool->parts[part], own);
    }
}

static double start_of_bin(double bin)
{
    return round(exp2(bin / BINS_PER_DOUBLING));
}

/* Empty for NULL. It leaves out the bins that are empty. */
static struct latency_bins bins_of(struct arena *arena, const struct histogram *histogram)
{
    LOCAL_ARENA(scratch);
    struct latency_bins bins = {0};
    struct values pairs =
        histogram ? histogram_to_pairs(&scratch, histogram).list : (struct values){0};
    FOR_EACH (pair, pairs) {
        double bin = floor(log2(fmax(1, value_number(pair->list.items[0]))) * BINS_PER_DOUBLING);
        if (!bins.count || bins.items[bins.count - 1].from_ns != start_of_bin(bin))
            LIST_ADD(arena, &bins, {start_of_bin(bin), start_of_bin(bin + 1), 0});
        bins.items[bins.count - 1].count += pair->list.items[1].integer;
    }
    return bins;
}

void latency_pool_report(struct arena *arena, const struct latency_pool *pool, struct run *run)
{
    run->latency_ns = percentiles_of(arena, pool->parts[LATENCY_OF_CHUNKS]);
    run->sync_latency_ns = percentiles_of(arena, pool->parts[LATENCY_OF_SYNCS]);
    run->read_latency_ns = percentiles_of(arena, pool->parts[LATENCY_OF_READS]);
    run->write_latency_ns = percentiles_of(arena, pool->parts[LATENCY_OF_WRITES]);
    run->loop_delay_ns = percentiles_of(arena, pool->parts[LATENCY_OF_LOOP]);
    run->latency_distribution = bins_of(arena, pool->parts[LATENCY_OF_CHUNKS]);
    run->sync_latency_distribution = bins_of(arena, pool->parts[LATENCY_OF_SYNCS]);
}
