#include "runner/slots.h"

#include "base/clock.h"
#include "base/log.h"
#include "runner/runner.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

struct task {
    json_t *claim;
    struct slot *slot; /* NULL until it starts */
    bool stop_ordered;
    TAILQ_ENTRY(task) link;
};

struct slot {
    struct slots *pool;
    pthread_t thread;
    bool started;
    struct cancel_token cancel;
    struct task *task;
};

struct slots {
    struct slots_options options;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct cancel_token stopping;
    TAILQ_HEAD(, task) tasks;
    struct slot slots[];
};

static struct task *first_unstarted(const struct slots *pool)
{
    struct task *task = TAILQ_FIRST(&pool->tasks);
    while (task && task->slot)
        task = TAILQ_NEXT(task, link);
    return task;
}

static bool await_task(struct slot *slot)
{
    struct slots *pool = slot->pool;
    pthread_mutex_lock(&pool->lock);
    while (!cancel_requested(&pool->stopping) && !(slot->task = first_unstarted(pool)))
        pthread_cond_wait(&pool->changed, &pool->lock);
    if (slot->task) {
        slot->task->slot = slot;
        cancel_reset(&slot->cancel);
        if (slot->task->stop_ordered)
            cancel_request(&slot->cancel);
    }
    pthread_mutex_unlock(&pool->lock);
    return slot->task;
}

static void pass_progress(void *context, json_t *progress)
{
    const struct slot *slot = context;
    slot->pool->options.progress(slot->pool->options.context, slot->task->claim, progress);
}

static bool was_interrupted(const struct slot *slot, const json_t *runs)
{
    bool unfinished = false;
    FOR_EACH_ITEM (run, i, runs)
        unfinished |= json_text_is(run, "state", "cancelled");
    pthread_mutex_lock(&slot->pool->lock);
    bool interrupted = unfinished && !slot->task->stop_ordered;
    pthread_mutex_unlock(&slot->pool->lock);
    return interrupted;
}

static json_t *attempt_of(const json_t *claim)
{
    json_t *attempt = json_object();
    json_copy_member(attempt, claim, "id");
    json_copy_member(attempt, claim, "attempt");
    return attempt;
}

static void execute(struct slot *slot)
{
    struct slots *pool = slot->pool;
    const json_t *claim = slot->task->claim;
    log_line("job %s starts", json_get_text(claim, "id"));
    json_t *result = attempt_of(claim);
    json_set_integer(result, "began_ms", clock_unix_ms());
    json_t *runs = runner_run(pool->options.host, claim, &slot->cancel,
                              (struct runner_observer){pass_progress, slot});
    json_object_set_new(result, "runs", runs);
    if (!was_interrupted(slot, runs))
        pool->options.finished(pool->options.context, result, &pool->stopping);
    json_decref(result);
}

static void remove_task(struct slots *pool, struct task *task)
{
    TAILQ_REMOVE(&pool->tasks, task, link);
    json_decref(task->claim);
    free(task);
}

static void *serve(void *argument)
{
    struct slot *slot = argument;
    while (await_task(slot)) {
        execute(slot);
        pthread_mutex_lock(&slot->pool->lock);
        remove_task(slot->pool, slot->task);
        slot->task = NULL;
        pthread_mutex_unlock(&slot->pool->lock);
    }
    return NULL;
}

struct slots *slots_create(const struct slots_options *options, struct error *error)
{
    struct slots *pool = xcalloc(1, sizeof *pool + (size_t)options->slots * sizeof *pool->slots);
    pool->options = *options;
    TAILQ_INIT(&pool->tasks);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);

    int failure = cancel_init(&pool->stopping) ? errno : 0;
    for (struct slot *slot = pool->slots; slot < pool->slots + options->slots; slot++) {
        slot->pool = pool;
        slot->cancel.fd = -1;
        if (!failure)
            failure = cancel_init(&slot->cancel) ? errno
                                                 : pthread_create(&slot->thread, NULL, serve, slot);
        slot->started = !failure;
    }
    if (!failure)
        return pool;
    errno = failure;
    error_from_errno(error, "cannot start %d workers", options->slots);
    slots_destroy(pool);
    return NULL;
}

void slots_stop(struct slots *pool)
{
    struct slot *const end = pool->slots + pool->options.slots;
    pthread_mutex_lock(&pool->lock);
    cancel_request(&pool->stopping);
    for (struct slot *slot = pool->slots; slot < end; slot++)
        cancel_request(&slot->cancel);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (struct slot *slot = pool->slots; slot < end; slot++) {
        if (slot->started)
            pthread_join(slot->thread, NULL);
        slot->started = false;
    }
}

void slots_destroy(struct slots *pool)
{
    if (!pool)
        return;
    slots_stop(pool);
    for (struct task *task = TAILQ_FIRST(&pool->tasks), *next; task; task = next) {
        next = TAILQ_NEXT(task, link);
        remove_task(pool, task);
    }
    for (int i = 0; i < pool->options.slots; i++)
        cancel_fini(&pool->slots[i].cancel);
    cancel_fini(&pool->stopping);
    free(pool);
}

json_t *slots_dup_holding(struct slots *pool)
{
    json_t *holding = json_array();
    pthread_mutex_lock(&pool->lock);
    const struct task *task;
    TAILQ_FOREACH(task, &pool->tasks, link)
    {
        json_t *held = attempt_of(task->claim);
        json_object_set_new(held, "stopping", json_boolean(task->stop_ordered));
        json_array_append_new(holding, held);
    }
    pthread_mutex_unlock(&pool->lock);
    return holding;
}

static struct task *task_for(const struct slots *pool, const json_t *order)
{
    struct task *task;
    TAILQ_FOREACH(task, &pool->tasks, link)
    if (json_text_is(task->claim, "id", json_get_text(order, "id")) &&
        json_get_integer(task->claim, "attempt") == json_get_integer(order, "attempt"))
        break;
    return task;
}

void slots_obey(struct slots *pool, const json_t *orders)
{
    pthread_mutex_lock(&pool->lock);
    FOR_EACH_ITEM (claim, i, json_object_get(orders, "start")) {
        if (task_for(pool, claim))
            continue;
        struct task *task = xcalloc(1, sizeof *task);
        task->claim = json_incref(claim);
        TAILQ_INSERT_TAIL(&pool->tasks, task, link);
        pthread_cond_signal(&pool->changed);
    }
    FOR_EACH_ITEM (order, i, json_object_get(orders, "stop")) {
        struct task *task = task_for(pool, order);
        if (task)
            task->stop_ordered = true;
        if (task && task->slot)
            cancel_request(&task->slot->cancel);
    }
    pthread_mutex_unlock(&pool->lock);
}
