/* One thread per lane, kept from one iteration to the next. The caller's thread is lane 0. */
#pragma once

#include "worker/work.h"

#define CREW_MOST_THREADS 1024

struct crew;
typedef void crew_task(void *context, int64_t thread);

/* Caps the lanes at what a crew can have, with a warning. */
void crew_limit_lanes(struct work *work);
struct crew *crew_create(struct work *work, int64_t threads, crew_task *task, void *context);
/* Offers the task to every thread and returns when all that took it up are done. A thread that
 * wakes after the caller has run out of work sits the round out, so the task must share its work
 * out on demand. */
void crew_run(struct crew *crew);
