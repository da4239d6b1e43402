/* Lanes, and the threads that work in them. */

#include "worker/work.h"

#include <inttypes.h>
#include <pthread.h>

enum { MAX_THREADS = 1024, STACK_SIZE = 256 * KIB };

/* A worker measures one case, so it has one team. */
static struct {
    int64_t threads;
    thread_team_task *task;
    pthread_mutex_t lock;
    pthread_cond_t round_began;
    pthread_cond_t round_ended;
    int64_t round;
    bool open;
    int64_t busy;
    int64_t members;

    work_task *perform;
    int64_t task_count;
    atomic_int_fast64_t next_task;
} team = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .round_began = PTHREAD_COND_INITIALIZER,
          .round_ended = PTHREAD_COND_INITIALIZER};

void work_limit_lanes(struct work *work, int64_t available, const char *what)
{
    bool unbounded = work->bench->concurrency_word == CONCURRENCY_UNBOUNDED;
    int64_t asked = unbounded ? INT64_MAX : larger(1, work->bench->concurrency);
    work->lane_count = clamp(available, 1, asked);
    if (!unbounded && available < asked)
        strings_add_note(work->arena, &work->warnings,
                         "concurrency %" PRId64 " is capped at %" PRId64 " by the number of %s",
                         asked, available, what);
}

void work_plan_lane_per_operation(struct work *work)
{
    work_limit_lanes(work, work->operations, "files; add copies or passes");
}

void work_choose(struct work *work, const char *name, struct value value)
{
    map_set(work->arena, &work->chosen, name, value);
}

void work_fail_resized(const struct file *file)
{
    protocol_fail(RUN_FAILED, "%s is no longer %" PRId64 " bytes long: something changed it",
                  file->path, file->size);
}

static void perform_in_turn(struct work *work)
{
    for (int64_t operation = 0; operation < work->operations; operation++)
        work->workload->perform(work, work->lanes, operation);
}

const struct strategy sync_strategy = {.name = "sync", .iterate = perform_in_turn};

void thread_team_limit_lanes(struct work *work)
{
    if (work->lane_count > MAX_THREADS)
        strings_add_note(work->arena, &work->warnings, "concurrency is capped at %d threads",
                         MAX_THREADS);
    work->lane_count = smaller(work->lane_count, MAX_THREADS);
}

/* Called and left with the lock held. */
static void take_part(struct work *work, int64_t thread)
{
    team.busy++;
    work->concurrency_reached = larger(work->concurrency_reached, team.busy);
    pthread_mutex_unlock(&team.lock);
    team.task(work, thread);
    pthread_mutex_lock(&team.lock);
    team.open = false;
    if (--team.busy == 0)
        pthread_cond_signal(&team.round_ended);
}

static _Noreturn void *serve(void *work)
{
    pthread_mutex_lock(&team.lock);
    int64_t thread = ++team.members;
    for (int64_t last_round = 0;; last_round = team.round) {
        while (!team.open || team.round == last_round)
            pthread_cond_wait(&team.round_began, &team.lock);
        take_part(work, thread);
    }
}

void thread_team_start(int64_t threads, thread_team_task *task)
{
    team.threads = threads;
    team.task = task;
}

static void create_threads(struct work *work)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (int64_t i = 1; i < team.threads; i++) {
        pthread_t thread;
        protocol_check(-pthread_create(&thread, &attributes, serve, work), "start", "a thread");
    }
    pthread_attr_destroy(&attributes);
}

static void take_numbers(struct work *work, int64_t thread)
{
    for (int64_t number; (number = atomic_fetch_add(&team.next_task, 1)) < team.task_count;)
        team.perform(work, &work->lanes[thread], number);
}

void thread_team_start_tasks(struct work *work, int64_t count, work_task *perform)
{
    thread_team_limit_lanes(work);
    thread_team_start(work->lane_count, take_numbers);
    team.perform = perform;
    team.task_count = count;
}

void thread_team_iterate(struct work *work)
{
    if (!work->started)
        create_threads(work);
    atomic_store(&team.next_task, 0);
    pthread_mutex_lock(&team.lock);
    team.round++;
    team.open = true;
    pthread_cond_broadcast(&team.round_began);
    take_part(work, 0);
    while (team.busy)
        pthread_cond_wait(&team.round_ended, &team.lock);
    pthread_mutex_unlock(&team.lock);
}

static void plan_threads(struct work *work)
{
    work_plan_lane_per_operation(work);
    thread_team_start_tasks(work, work->operations, work->workload->perform);
}

const struct strategy threads_strategy = {
    .name = "threads", .plan = plan_threads, .iterate = thread_team_iterate};
