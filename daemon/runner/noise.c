#include "runner/noise.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"
#include "stats/disturbance.h"

#include <math.h>

/* A warning needs both the rate and the amount, since a few ticks prove nothing. */
#define BUSY_CORES 0.3
#define STOLEN_CORES 0.05
#define LEAST_CPU (100 * MILLISECOND)
#define BUSY_IO_PER_SECOND (10 * MIB)
#define LEAST_IO (8 * MIB)

void noise_add(struct noise *total, struct noise sample)
{
    total->others.cpu_ns += sample.others.cpu_ns;
    total->others.steal_ns += sample.others.steal_ns;
    total->others.io_bytes += sample.others.io_bytes;
    total->elapsed_ns += sample.elapsed_ns;
}

static void report_machine(json_t *report, struct noise total, json_t *warnings)
{
    double elapsed = (double)total.elapsed_ns;
    double cores = (double)larger(0, total.others.cpu_ns) / elapsed;
    double stolen = (double)larger(0, total.others.steal_ns) / elapsed;
    double io_rate = (double)larger(0, total.others.io_bytes) / elapsed * SECOND;
    json_set_figure(report, "other_cpu_cores", round(cores * 1000) / 1000);
    json_set_figure(report, "steal_cores", round(stolen * 1000) / 1000);
    json_set_figure(report, "other_io_bytes_per_second", round(io_rate));

    if (cores > BUSY_CORES && total.others.cpu_ns > LEAST_CPU)
        json_add_note(
            warnings,
            "other processes kept %.1f cores busy; stop them, or measure when the machine is idle",
            cores);
    if (stolen > STOLEN_CORES && total.others.steal_ns > LEAST_CPU)
        json_add_note(
            warnings,
            "the hypervisor took %.0f%% of a core away; use dedicated cores, or more samples",
            stolen * 100);
    if (io_rate > BUSY_IO_PER_SECOND && total.others.io_bytes > LEAST_IO)
        json_add_note(warnings,
                      "other processes moved %s to or from disks; stop them, or measure when the "
                      "machine is idle",
                      units_rate(io_rate).text);
}

json_t *noise_report(struct noise total, const json_t *samples_ns, json_t *warnings)
{
    json_t *report = json_object();
    report_machine(report, total, warnings);
    stats_report_disturbance(report, samples_ns, warnings);
    return report;
}
