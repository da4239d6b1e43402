/* One thread per lane, kept from one iteration to the next. The caller's thread is lane 0. */
#pragma once

#include "worker/work.h"

#define CREW_MOST_THREADS 1024

struct crew;
typedef void crew_task(void *context, int64_t thread);

/* Caps the lanes at what a crew can have, with a warning. */
void crew_limit_lanes(struct work *work);
/* The plan of a strategy that has one operation in each thread. */
void crew_plan_per_operation(struct work *work);
struct crew *crew_create(struct work *work, int64_t threads, crew_task *task, void *context);
/* A crew with a thread per lane, which shares the numbers 0 to `count` - 1 out in each round. */
typedef void crew_numbered_task(struct work *work, struct lane *lane, int64_t number);
struct crew *crew_create_for_tasks(struct work *work, int64_t count, crew_numbered_task *perform);
/* Offers the task to every thread and returns when all that took it up are done. A thread that
 * wakes after the caller has run out of work sits the round out, so the task must share its work
 * out on demand. */
void crew_run(struct crew *crew);
