/* Threads that are kept from one iteration to the next. The caller's thread is number 0. */
#pragma once

#include "worker/work.h"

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
