/* Tells blocking work on another thread to give up, and wakes it if it is waiting. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct halt {
    atomic_bool requested;
    int fd;              /* readable once requested */
    int64_t deadline_ns; /* on the steady clock; belongs to the working thread */
};

int halt_init(struct halt *halt);
void halt_fini(struct halt *halt);
void halt_reset(struct halt *halt);
void halt_request(struct halt *halt);
bool halt_requested(const struct halt *halt);
/* Requested, or past the deadline. NULL is never due. */
bool halt_due(const struct halt *halt);
/* Sleeps unless halted meanwhile; returns halt_due(). */
bool halt_sleep(const struct halt *halt, int milliseconds);
