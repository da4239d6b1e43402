/* Shares libuv's pool among kinds of work, so that no kind can take all of its threads. What finds
 * its lane full waits on the loop, without a thread. Everything here runs on the loop's thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>
#include <uv.h>

enum lane_kind {
    LANE_READS,
    LANE_WRITES,
    LANE_HEARTBEATS, /* agents' polls and progress, which keep their leases */
    LANE_DRY_RUNS,
    LANE_IMPORTS,
    LANE_COUNT
};

/* Set the first three members, and the request's data. */
struct lane_work {
    uv_work_t request;
    uv_work_cb run;
    uv_after_work_cb done;
    struct lane *lane;
    bool queued;
    int64_t queued_ns;
    TAILQ_ENTRY(lane_work) link;
};

struct lane {
    uv_loop_t *loop;
    int free_threads;
    int64_t moved_ns; /* when work last began */
    TAILQ_HEAD(, lane_work) queue;
};

/* The size that the pool needs. */
int lanes_count_threads(void);
void lane_init(struct lane *lane, uv_loop_t *loop, enum lane_kind kind);
void lane_submit(struct lane *lane, struct lane_work *work);
/* Takes back work that is still `queued`. */
void lane_withdraw(struct lane_work *work);
/* How long the oldest queued work has waited, or 0. */
int64_t lane_delay_ns(const struct lane *lane);
