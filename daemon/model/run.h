/* Cases, which say what to measure, and runs, which hold the results. */
#pragma once

#include "model/code.h"
#include "model/latency.h"
#include "model/profile.h"
#include "model/project.h"
#include "model/timeline.h"
#include "stats/stats.h"

/* In each of these enums, 0 means that the setting does not apply to the case. */
enum cache_mode { CACHE_WARM = 1, CACHE_COLD, CACHE_DIRECT };
enum access_order { ACCESS_SEQUENTIAL = 1, ACCESS_RANDOM };
enum fsync_mode { FSYNC_NONE = 1, FSYNC_FILE, FSYNC_CHUNK };
enum sync_call { SYNC_FSYNC = 1, SYNC_FDATASYNC, SYNC_O_DSYNC, SYNC_O_SYNC };
enum buffer_mode { BUFFER_KEEP = 1, BUFFER_FREE, BUFFER_CONCAT, BUFFER_CONCAT_FREE, BUFFER_REUSE };
enum encoding { ENCODING_NONE = 1, ENCODING_UTF8 };
/* The words that some settings take in place of a number. The number is then 0. */
enum concurrency_word { CONCURRENCY_UNBOUNDED = 1 };
enum pool_word { POOL_MATCH = 1 };
enum chunk_word { CHUNK_WHOLE = 1, CHUNK_AUTO };

/* A case is one combination of settings: what is measured, and how. The fields are the settings
 * that several workloads share, and are 0 where they do not apply. A workload reads its own
 * settings from the map, into a struct of its own. */
struct bench_case {
    struct map settings; /* all of them, in stored form; empty for an imported run */
    const char *workload;
    const char *runtime;
    const char *runtime_kind; /* NULL when the runtime's name says it */
    const char *strategy;
    const char *target;
    const char *corpus;
    struct integers file_sizes;
    int64_t copies;
    int64_t passes;
    int64_t concurrency;
    int64_t pool_size;
    int64_t chunk_size;
    int64_t buffer_offset;
    int64_t warmup_iterations;
    int64_t warmup_ns;
    int64_t duration_ns;
    int64_t max_passes;
    int64_t read_percent;
    int64_t submitters;
    int64_t sync_every;
    int64_t rate;          /* in chunks a second */
    const char *byte_rate; /* or else as text, such as "100MiB/s" */
    struct map chunk_mix;
    const char *distribution;
    const char *alongside;
    const char *benchmark;
    const char *revision;
    struct map parameters;
    enum sync_call sync_call;
    enum concurrency_word concurrency_word;
    enum pool_word pool_word;
    enum chunk_word chunk_word;
    enum access_order access;
    enum fsync_mode fsync;
    enum buffer_mode buffer;
    enum encoding encoding;
    enum cache_mode cache;
    bool overwrite;
    bool preallocate;
    bool steady_state;
    bool huge_pages;
    bool latency;
    bool loop_delay;
};

/* Of one pass over a case's files. Sums stop at INT64_MAX. */
struct file_totals {
    int64_t count;
    int64_t bytes;
    int64_t largest;
};

/* Of the files that `file_sizes` and `copies` describe. */
struct file_totals case_file_totals(const struct bench_case *bench);
/* The largest buffer that a case which reads or writes those files needs. */
int64_t case_largest_buffer(const struct bench_case *bench);

/* The time that a timed sample and its ramp must take. 0 for fixed work. */
int64_t case_planned_duration(const struct bench_case *bench);
bool case_has_rate(const struct bench_case *bench);
/* Of a `rate` that is given in bytes; otherwise 0. */
double case_bytes_per_second(const struct bench_case *bench);
/* Whether a round of its files moves every chunk exactly once. */
bool case_takes_each_once(const struct bench_case *bench);
/* Whether writes wait for the disk before a file's end. */
bool case_syncs_chunks(const struct bench_case *bench);

/* A case of a job, with its names. */
struct planned_case {
    struct bench_case bench;
    const char *label;
    const char *unsupported;       /* why no machine could run it, or NULL */
    const char *unsupported_field; /* the setting at fault; it is not stored or sent */
    const char *series_key;
    const char *name;
    const char *work;
    const char *title;
    struct code *code; /* of a case that runs a project's code; the hub sets it */
};
DEFINE_LIST(planned_cases, struct planned_case);

/* Sets a case apart from those with the same settings. `value` is JSON. */
void case_extend_series_key(struct arena *arena, struct planned_case *planned, const char *name,
                            const char *value);

/* The most cases that run at once through `alongside`. */
#define MAX_CASES_AT_ONCE 16
/* The positions of the cases that run throughout this one's samples: the one that it names, the one
 * that this names in turn, and so on until a case comes again. */
struct integers cases_alongside(struct arena *arena, struct planned_cases cases, size_t position);

enum run_state {
    RUN_UNFINISHED, /* only while the runner has it */
    RUN_DONE,
    RUN_FAILED,
    RUN_TIMEOUT,
    RUN_OOM,
    RUN_UNSUPPORTED,
    RUN_CANCELLED,
};

struct run_cache {
    enum cache_mode requested;
    enum answer achieved;
    double resident_fraction;
    double storage_read_bytes;
    int64_t retaken_samples;
};

