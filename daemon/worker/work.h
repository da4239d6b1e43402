/* One case as the worker sees it, and the two interfaces that carry it out. A workload says what is
 * done and proves that it was; a strategy says how. Neither touches a clock: harness.c does. */
#pragma once

#include "base/json.h"
#include "model/content.h"

#define UNBOUNDED INT64_MAX

struct file {
    char *path;
    int64_t size;
    struct content content;
};

/* One of the things in progress at once: a thread, or a slot of a queue. Each counts for itself, on
 * a cache line of its own. */
struct lane {
    _Alignas(64) int64_t bytes;
    int64_t operations;
    int64_t chunks;
    uint64_t coverage;
    char *buffer; /* for `buffer: reuse` */
};

struct work {
    json_t *settings;
    bool warming;
    bool checking; /* the untimed iteration that checks every chunk */

    struct file *files;
    int64_t file_count;
    int64_t largest_file;
    int64_t operations; /* files times passes */
    int64_t bytes;      /* in one iteration */
    int64_t alignment;  /* of direct I/O; 1 otherwise */

    int64_t pool_size;
    int64_t io_delay_ns;
    char *output_directory;

    /* From the settings; a strategy's plan may change them. */
    int64_t concurrency;
    int64_t chunk_size;
    int64_t lane_count;
    bool huge_pages;
    int64_t huge_pages_from; /* 0 for every buffer that can have them */
    bool maps_files;
    bool reads_ahead;    /* asks the kernel for more of that than usual */
    bool reserves_space; /* for a file, before it is written */
    bool writes_behind;  /* starts the write-back of what it has written so far */

    struct lane *lanes;
    void *workload_state;
    void *strategy_state;

    /* Reported by the strategy. */
    json_t *chosen;
    json_t *warnings;
    int64_t concurrency_reached;
    int64_t pool_round_trips;
    int64_t completed_steps;
    int64_t longest_stall_ns; /* stays 0 without an event loop */
};

struct workload {
    /* Off the clock, after the strategy's plan. */
    void (*prepare)(struct work *work);
    /* Optional, off the clock, before each iteration. */
    void (*reset)(struct work *work);
    /* Optional, off the clock, after each iteration: checks it and releases what it held. */
    void (*settle)(struct work *work);
};

struct strategy {
    const struct workload *workload;
    /* Optional: why it cannot run here, or NULL. */
    const char *(*obstacle)(void);
    /* Optional, off the clock: decides lanes and chunks. */
    void (*plan)(struct work *work);
    /* Optional: starts threads or rings. Part of the first iteration, as libuv's pool is. */
    void (*start)(struct work *work);
    void (*iterate)(struct work *work);
};

void work_init(struct work *work, const json_t *request);
void work_make_lanes(struct work *work);
/* Sets the lanes to the concurrency asked for, or to `available` with a warning when that is less.
 * `what` names the available things, in the plural. */
void work_limit_lanes(struct work *work, int64_t available, const char *what);
/* The plan of a strategy that has one operation in each lane. */
void work_plan_lane_per_operation(struct work *work);
/* Chunks in one iteration; an empty file counts as one. */
int64_t work_count_chunks(const struct work *work);
/* The processors that this process may run on. */
int64_t work_count_processors(void);

static inline const struct file *work_file(const struct work *work, int64_t operation)
{
    return &work->files[operation % work->file_count];
}
