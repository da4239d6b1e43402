/* What disturbed a case's samples: other processes, a hypervisor, or a CPU quota. */
#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <math.h>

/* A warning of other activity needs a rate and an amount, since a few ticks prove nothing. */
#define BUSY_CORES 0.3
#define STOLEN_CORES 0.05
#define MIN_OTHER_CPU (100 * MILLISECOND)
#define BUSY_IO_PER_SECOND (10 * MIB)
#define MIN_OTHER_IO (8 * MIB)

static void add_figure(struct measurement *measurement, const char *name, int64_t *total,
                       int64_t amount)
{
    *total += amount;
    sample_figures_add(measurement->arena, &measurement->run->sample_figures, name,
                       (double)larger(0, amount));
}

/* The kernel's threads write the journal, and copy, compress or encrypt what the case moves. The
 * system counts none of that as the worker's, so only what cannot be theirs is put down to others.
 */
void noise_add_sample(struct measurement *measurement, struct noise noise)
{
    if (!activity_has_cpu)
        return;
    struct noise_totals *totals = &measurement->noise;
    struct activity others = noise.others;
    enum cache_mode cache = measurement->run->bench.cache;
    bool uses_disk = measurement->prepared.dataset.made_by_case ||
                     measurement->prepared.dataset.changed_by_case || cache == CACHE_COLD ||
                     cache == CACHE_DIRECT || measurement->run->bench.alongside ||
                     measurement->checkout;
    bool writes = measurement->prepared.writes_output || measurement->run->bench.alongside ||
                  measurement->checkout;
    add_figure(measurement, "other_cpu_ns", &totals->other_cpu_ns,
               uses_disk ? others.user_cpu_ns : others.cpu_ns);
    totals->elapsed_ns += noise.elapsed_ns;
    if (activity_obstacle())
        return;
    add_figure(measurement, "steal_ns", &totals->steal_ns, others.steal_ns);
    add_figure(measurement, "other_io_bytes", &totals->other_io_bytes,
               others.read_bytes + (writes ? 0 : others.write_bytes));
    totals->extra_write_bytes += others.write_bytes;
    totals->throttled_samples += noise.throttled;
}

void noise_report(const struct measurement *measurement)
{
    struct noise_totals totals = measurement->noise;
    double elapsed = (double)totals.elapsed_ns;
    double cores = (double)larger(0, totals.other_cpu_ns) / elapsed;
    double stolen = (double)larger(0, totals.steal_ns) / elapsed;
    double io_rate = (double)larger(0, totals.other_io_bytes) / elapsed * SECOND;
    if (cores > BUSY_CORES && totals.other_cpu_ns > MIN_OTHER_CPU)
        WARN(measurement,
             "other processes kept %.1f cores busy; stop them, or measure when the machine is idle",
             cores);
    if (stolen > STOLEN_CORES && totals.steal_ns > MIN_OTHER_CPU)
        WARN(measurement,
             "the hypervisor took %.0f%% of a core away; use dedicated cores, or more samples",
             stolen * 100);
    if (io_rate > BUSY_IO_PER_SECOND && totals.other_io_bytes > MIN_OTHER_IO)
        WARN(measurement,
             "other processes moved %s to or from disks; stop them, or measure when the machine is "
             "idle",
             units_rate(io_rate).text);
    struct run *run = measurement->run;
    if (totals.throttled_samples)
        WARN(measurement,
             "the cgroup's CPU quota throttled %" PRId64 " of %zu samples, so their times include "
             "waiting for it; raise the quota or remove it",
             totals.throttled_samples, run->samples_ns.count);
    run_report_disturbance(measurement->arena, run);
    run->noise->note = activity_obstacle();
    run->noise->other_cpu_cores = to_thousandths(cores);
    if (activity_obstacle())
        return;
    run->noise->steal_cores = to_thousandths(stolen);
    run->noise->other_io_bytes_per_second = round(io_rate);
    if (measurement->prepared.writes_output)
        run->noise->extra_write_bytes_per_second =
            round((double)larger(0, totals.extra_write_bytes) / elapsed * SECOND);
    if (totals.throttled_samples)
        run->noise->throttled_samples = totals.throttled_samples;
}
