#include "base/clock.h"
#include "runner/monitor.h"

#include <stdlib.h>

struct held_job {
    struct arena arena;
    struct assignment *assignment; /* its attempt is `stopping` once that was ordered */
    struct slot *slot;             /* NULL until it starts */
    struct held_job *next;
};

struct slot {
    struct slots *slots;
    struct ticker ticker;
    struct cancel_token cancel; /* of its job */
};

struct slots {
    struct slots_options options;
    pthread_mutex_t lock;
    bool stopping;
    int count;             /* of the slots that are set up */
    struct held_job *jobs; /* oldest first */
    struct slot each[];
};

/* The link that points to the attempt's job, or else the one at the end of the list. */
static struct held_job **link_to(struct slots *slots, const struct attempt *attempt)
{
    struct held_job **link = &slots->jobs;
    while (*link && !(string_is((*link)->assignment->attempt.id, attempt->id) &&
                      (*link)->assignment->attempt.number == attempt->number))
        link = &(*link)->next;
    return link;
}

static void remove_job(struct held_job **link)
{
    struct held_job *job = *link;
    if (!job)
        return;
    *link = job->next;
    arena_fini(&job->arena);
    free(job);
}

/* Gives the slot the oldest job that waits, or NULL. */
static struct held_job *take_job(struct slot *slot)
{
    struct slots *slots = slot->slots;
    pthread_mutex_lock(&slots->lock);
    struct held_job *job = slots->stopping ? NULL : slots->jobs;
    while (job && job->slot)
        job = job->next;
    if (job) {
        job->slot = slot;
        cancel_reset(&slot->cancel);
        if (job->assignment->attempt.stopping)
            cancel_request(&slot->cancel);
    }
    pthread_mutex_unlock(&slots->lock);
    return job;
}

static int64_t run_next(void *context, const struct cancel_token *stop)
{
    struct slot *slot = context;
    struct slots *slots = slot->slots;
    struct held_job *job = take_job(slot);
    if (!job)
        return TICKER_WHEN_WOKEN;
    const struct attempt *attempt = &job->assignment->attempt;
    log_line("job %s starts", attempt->id);
    struct job_result result = {.attempt = {.id = attempt->id, .number = attempt->number},
                                .began_ms = clock_unix_ms()};
    monitor_run_job(&job->arena, &slots->options, job->assignment, &slot->cancel, &result);
    /* Runs that were cancelled without an order were cut short by the end of this program. */
    bool interrupted = false;
    pthread_mutex_lock(&slots->lock);
    FOR_EACH (run, result.runs)
        interrupted |= run->state == RUN_CANCELLED && !attempt->stopping;
    pthread_mutex_unlock(&slots->lock);
    if (!interrupted)
        slots->options.finished(slots->options.context, &result, stop);

    pthread_mutex_lock(&slots->lock);
    remove_job(link_to(slots, attempt));
    pthread_mutex_unlock(&slots->lock);
    return 0;
}

struct slots *slots_create(const struct slots_options *options, struct error *error)
{
    struct slots *slots = xcalloc(1, sizeof *slots + (size_t)options->count * sizeof *slots->each);
    slots->options = *options;
    pthread_mutex_init(&slots->lock, NULL);
    while (slots->count < options->count) {
        struct slot *slot = &slots->each[slots->count++];
        slot->slots = slots;
        if (cancel_init(&slot->cancel) || ticker_start(&slot->ticker, run_next, slot, error)) {
            error_from_errno(error, "cannot start %d workers", options->count);
            slots_destroy(slots);
            return NULL;
        }
    }
    return slots;
}

void slots_destroy(struct slots *slots)
{
    if (!slots)
        return;
    pthread_mutex_lock(&slots->lock);
    slots->stopping = true;
    for (int i = 0; i < slots->count; i++)
        cancel_request(&slots->each[i].cancel);
    pthread_mutex_unlock(&slots->lock);
    for (int i = 0; i < slots->count; i++) {
        ticker_fini(&slots->each[i].ticker);
        cancel_fini(&slots->each[i].cancel);
    }
    while (slots->jobs)
        remove_job(&slots->jobs);
    free(slots);
}

struct attempts slots_holding(struct arena *arena, struct slots *slots)
{
    struct attempts holding = {0};
    pthread_mutex_lock(&slots->lock);
    for (const struct held_job *job = slots->jobs; job; job = job->next) {
        struct attempt *held = LIST_ADD(arena, &holding, job->assignment->attempt);
        held->id = arena_strdup(arena, held->id);
    }
    pthread_mutex_unlock(&slots->lock);
    return holding;
}

void slots_obey(struct slots *slots, const struct orders *orders)
{
    pthread_mutex_lock(&slots->lock);
    FOR_EACH (assignment, orders->start) {
        struct held_job **link = link_to(slots, &assignment->attempt);
        if (*link)
            continue;
        *link = xcalloc(1, sizeof **link);
        (*link)->assignment = record_copy(&(*link)->arena, &assignment_type, assignment);
        for (int i = 0; i < slots->count; i++)
            ticker_wake(&slots->each[i].ticker);
    }
    FOR_EACH (attempt, orders->stop) {
        struct held_job *job = *link_to(slots, attempt);
        if (job)
            job->assignment->attempt.stopping = true;
        if (job && job->slot)
            cancel_request(&job->slot->cancel);
    }
    pthread_mutex_unlock(&slots->lock);
}
