/* A run is all the samples of one case in one job, with the figures that follow from them. */
#pragma once

#include "model/case.h"
#include "stats/summary.h"

enum run_state {
    RUN_UNFINISHED, /* only while the runner has it */
    RUN_DONE,
    RUN_FAILED,
    RUN_TIMEOUT,
    RUN_OOM,
    RUN_UNSUPPORTED,
    RUN_CANCELLED,
};

extern const char *const run_state_names[];

struct run_cache {
    enum cache_mode requested;
    enum answer achieved;
    double resident_fraction;
    double storage_read_bytes;
};

struct run_noise {
    double other_cpu_cores;
    double steal_cores;
    double other_io_bytes_per_second;
    double drift_ratio;
    struct integers outliers;
};

/* run.c says what each field means. A figure that is not known is NaN. */
struct run {
    const char *id;
    const char *job_id;
    const char *series_id;
    const char *machine;
    const char *platform;
    int64_t started_at;

    const char *name;
    const char *label;
    const char *title;
    const char *work;
    struct bench_case bench;
    struct map chosen;
    const char *source;
    enum run_state state;
    const char *error;

    struct numbers samples_ns;
    struct sample_figures sample_figures;
    double source_sample_count;
    double iterations;
    struct summary time_ns;
    double margin_of_error_percent;
    double iterations_per_second;
    double bytes;
    double operations;
    double bytes_per_second;
    double operations_per_second;
    double io_operations_per_second;
    struct figures latency_ns;
    double peak_rss_bytes;
    double rss_growth_bytes;
    double concurrency_reached;
    double output_bytes;
    struct figures counters;

    struct run_cache cache;
    bool verified;
    bool shared;
    bool interrupted;
    struct run_noise *noise;
    struct strings warnings;
    struct map conditions;
};
DEFINE_LIST(runs, struct run);

extern const struct record_type run_type;

/* Gives the run the case and the names that its job planned for it. */
void run_set_case(struct run *run, const struct planned_case *planned);
/* Sets `time_ns` and the margin of error from the samples. */
void run_summarise_time(struct run *run);
/* Looks for drift and outliers among the samples. Sets them in `noise`, which is made if need be,
 * and warns of each. */
void run_report_disturbance(struct arena *arena, struct run *run);
/* Whether it is a point of its series: done, undisturbed, and in the cache state it asked for. */
bool run_is_usable(const struct run *run);
/* For a run from outside that run_type has read: NULL, or the member that makes it useless. */
const char *run_find_flaw(const struct run *run);
