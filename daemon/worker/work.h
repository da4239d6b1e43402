/* One case as the worker sees it, and the two interfaces that carry it out. A workload says what is
 * done and proves that it was; a strategy says how. Neither times anything: harness.c does. */
#pragma once

#include "base/numbers.h"
#include "model/content.h"
#include "model/sample.h"
#include "os/os.h"

struct file {
    const char *path;
    int64_t size;
    struct content content;
};

/* One of the things in progress at once: a thread, or a slot of a queue. Each counts its work on a
 * cache line of its own. A sample reports these counts, never the planned ones. */
struct lane {
    _Alignas(64) int64_t bytes;
    int64_t operations;
    int64_t chunks;
    uint64_t coverage; /* for the workload's proof */
    char *buffer;      /* kept from one iteration to the next */
};

struct work {
    struct arena *arena; /* lasts as long as the process; for the main thread */
    const struct sample_request *request;
    const struct bench_case *bench;
    const struct native_workload *workload;
    const struct strategy *strategy; /* its plan may hand the work to another */
    bool started;                    /* an iteration has run */
    bool warming;
    bool checking;        /* the untimed iteration that checks everything */
    atomic_bool stopping; /* work in the background is no longer needed */

    /* From the request, which may have no files. A workload's set-up may change them. */
    struct file *files;
    int64_t file_count;
    int64_t largest_file;
    int64_t operations; /* in one iteration: files times passes */
    int64_t bytes;      /* in one iteration */
    int64_t alignment;  /* of direct I/O; 1 otherwise */

    /* A strategy's plan may change these. */
    int64_t chunk_size;
    int64_t lane_count;

    struct lane *lanes;
    void *workload_state;
    void *strategy_state;
    int64_t next_operation; /* for a strategy on one thread; 0 at the start of each iteration */

    /* Reported by the strategy. */
    struct map chosen;
    struct strings warnings;
    int64_t concurrency_reached;
    int64_t pool_round_trips;
    int64_t longest_stall_ns; /* stays 0 without an event loop */
    int64_t overslept_ns;     /* after the iteration's end, and so not part of its time */

    int64_t probe_due_ns; /* with `loop_delay`: on the steady clock during an iteration */
};

/* Does the task or operation with this number, and counts it in the lane. */
typedef void work_task(struct work *work, struct lane *lane, int64_t number);

struct strategy {
    const char *name;
    /* Optional: why it cannot run here, or NULL. */
    const char *(*obstacle)(void);
    /* Optional, off the clock: decides lanes and chunks. */
    void (*plan)(struct work *work);
    /* The first call sets up its threads or its ring, on the clock, as libuv does its pool. */
    void (*iterate)(struct work *work);
    /* With loop_iterate(): makes the first calls of an iteration. */
    void (*begin)(struct work *work);
};

/* Each workload's folder defines one, as NAME_native, in a file that only the worker links. The
 * functions are optional, and all but `perform` run off the clock. */
struct native_workload {
    const char *name;
    const struct strategy *const *strategies; /* ends with NULL */
    const struct native_workload
        *as_load;     /* optional: does the work when the request says `load` */
    bool names_files; /* the request gives only their sizes, and set_up their paths */
    /* Takes the whole sample, for work that other processes do. The rest is then not used. */
    void (*take_sample)(struct work *work, struct sample *sample);
    /* Before the strategy's plan: reads the settings. */
    void (*set_up)(struct work *work);
    /* After the plan, when the lanes exist. */
    void (*prepare)(struct work *work);
    /* Before each iteration. Its CPU time and its I/O are not counted. */
    void (*reset)(struct work *work);
    /* One operation with blocking calls. It is all that the two strategies below need. */
    work_task *perform;
    /* After each iteration: checks it and releases what it held. */
    void (*settle)(struct work *work);
    /* Adds counters of its own. */
    void (*report)(const struct work *work, struct sample *sample);
};

/* One operation after another, and the same on `concurrency` threads. */
extern const struct strategy sync_strategy;
extern const struct strategy threads_strategy;

/* The workloads that this worker was built with. Ends with NULL. cmd/registry.c defines it. */
extern const struct native_workload *const native_workloads[];

