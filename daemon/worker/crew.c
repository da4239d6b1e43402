#include "worker/crew.h"

#include "base/numbers.h"
#include "worker/protocol.h"

#include <pthread.h>
#include <stdatomic.h>

#define STACK_SIZE (256 * KIB)

struct crew {
    struct work *work;
    crew_task *task;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t round_began;
    pthread_cond_t round_ended;
    int64_t round;
    bool open;
    int64_t busy;
    int64_t members;

    crew_numbered_task *perform;
    int64_t task_count;
    atomic_int_fast64_t next_task;
};

void crew_limit_lanes(struct work *work)
{
    if (work->lane_count <= CREW_MOST_THREADS)
        return;
    work->lane_count = CREW_MOST_THREADS;
    json_add_note(work->warnings, "concurrency is capped at %d threads", CREW_MOST_THREADS);
}

void crew_plan_per_operation(struct work *work)
{
    work_plan_lane_per_operation(work);
    crew_limit_lanes(work);
}

/* Called and left with the lock held. */
static void take_part(struct crew *crew, int64_t thread)
{
    crew->busy++;
    crew->work->concurrency_reached = larger(crew->work->concurrency_reached, crew->busy);
    pthread_mutex_unlock(&crew->lock);
    crew->task(crew->context, thread);
    pthread_mutex_lock(&crew->lock);
    crew->open = false;
    if (--crew->busy == 0)
        pthread_cond_signal(&crew->round_ended);
}

static _Noreturn void *serve(void *argument)
{
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    int64_t thread = ++crew->members;
    for (int64_t last_round = 0;; last_round = crew->round) {
        while (!crew->open || crew->round == last_round)
            pthread_cond_wait(&crew->round_began, &crew->lock);
        take_part(crew, thread);
    }
}

struct crew *crew_create(struct work *work, int64_t threads, crew_task *task, void *context)
{
    struct crew *crew = xcalloc(1, sizeof *crew);
    crew->work = work;
    crew->task = task;
    crew->context = context;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->round_began, NULL);
    pthread_cond_init(&crew->round_ended, NULL);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (int64_t i = 1; i < threads; i++) {
        pthread_t thread;
        int failure = pthread_create(&thread, &attributes, serve, crew);
        if (failure)
            protocol_fail_call("start", "a thread", failure);
    }
    pthread_attr_destroy(&attributes);
    return crew;
}

static void take_numbers(void *context, int64_t thread)
{
    struct crew *crew = context;
    for (int64_t number; (number = atomic_fetch_add(&crew->next_task, 1)) < crew->task_count;)
        crew->perform(crew->work, &crew->work->lanes[thread], number);
}

struct crew *crew_create_for_tasks(struct work *work, int64_t count, crew_numbered_task *perform)
{
    struct crew *crew = crew_create(work, work->lane_count, take_numbers, NULL);
    crew->context = crew;
    crew->perform = perform;
    crew->task_count = count;
    return crew;
}

void crew_run(struct crew *crew)
{
    atomic_store(&crew->next_task, 0);
    pthread_mutex_lock(&crew->lock);
    crew->round++;
    crew->open = true;
    pthread_cond_broadcast(&crew->round_began);
    take_part(crew, 0);
    while (crew->busy)
        pthread_cond_wait(&crew->round_ended, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
