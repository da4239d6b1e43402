/* A thread that repeats one step: when the step asks for it, and whenever it is woken. */
#pragma once

#include "os/os.h"

#include <pthread.h>

#define TICKER_WHEN_WOKEN INT64_MAX

/* Returns the nanoseconds until the next step. A long step watches `stop`. */
typedef int64_t ticker_step(void *context, const struct cancel_token *stop);

/* A zeroed ticker may be woken and stopped, to no effect. */
struct ticker {
    ticker_step *step;
    void *context;
    struct cancel_token stop;
    struct cancel_token wake;
    pthread_t thread;
    atomic_bool ready;
    bool running;
};

/* The first step runs at once. */
int ticker_start(struct ticker *ticker, ticker_step *step, void *context, struct error *error);
/* From any thread, until ticker_fini(). A step in progress is followed by another. */
void ticker_wake(struct ticker *ticker);
/* Waits for the step in progress. */
void ticker_stop(struct ticker *ticker);
void ticker_fini(struct ticker *ticker);