struct run_noise {
    double other_cpu_cores;
    double steal_cores;
    double other_io_bytes_per_second;
    double extra_write_bytes_per_second;
    int64_t throttled_samples;
    double drift_ratio;
    struct integers outliers;
    const char *note;
};

enum io_direction { IO_UNKNOWN, IO_READ, IO_WRITE, IO_BOTH };
enum better { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER };

/* What a tool says about one of its counters. */
struct counter_unit {
    const char *name;
    const char *unit; /* optional */
    enum better better;
};
DEFINE_LIST(counter_units, struct counter_unit);

/* One metric of a run. */
struct estimate {
    const char *name;
    double median;
    double ci_low;
    double ci_high;
    const char *unit;
    enum better better;
};
DEFINE_LIST(estimates, struct estimate);

/* What is left of a run's samples once they are dropped. */
struct dropped_samples {
    int64_t count;
    struct estimates metrics; /* those that came from the samples */
};

/* SNIA's rule looks at so many rounds, and gives up after so many. */
enum { STEADY_ROUNDS = 5, MAX_STEADY_ROUNDS = 25 };

struct steady_state {
    bool reached;
    int64_t rounds;
};

/* One machine's part in a sample that a group took together. */
struct group_sample {
    double late_ns;        /* after the moment that the hub set */
    double uncertainty_ns; /* of that moment on this machine's clock */
    double elapsed_ns;
    struct figures counts; /* io_bytes, io_operations and the same by direction, in all */
    struct histograms latencies;
};
DEFINE_LIST(group_samples, struct group_sample);

/* All the samples of one case in one job. run.c says what each field means. A figure that is not
 * known is NaN. */
struct run {
    const char *id;
    const char *job_id;
    const char *series_id;
    const char *machine;
    const char *platform;
    struct origin origin;
    int64_t started_at;

    const char *name;
    const char *label;
    const char *title;
    const char *work;
    struct bench_case bench;
    struct code *code;
    const char *result;
    int64_t case_position; /* NONE when it is the run's own position */
    struct map chosen;
    const char *source;
    enum run_state state;
    const char *error;
    struct strings output;

    struct numbers samples_ns;
    struct sample_figures sample_figures;
    struct dropped_samples *dropped; /* NULL while it has them */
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
    struct figures sync_latency_ns;
    struct figures loop_delay_ns;
    struct figures read_latency_ns;
    struct figures write_latency_ns;
    struct latency_bins latency_distribution;
    struct latency_bins sync_latency_distribution;
    struct timeline *timeline;
    struct cliff *cliff;
    struct steady_state *steady_state;
    struct group_samples group_samples;
    double device_queue_depth;
    enum io_direction direction;
    double peak_rss_bytes;
    double rss_growth_bytes;
    double concurrency_reached;
    double output_bytes;
    struct figures counters;
    struct counter_units counter_units;
    struct estimates metrics; /* only while a reply is written */

    struct run_cache cache;
    bool verified;
    bool shared;
    bool interrupted;
    bool shared_reference;
    struct run_noise *noise;
    struct profile *profile;
    struct strings warnings;
    struct strings unmeasured;
    struct map conditions;
};
DEFINE_LIST(runs, struct run);

/* Gives the run the case and the names that its job planned for it. */
void run_set_case(struct run *run, const struct planned_case *planned);
/* Its place in the history of its series: when it began, or else the time of its commit. */
int64_t run_point_time(const struct run *run);
/* Its case, with the commit in place of the revision as it was typed. */
struct bench_case run_pinned_case(struct arena *arena, const struct run *run);
/* Sets `time_ns` and the margin of error from the samples. */
void run_summarise_time(struct run *run);
/* Looks for drift and outliers among the samples. Sets them in `noise`, which is made if need be,
 * and warns of each. */
void run_report_disturbance(struct arena *arena, struct run *run);
/* The same without the drift, for samples that are not in the order of time. */
void run_report_outliers(struct arena *arena, struct run *run);
/* Dropped ones count too. An imported run may have samples of other figures and none of time. */
size_t run_sample_count(const struct run *run);
/* Puts what the samples say of each metric in their place. Does nothing to a run without any. */
void run_drop_samples(struct arena *arena, struct run *run);
/* What it reached of the `rate` of its case, or NaN. From RATE_KEPT_UP on, it kept up. */
double run_share_of_rate(const struct run *run);
#define RATE_KEPT_UP 0.99
/* What each sample cost: its time, or for timed work the time that a byte took. */
struct numbers run_costs(struct arena *arena, const struct run *run);
/* Which way it moves data. */
enum io_direction run_direction(const struct run *run);
/* Its title, or its name if it has none. */
const char *run_title(const struct run *run);
/* Its times are not those of its whole work, but those that one MiB took. */
bool run_is_timed_per_mib(const struct run *run);
/* Whether it is a point of its series: done, undisturbed, and in the cache state it asked for. */
bool run_is_usable(const struct run *run);
/* For a run from outside that run_type has read: NULL, or the member that makes it useless. */
const char *run_find_flaw(const struct run *run);

extern const struct record_type bench_case_type, planned_case_type, estimate_type,
    dropped_samples_type, run_type;
extern const char *const better_names[];
extern const char *const cache_mode_names[];
extern const char *const run_state_names[];
