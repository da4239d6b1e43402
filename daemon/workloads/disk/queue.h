/* The strategies in which one thread keeps `concurrency` chunks in flight. They differ only in the
 * queue of the kernel's that takes their calls. */
#pragma once

#include "worker/work.h"

struct call_queue_type {
    void *(*open)(int64_t depth);
    void (*add)(void *calls, struct aio_call call);
    /* Sends what was added, and waits for a call to end. Returns how many have. */
    int64_t (*finish)(void *calls, struct aio_end *ends);
};

void queue_plan(struct work *work);
/* Returns the most calls that were in progress at once. */
int64_t queue_iterate(struct work *work, const struct call_queue_type *type);

/* aio.c. Loads use these too. */
const char *aio_obstacle(void);
const char *iocp_obstacle(void);
/* Passes on the result of sending or finishing calls, but fails on a negative errno. */
int64_t aio_check_result(int64_t result);
struct aio_queue *aio_open(int64_t depth);
/* Whether the system has the case's calls in progress at once. The second warns if not. */
bool aio_overlaps(const struct work *work);
void aio_check_overlap(struct work *work, int64_t depth);
