/* One thread per lane, kept from one iteration to the next. The caller's thread is lane 0. */
#pragma once

#include "worker/work.h"

#define THREAD_TEAM_MAX_THREADS 1024

struct thread_team;
typedef void thread_team_task(void *context, int64_t thread);

/* Caps the lanes at what a thread team can have, with a warning. */
void thread_team_limit_lanes(struct work *work);
/* The plan of a strategy that has one operation in each thread. */
void thread_team_plan_per_operation(struct work *work);
struct thread_team *thread_team_create(struct work *work, int64_t threads, thread_team_task *task,
                                       void *context);
/* A thread team with a thread per lane, which shares the numbers 0 to `count` - 1 out in each
 * round. */
typedef void thread_team_numbered_task(struct work *work, struct lane *lane, int64_t number);
struct thread_team *thread_team_create_for_tasks(struct work *work, int64_t count,
                                                 thread_team_numbered_task *perform);
/* Offers the task to every thread and returns when all that took it up are done. A thread that
 * wakes after the caller has run out of work sits the round out, so the task must share its work
 * out on demand. */
void thread_team_run(struct thread_team *thread_team);
