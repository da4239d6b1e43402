/* A sample is what one worker process measured. docs/worker-protocol.md describes each member of a
 * request and of its answer. */
#pragma once

#include "model/machine.h"
#include "model/run.h"

#define WORKER_PROTOCOL 1

enum request_mode { REQUEST_SAMPLE, REQUEST_CHECK, REQUEST_DESCRIBE };

/* The files DIRECTORY/first, DIRECTORY/first+1 and so on, all of one size. */
struct file_group {
    const char *directory;
    int64_t size;
    int64_t first;
    int64_t count;
};
DEFINE_LIST(file_groups, struct file_group);

struct listed_file {
    const char *path;
    int64_t size;
};
DEFINE_LIST(listed_files, struct listed_file);

/* What the worker needs to run a project's commands. The paths are as the worker sees them. */
struct command_request {
    struct benchmark benchmark;
    const char *directory;
    struct strings variables;
    struct strings folders; /* all that the commands may write to */
    const char *printed;    /* optional: a file for the standard output of `run` */
    bool in_sandbox;
    bool is_build;
    int64_t timeout_ns; /* these three are for each command */
    int64_t memory_limit;
    int64_t disk_limit;
    int64_t disk_used;
};

/* Takes NAME=VALUE, which replaces any earlier value. */
void command_request_set(struct arena *arena, struct command_request *request,
                         const char *variable);

struct sample_request {
    int64_t protocol;
    enum request_mode mode;
    struct bench_case bench;
    struct file_groups file_groups;
    struct listed_files files;
    const char *output_directory;
    int64_t alignment;
    int64_t pool_size;
    int64_t io_delay_ns;
    int64_t warmup_iterations;
    int64_t warmup_ns;
    int64_t iterations;
    int64_t min_duration_ns;
    bool pause;
    bool load;
    bool writes;      /* of a load */
    bool in_place;    /* it writes into files that exist */
    bool any_content; /* the files are not ours, so reads are checked against plain ones */
    int64_t timeline_points;
    bool in_background;    /* it says when it begins, and goes on until it gets a line */
    struct strings drives; /* whose queues it watches */
    struct command_request *command;
};

/* The counts are totals over the timed iterations. What a worker cannot tell is NONE or NaN. */
struct sample {
    const char *kind; /* of runtime, as it says itself */
    const char *version;
    struct map versions;
    struct unavailable_strategies unavailable;
    bool verified;
    int64_t iterations;
    double elapsed_ns;
    int64_t bytes;
    int64_t operations;
    int64_t checksum; /* optional: see workload_check_checksum() */
    struct figures counters;
    double peak_rss_bytes;
    double rss_growth_bytes;
    double concurrency_reached;
    double written_resident_fraction; /* in the page cache after a checked direct write */
    double warmup_bytes;
    double device_queue_ns; /* as drive_queued_ns() counts */
    struct histograms latencies;
    struct timeline *timeline;
    struct map chosen;
    struct strings warnings;
};

enum worker_event_kind { EVENT_READY = 1, EVENT_RESULT, EVENT_ERROR };

/* One line of a worker's output. */
struct worker_event {
    enum worker_event_kind kind;
    enum run_state state;  /* of an error */
    const char *message;   /* of an error */
    struct strings output; /* of an error: the last lines of a command */
    struct sample sample;  /* of a result */
};

extern const struct record_type sample_request_type, sample_type, worker_event_type;
