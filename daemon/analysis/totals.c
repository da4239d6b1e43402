#include "analysis/totals.h"

#include "base/clock.h"
#include "base/units.h"

#include <math.h>

/* Of a sample's length. Starts that are further apart get a warning. */
#define LARGEST_SPREAD 0.1

#define RECORD struct client_share
PRIVATE_RECORD_TYPE(share_type, "ClientShare", "One machine's part in a total.") = {
    FIELD(machine, 0),
    FIELD(run_id, 0),
    FIELD(share, NULLABLE, "Of the group's work, from 0 to 1."),
    FIELD(bandwidth, NULLABLE, "Its median, over the same time as the total."),
    FIELD(latency_p99, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct total
RECORD_TYPE(total_type, "Total", "One case on all machines of a group.") = {
    FIELD(name, 0),
    FIELD(label, NULLABLE),
    FIELD(title, NULLABLE),
    FIELD(samples, 0, "Those that all the machines took."),
    NESTED(metrics, FIELD_RECORDS, estimate_type, BY_NAME,
           "Of timed work, while all were running. Of fixed work, from the first start to the last "
           "end."),
    FIELD(latency_ns, OPTIONAL, "The percentiles of all chunks of all machines."),
    FIELD(sync_latency_ns, OPTIONAL),
    FIELD(start_spread_ns, 0, "The most by which the starts of one sample can have differed."),
    NESTED(clients, FIELD_RECORDS, share_type, 0),
    FIELD(warnings, 0),
    {0},
};

/* Times count from the moment that the hub set. */
struct window {
    double from_ns;
    double to_ns;
};

/* Fixed work has no timeline, so nothing tells what a machine did in a part of its sample. The
 * whole span is then the only time for which the total is known. */
static struct window window_of(struct run_pointers runs, size_t sample)
{
    bool timed = runs.items[0]->bench.duration_ns;
    struct window window = {NAN, NAN};
    FOR_EACH (run, runs) {
        const struct group_sample *part = &(*run)->group_samples.items[sample];
        window.from_ns = (timed ? fmax : fmin)(window.from_ns, part->late_ns);
        window.to_ns = (timed ? fmin : fmax)(window.to_ns, part->late_ns + part->elapsed_ns);
    }
    return window;
}

/* The share of a machine's sample that it did within the window. */
static double share_within(const struct run *run, size_t sample, struct window window)
{
    const struct group_sample *part = &run->group_samples.items[sample];
    if (!run->bench.duration_ns)
        return 1;
    struct timeline_points points =
        run->timeline ? timeline_of_sample(run->timeline, sample) : (struct timeline_points){0};
    double all = figures_get(part->counts, "io_bytes");
    double left = all;
    double within = 0;
    double from_ns = part->late_ns;
    /* What the points do not cover, such as the chunks in flight at the end, counts as one more. */
    for (size_t i = 0; i <= points.count; i++) {
        double to_ns = i < points.count ? from_ns + (double)run->timeline->interval_ns
                                        : part->late_ns + part->elapsed_ns;
        double bytes = i < points.count ? points.items[i].bandwidth * (to_ns - from_ns) / SECOND
                                        : fmax(0, left);
        if (to_ns > from_ns)
            within += bytes * fmax(0, fmin(to_ns, window.to_ns) - fmax(from_ns, window.from_ns)) /
                      (to_ns - from_ns);
        left -= bytes;
        from_ns = to_ns;
    }
    return within / all;
}

static double spread_of(struct run_pointers runs, size_t sample)
{
    struct window starts = {NAN, NAN};
    FOR_EACH (run, runs) {
        const struct group_sample *part = &(*run)->group_samples.items[sample];
        starts.from_ns = fmin(starts.from_ns, part->late_ns - part->uncertainty_ns);
        starts.to_ns = fmax(starts.to_ns, part->late_ns + part->uncertainty_ns);
    }
    return starts.to_ns - starts.from_ns;
}

/* A total is worked out as a run of its own, which gives it every metric with its interval. */
struct summing {
    struct arena *arena;
    struct run_pointers runs;
    struct run whole;
    struct latency_pool latencies;
    struct numbers *bandwidths; /* of each machine */
    double *amounts;            /* bytes, or operations where the work moves none */
    double spread_ns;
};

static void add_sample(struct summing *summing, size_t sample)
{
    struct arena *arena = summing->arena;
    struct run_pointers runs = summing->runs;
    struct window window = window_of(runs, sample);
    double length_ns = window.to_ns - window.from_ns;
    summing->spread_ns = fmax(summing->spread_ns, spread_of(runs, sample));
    if (!(length_ns > 0))
        return;
    struct figures sums = {0};
    struct histograms *histograms = ARENA_NEW(arena, struct histograms, runs.count);
    for (size_t i = 0; i < runs.count; i++) {
        const struct group_sample *part = &runs.items[i]->group_samples.items[sample];
        double share = share_within(runs.items[i], sample, window);
        FOR_EACH (count, part->counts)
            figures_set(arena, &sums, count->name,
                        fmax(0, figures_get(sums, count->name)) + count->value * share);
        double bytes = figures_get(part->counts, "io_bytes") * share;
        summing->amounts[i] += bytes > 0 ? bytes : figures_get(part->counts, "io_operations");
        if (bytes > 0)
            LIST_ADD(arena, &summing->bandwidths[i], bytes / length_ns * SECOND);
        histograms[i] = part->latencies;
    }
    LIST_ADD(arena, &summing->whole.samples_ns, length_ns);
    FOR_EACH (sum, sums)
        if (sum->value > 0)
            sample_figures_add(arena, &summing->whole.sample_figures, sum->name, sum->value);
    latency_pool_add(arena, &summing->latencies, &summing->whole, histograms, runs.count);
}

static void add_clients(struct arena *arena, struct total *total, const struct summing *summing)
{
    double all = 0;
    for (size_t i = 0; i < summing->runs.count; i++)
        all += summing->amounts[i];
    for (size_t i = 0; i < summing->runs.count; i++) {
        const struct run *run = summing->runs.items[i];
        LIST_ADD(arena, &total->clients,
                 {run->machine, run->id, round(summing->amounts[i] / all * 1e4) / 1e4,
                  round(stats_median(summing->bandwidths[i])),
                  figures_get(run->latency_ns, "p99")});
    }
}

static void add_warnings(struct arena *arena, struct total *total, const struct summing *summing)
{
    if (total->start_spread_ns > LARGEST_SPREAD * stats_median(summing->whole.samples_ns))
        strings_add_note(arena, &total->warnings,
                         "the starts were up to %s apart, which is much for such short samples; "
                         "give a longer duration",
                         units_duration(total->start_spread_ns).text);
    if (!summing->runs.items[0]->bench.duration_ns)
        strings_add_note(arena, &total->warnings,
                         "fixed work ends at its own time on each machine, so this total counts "
                         "until the last has ended; give a duration to keep them all busy");
    FOR_EACH (run, summing->runs)
        if ((*run)->bench.cache == CACHE_WARM && run_direction(*run) == IO_READ)
            strings_add_note(arena, &total->warnings,
                             "each machine read from its own page cache; use cache \"direct\" to "
                             "reach the server");
}

/* It has no samples when the machines have none in common. */
static struct total total_of(struct arena *arena, struct run_pointers runs)
{
    LOCAL_ARENA(scratch);
    const struct run *first = runs.items[0];
    struct summing summing = {&scratch, runs,
                              .bandwidths = ARENA_NEW(&scratch, struct numbers, runs.count),
                              .amounts = ARENA_NEW(&scratch, double, runs.count)};
    record_init(&run_type, &summing.whole);
    summing.whole.bench = first->bench;
    size_t samples = SIZE_MAX;
    FOR_EACH (run, runs)
        samples = (*run)->group_samples.count < samples ? (*run)->group_samples.count : samples;
    for (size_t sample = 0; sample < samples; sample++)
        add_sample(&summing, sample);
    latency_pool_report(arena, &summing.latencies, &summing.whole);

    struct total total = {first->name,
                          first->label,
                          first->title,
                          (int64_t)summing.whole.samples_ns.count,
                          .latency_ns = summing.whole.latency_ns,
                          .sync_latency_ns = summing.whole.sync_latency_ns,
                          .start_spread_ns = round(summing.spread_ns)};
    for (const struct metric *metric = metric_table; metric->name; metric++)
        if (metric != DEFAULT_METRIC && metric_is_sampled(metric, &summing.whole))
            LIST_ADD(arena, &total.metrics, metric_estimate(metric, &summing.whole));
    add_clients(arena, &total, &summing);
    add_warnings(arena, &total, &summing);
    return total;
}

struct totals totals_of(struct arena *arena, struct matrix_columns machines)
{
    struct totals totals = {.items = ARENA_NEW(arena, struct total, 0)};
    for (size_t position = 0; machines.count && position < machines.items[0].runs.count;
         position++) {
        struct run_pointers runs = {0};
        /* A user may have deleted a run, so the positions alone do not match the cases. */
        const struct run *first = machines.items[0].runs.items[position];
        FOR_EACH (machine, machines)
            FOR_EACH (run, machine->runs)
                if (runs.count == (size_t)(machine - machines.items) &&
                    string_is((*run)->name, first->name) && string_is((*run)->label, first->label))
                    LIST_ADD(arena, &runs, *run);
        struct total total =
            runs.count == machines.count ? total_of(arena, runs) : (struct total){0};
        if (total.samples)
            LIST_ADD(arena, &totals, total);
    }
    return totals;
}
