#include "worker/thread_team.h"

#include "base/numbers.h"
#include "worker/protocol.h"

#include <pthread.h>
#include <stdatomic.h>

#define STACK_SIZE (256 * KIB)

struct thread_team {
    struct work *work;
    thread_team_task *task;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t round_began;
    pthread_cond_t round_ended;
    int64_t round;
    bool open;
    int64_t busy;
    int64_t members;

    thread_team_numbered_task *perform;
    int64_t task_count;
    atomic_int_fast64_t next_task;
};

void thread_team_limit_lanes(struct work *work)
{
    if (work->lane_count <= THREAD_TEAM_MAX_THREADS)
        return;
    work->lane_count = THREAD_TEAM_MAX_THREADS;
    json_add_note(work->warnings, "concurrency is capped at %d threads", THREAD_TEAM_MAX_THREADS);
}

void thread_team_plan_per_operation(struct work *work)
{
    work_plan_lane_per_operation(work);
    thread_team_limit_lanes(work);
}

/* Called and left with the lock held. */
static void take_part(struct thread_team *thread_team, int64_t thread)
{
    thread_team->busy++;
    thread_team->work->concurrency_reached =
        larger(thread_team->work->concurrency_reached, thread_team->busy);
    pthread_mutex_unlock(&thread_team->lock);
    thread_team->task(thread_team->context, thread);
    pthread_mutex_lock(&thread_team->lock);
    thread_team->open = false;
    if (--thread_team->busy == 0)
        pthread_cond_signal(&thread_team->round_ended);
}

static _Noreturn void *serve(void *argument)
{
    struct thread_team *thread_team = argument;
    pthread_mutex_lock(&thread_team->lock);
    int64_t thread = ++thread_team->members;
    for (int64_t last_round = 0;; last_round = thread_team->round) {
        while (!thread_team->open || thread_team->round == last_round)
            pthread_cond_wait(&thread_team->round_began, &thread_team->lock);
        take_part(thread_team, thread);
    }
}

struct thread_team *thread_team_create(struct work *work, int64_t threads, thread_team_task *task,
                                       void *context)
{
    struct thread_team *thread_team = xcalloc(1, sizeof *thread_team);
    thread_team->work = work;
    thread_team->task = task;
    thread_team->context = context;
    pthread_mutex_init(&thread_team->lock, NULL);
    pthread_cond_init(&thread_team->round_began, NULL);
    pthread_cond_init(&thread_team->round_ended, NULL);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (int64_t i = 1; i < threads; i++) {
        pthread_t thread;
        int failure = pthread_create(&thread, &attributes, serve, thread_team);
        if (failure)
            protocol_fail_call("start", "a thread", failure);
    }
    pthread_attr_destroy(&attributes);
    return thread_team;
}

static void take_numbers(void *context, int64_t thread)
{
    struct thread_team *thread_team = context;
    for (int64_t number;
         (number = atomic_fetch_add(&thread_team->next_task, 1)) < thread_team->task_count;)
        thread_team->perform(thread_team->work, &thread_team->work->lanes[thread], number);
}

struct thread_team *thread_team_create_for_tasks(struct work *work, int64_t count,
                                                 thread_team_numbered_task *perform)
{
    struct thread_team *thread_team =
        thread_team_create(work, work->lane_count, take_numbers, NULL);
    thread_team->context = thread_team;
    thread_team->perform = perform;
    thread_team->task_count = count;
    return thread_team;
}

void thread_team_run(struct thread_team *thread_team)
{
    atomic_store(&thread_team->next_task, 0);
    pthread_mutex_lock(&thread_team->lock);
    thread_team->round++;
    thread_team->open = true;
    pthread_cond_broadcast(&thread_team->round_began);
    take_part(thread_team, 0);
    while (thread_team->busy)
        pthread_cond_wait(&thread_team->round_ended, &thread_team->lock);
    pthread_mutex_unlock(&thread_team->lock);
}
