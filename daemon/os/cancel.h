/* Tells blocking work on another thread to give up, and wakes it if it is waiting. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct cancel_token {
    atomic_bool requested;
    int fd;              /* readable once requested */
    int64_t deadline_ns; /* on the steady clock; belongs to the working thread */
};

int cancel_init(struct cancel_token *cancel);
void cancel_fini(struct cancel_token *cancel);
void cancel_reset(struct cancel_token *cancel);
void cancel_request(struct cancel_token *cancel);
bool cancel_requested(const struct cancel_token *cancel);
/* Requested, or past the deadline. NULL is never due. */
bool cancel_due(const struct cancel_token *cancel);
/* Sleeps unless cancelled meanwhile; returns cancel_due(). */
bool cancel_sleep(const struct cancel_token *cancel, int milliseconds);
