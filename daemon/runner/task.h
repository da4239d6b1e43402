/* A task is work on a target or a corpus, done in a process of its own. A call on a hung mount may
 * never return, not even for SIGKILL. A thread in such a call would keep the daemon from ending,
 * and its open files would hang every process that the daemon starts. A process can be left behind.
 *
 * The daemon sends a request as a line of JSON and then orders of one byte, and gets a line for
 * each event. The process ends when the daemon closes the connection or dies. */
#pragma once

#include "model/job.h"
#include "runner/host.h"

enum task_kind {
    TASK_PROBE = 1, /* asks a directory's file system for a sign of life, and describes its disk */
    TASK_SWEEP,     /* opens a target, and removes what a crash left in it */
    TASK_ADMIT,     /* admission_check_plan() */
    TASK_RUN,       /* runs a job */
};

struct task_request {
    enum task_kind kind;
    const char *subject; /* the path to probe, or the name of the target to sweep */
    struct assignment *job;
    int64_t deadline_ns;
    /* The process is a copy from start-up, so it is told what has been learned since. */
    struct map mounts;
    struct runtime_statuses runtimes;
};

/* After each event but the result, the process waits for TASK_GO_ON. */
enum task_event_kind {
    TASK_PROGRESS = 1,
    TASK_SAMPLE_BEGINS,
    TASK_SAMPLE_ENDS,
    TASK_MEET,
    TASK_FETCH,
    TASK_RESULT
};

struct task_event {
    enum task_event_kind kind;
    struct progress *progress;
    struct arrival *arrival;
    const char *commit; /* these two are what to fetch, and where to */
    const char *path;
    struct bisection *bisection;
    struct runs runs; /* those that had not ended are `timeout` without an error */
    bool stuck;       /* a worker could not be killed */
    struct map disk;
    const char *failure;
    const char *field;
    bool invalid; /* the failure is the fault of the spec */
};

enum task_order {
    TASK_GO_ON = 'g',
    TASK_START_AT = 's', /* a line with a `struct group_start` follows */
    TASK_FAILED = 'f',   /* a line with the `failure` of an event follows */
    TASK_CANCEL = 'c',
    TASK_GIVE_UP = 'u', /* send the runs as they are, whatever the job's thread waits for */
};

extern const struct record_type task_request_type, task_event_type;

/* The process's side, for fork_server_start(). */
void task_serve(void *host);
/* The same, for what fork_server_inherited_state() gave. */
void task_serve_anew(const char *state);

/* The daemon's side. A zeroed task is closed. */
struct task {
    bool open;
    struct channel channel;
    struct text received;
};

int task_start(struct task *task, const struct host *host, const struct task_request *request,
               struct error *error);
void task_order(struct task *task, enum task_order order);
void task_order_failure(struct task *task, const char *failure);
void task_order_start(struct task *task, const struct group_start *start);
/* Waits until a time on the steady clock, or until the optional `cancel` is requested. NULL without
 * an event. The task is closed when its process has ended. */
struct task_event *task_receive(struct arena *arena, struct task *task, int64_t until_ns,
                                const struct cancel_token *cancel);
void task_close(struct task *task);
