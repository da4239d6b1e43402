#include "jobs/pool.h"

#include "analysis/claims.h"
#include "analysis/explanation.h"
#include "base/clock.h"
#include "base/log.h"
#include "executor/executor.h"
#include "store/queue.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { STORE_RETRY_S = 2 };

struct slot {
    struct pool *pool;
    pthread_t thread;
    bool started;
    struct halt halt;
    struct claim claim;
    bool cancelled;
    json_t *progress;
};

struct pool {
    struct pool_options options;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    bool queue_changed; /* since a slot last looked */
    bool claiming;      /* one slot looks at a time, without the lock */
    json_t *cancelled_while_claiming;
    int running;
    bool exclusive_running;
    struct slot slots[];
};

/* Called with the lock held. Returns false once the pool is stopping. */
static bool pause_before_retry(struct pool *pool)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += STORE_RETRY_S;
    while (!pool->stopping && pthread_cond_timedwait(&pool->changed, &pool->lock, &until) == 0)
        continue;
    return !pool->stopping;
}

static int claim_from_store(const struct pool *pool, bool idle, struct claim *claim)
{
    struct error error;
    struct db *db = store_write(pool->options.store);
    *claim = queue_claim(db, pool->options.machine_id, idle);
    if (store_end(db, &error) == 0)
        return 0;
    log_line("cannot take a job from the queue. %s", error.detail);
    json_decref(claim->plan);
    *claim = (struct claim){0};
    return -1;
}

/* Called with the lock held. */
static void try_to_claim(struct slot *slot)
{
    struct pool *pool = slot->pool;
    struct claim claim;
    bool idle = pool->running == 0;
    pool->claiming = true;
    pool->queue_changed = false;
    pthread_mutex_unlock(&pool->lock);
    int failed = claim_from_store(pool, idle, &claim);
    pthread_mutex_lock(&pool->lock);

    if (failed)
        pause_before_retry(pool);
    if (claim.plan) {
        slot->claim = claim;
        slot->cancelled = json_has_text(pool->cancelled_while_claiming, claim.job.text);
        halt_reset(&slot->halt);
        if (slot->cancelled || pool->stopping)
            halt_request(&slot->halt);
        pool->running++;
        pool->exclusive_running = claim.exclusive;
    }
    json_array_clear(pool->cancelled_while_claiming);
    pool->queue_changed |= failed || claim.plan;
    pool->claiming = false;
    pthread_cond_broadcast(&pool->changed);
}