/* Reads a request from standard input, and answers it on standard output. */
void harness_run(struct arena *arena, struct sample *sample);
void protocol_send_result(const struct sample *sample);
/* Says that the timed part is next, and waits for the daemon's answer. */
void protocol_pause(void);
/* The counters that every sample has. */
void sample_add_cpu_usage(struct arena *arena, struct sample *sample, struct cpu_usage usage);

/* Sets the lanes to the concurrency asked for, or to `available` with a warning when that is less.
 * `what` names the available things, in the plural. */
void work_limit_lanes(struct work *work, int64_t available, const char *what);
/* The plan of a strategy that has one operation in each lane. */
void work_plan_lane_per_operation(struct work *work);
/* Records something that a strategy decided for itself. */
void work_choose(struct work *work, const char *name, struct value value);
enum latency_kind { LATENCY_OF_OPERATION, LATENCY_OF_SYNC, LATENCY_OF_PROBE, LATENCY_KINDS };

/* Counts how long a chunk or an operation took. Each thread has a histogram of its own. */
void latency_record(enum latency_kind kind, int64_t nanoseconds);
/* Records how late each probe that has come due is at this time. */
void probe_serve(struct work *work, int64_t now_ns);

/* A team of threads is kept from one iteration to the next. The caller's thread is number 0. */

/* What a thread does in one iteration. A thread that wakes after the caller has run out of work
 * skips the iteration, so the threads must take their work on demand. */
typedef void thread_team_task(struct work *work, int64_t thread);

/* Caps the lanes at the threads that a team can have, with a warning. */
void thread_team_limit_lanes(struct work *work);
/* A plan may call either of these: the threads are made on the clock, by the first iteration. The
 * second has a thread per lane, and they share out the tasks 0 to `count` - 1. */
void thread_team_start(int64_t threads, thread_team_task *task);
void thread_team_start_tasks(struct work *work, int64_t count, work_task *perform);
/* Wakes every thread, and returns when all that took part are done. */
void thread_team_iterate(struct work *work);

static inline const struct file *work_file(const struct work *work, int64_t operation)
{
    return &work->files[operation % work->file_count];
}

/* A worker measures one case and exits, so a failure is reported and ends the process. Any thread
 * may call these. `state` is the state that the run ends in. */
_Noreturn void protocol_fail(enum run_state state, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void protocol_fail_with_output(enum run_state state, const char *message,
                                         struct strings output);
_Noreturn void protocol_fail_call(const char *call, const char *path, int error_number);
/* For a file that is shorter or longer than the request says. */
_Noreturn void work_fail_resized(const struct file *file);

/* Passes on a call's result (a count or a descriptor), but fails on a negative errno. */
static inline int64_t protocol_check(int64_t result, const char *call, const char *path)
{
    if (result < 0)
        protocol_fail_call(call, path, (int)-result);
    return result;
}

/* Memory for data. From 128 KiB up it is a fresh mapping: recycled malloc memory is up to five
 * times faster at some sizes, and a sweep over sizes would measure the allocator. */
#define BUFFER_MAPPED_FROM (128 * KIB)

/* The smallest buffer that gets huge pages, given that size for the usual ones. A smaller buffer is
 * not rounded up to a larger page, since clearing 32 or 512 MiB would outweigh the work. */
static inline int64_t buffer_huge_from(int64_t with_usual_pages)
{
    int64_t page = memory_huge_page_size();
    return page > USUAL_HUGE_PAGE ? page : with_usual_pages;
}

struct buffer_style {
    int64_t offset;           /* from a page boundary */
    int64_t alignment;        /* of direct I/O, whose last request is rounded up to it */
    int64_t huge_from;        /* the smallest buffer that gets huge pages; 0 for none */
    bool beside_mapped_files; /* whose pages stay as large as the page cache has them */
};

struct buffer {
    char *data;
    void *base;
    int64_t mapped; /* bytes; 0 when `base` came from malloc */
};

/* Once per process: rules out the huge pages that the kernel might hand out unasked. */
void buffer_set_up(const struct buffer_style *style);
struct buffer buffer_allocate(const struct buffer_style *style, int64_t size);
/* Accepts a zeroed buffer, and leaves one. */
void buffer_release(struct buffer *buffer);