static bool await_job(struct slot *slot)
{
    struct pool *pool = slot->pool;
    pthread_mutex_lock(&pool->lock);
    while (!slot->claim.plan && !pool->stopping) {
        if (pool->queue_changed && !pool->claiming && !pool->exclusive_running)
            try_to_claim(slot);
        else
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return slot->claim.plan;
}

static void publish_progress(void *context, json_t *progress)
{
    struct slot *slot = context;
    struct pool *pool = slot->pool;
    store_settle(pool->options.store);
    json_t *remaining = json_object_get(progress, "remaining_ms");
    if (remaining)
        json_object_set_new(progress, "estimated_end_at",
                            json_time(clock_unix_ms() + json_integer_value(remaining)));
    pthread_mutex_lock(&pool->lock);
    json_decref(slot->progress);
    slot->progress = progress;
    pthread_mutex_unlock(&pool->lock);
    pool->options.changed(pool->options.context, slot->claim.job.text, false);
}

static bool was_interrupted(struct slot *slot, const json_t *runs)
{
    bool unfinished = false;
    FOR_EACH_ITEM (run, i, runs)
        unfinished |= json_text_is(run, "state", "cancelled");
    pthread_mutex_lock(&slot->pool->lock);
    bool interrupted = unfinished && !slot->cancelled;
    pthread_mutex_unlock(&slot->pool->lock);
    return interrupted;
}

static json_t *findings_of(const json_t *plan, const json_t *runs)
{
    const json_t *inquiry = json_object_get(plan, "inquiry");
    json_t *findings =
        json_is_object(inquiry) ? explanation_from_runs(inquiry, runs) : json_object();
    json_object_set_new(findings, "claims", claims_judge(json_object_get(plan, "claims"), runs));
    return findings;
}

/* Keeps trying, so that a full disk delays the results but does not lose them. */
static void hand_in(struct slot *slot, const json_t *runs, json_t *findings)
{
    struct pool *pool = slot->pool;
    bool interrupted = was_interrupted(slot, runs);
    for (bool retry = true; retry;) {
        struct error error;
        struct db *db = store_write(pool->options.store);
        if (interrupted)
            queue_release(db, &slot->claim);
        else
            queue_hand_in(db, &slot->claim, runs, findings);
        if (store_end(db, &error) == 0)
            return;
        log_line("cannot store the end of job %s. %s", slot->claim.job.text, error.detail);
        pthread_mutex_lock(&pool->lock);
        retry = pause_before_retry(pool);
        pthread_mutex_unlock(&pool->lock);
    }
}

static void vacate(struct slot *slot)
{
    struct pool *pool = slot->pool;
    struct id job = slot->claim.job;
    pthread_mutex_lock(&pool->lock);
    json_decref(slot->claim.plan);
    json_decref(slot->progress);
    slot->claim = (struct claim){0};
    slot->progress = NULL;
    pool->running--;
    pool->exclusive_running = false;
    pool->queue_changed = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    pool->options.changed(pool->options.context, job.text, true);
}

static void *serve(void *argument)
{
    struct slot *slot = argument;
    while (await_job(slot)) {
        log_line("job %s starts", slot->claim.job.text);
        json_t *runs = executor_run(slot->pool->options.host, slot->claim.plan, &slot->halt,
                                    (struct executor_observer){publish_progress, slot});
        json_t *findings = findings_of(slot->claim.plan, runs);
        hand_in(slot, runs, findings);
        json_decref(findings);
        json_decref(runs);
        vacate(slot);
    }
    return NULL;
}

struct pool *pool_create(const struct pool_options *options, struct error *error)
{
    struct pool *pool = xcalloc(1, sizeof *pool + (size_t)options->slots * sizeof *pool->slots);
    pool->options = *options;
    pool->cancelled_while_claiming = json_array();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&pool->changed, &steady);
    pthread_condattr_destroy(&steady);

    int failure = 0;
    for (struct slot *slot = pool->slots; slot < pool->slots + options->slots; slot++) {
        slot->pool = pool;
        slot->halt.fd = -1;
        if (!failure)
            failure =
                halt_init(&slot->halt) ? errno : pthread_create(&slot->thread, NULL, serve, slot);
        slot->started = !failure;
    }
    if (!failure)
        return pool;
    errno = failure;
    error_from_errno(error, "cannot start %d workers", options->slots);
    pool_destroy(pool);
    return NULL;
}

void pool_stop(struct pool *pool)
{
    struct slot *const end = pool->slots + pool->options.slots;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    for (struct slot *slot = pool->slots; slot < end; slot++)
        halt_request(&slot->halt);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (struct slot *slot = pool->slots; slot < end; slot++) {
        if (slot->started)
            pthread_join(slot->thread, NULL);
        slot->started = false;
    }
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    pool_stop(pool);
    for (int i = 0; i < pool->options.slots; i++)
        halt_fini(&pool->slots[i].halt);
    json_decref(pool->cancelled_while_claiming);
    free(pool);
}

void pool_wake(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->queue_changed = true;
    if (!pool->exclusive_running)
        pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static struct slot *slot_running(struct pool *pool, const char *job_id)
{
    for (struct slot *slot = pool->slots; slot < pool->slots + pool->options.slots; slot++)
        if (slot->claim.plan && string_is(slot->claim.job.text, job_id))
            return slot;
    return NULL;
}

void pool_cancel(struct pool *pool, const char *job_id)
{
    pthread_mutex_lock(&pool->lock);
    struct slot *slot = slot_running(pool, job_id);
    if (slot) {
        slot->cancelled = true;
        halt_request(&slot->halt);
    } else if (pool->claiming) {
        json_array_append_new(pool->cancelled_while_claiming, json_string(job_id));
    }
    pthread_mutex_unlock(&pool->lock);
    /* A cancelled job may have held up those behind it. */
    pool_wake(pool);
}

json_t *pool_dup_progress(struct pool *pool, const char *job_id)
{
    pthread_mutex_lock(&pool->lock);
    const struct slot *slot = slot_running(pool, job_id);
    json_t *progress = slot ? json_deep_copy(slot->progress) : NULL;
    pthread_mutex_unlock(&pool->lock);
    return progress;
}
