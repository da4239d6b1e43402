
#include "base/clock.h"
#include "runner/measurement.h"

#include <pthread.h>
#include <stdlib.h>

struct task {
    struct arena arena;
    struct assignment *assignment; /* its attempt is `stopping` once that was ordered */
    struct slot *slot;             /* NULL until it starts */
    struct task *next;
};

struct slot {
    struct slots *slots;
    pthread_t thread;
    bool started;
    struct cancel_token cancel;
};

struct slots {
    struct slots_options options;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct cancel_token stopping;
    struct task *tasks; /* oldest first */
    struct slot each[];
};

/* The link that points to the attempt's task, or else the one at the end of the list. */
static struct task **link_to(struct slots *slots, const struct attempt *attempt)
{
    struct task **link = &slots->tasks;
    while (*link && !(string_is((*link)->assignment->attempt.id, attempt->id) &&
                      (*link)->assignment->attempt.number == attempt->number))
        link = &(*link)->next;
    return link;
}

static void remove_task(struct task **link)
{
    struct task *task = *link;
    if (!task)
        return;
    *link = task->next;
    arena_fini(&task->arena);
    free(task);
}

/* Called with the lock held, which it releases while the job runs. */
static void run_task(struct slot *slot, struct task *task)
{
    struct slots *slots = slot->slots;
    const struct attempt *attempt = &task->assignment->attempt;
    task->slot = slot;
    cancel_reset(&slot->cancel);
    if (attempt->stopping)
        cancel_request(&slot->cancel);
    pthread_mutex_unlock(&slots->lock);

    log_line("job %s starts", attempt->id);
    struct job_result result = {.attempt = {.id = attempt->id, .number = attempt->number},
                                .began_ms = clock_unix_ms()};
    result.runs = runner_run(
        &(struct runner){&task->arena, &slots->options, task->assignment, .cancel = &slot->cancel});
    /* Runs that were cancelled without an order were cut short by the end of this program. */
    bool interrupted = false;
    pthread_mutex_lock(&slots->lock);
    FOR_EACH (run, result.runs)
        interrupted |= run->state == RUN_CANCELLED && !attempt->stopping;
    pthread_mutex_unlock(&slots->lock);
    if (!interrupted)
        slots->options.finished(slots->options.context, &result, &slots->stopping);

    pthread_mutex_lock(&slots->lock);
    remove_task(link_to(slots, attempt));
}

static void *serve(void *argument)
{
    struct slot *slot = argument;
    struct slots *slots = slot->slots;
    pthread_mutex_lock(&slots->lock);
    while (!cancel_requested(&slots->stopping)) {
        struct task *task = slots->tasks;
        while (task && task->slot)
            task = task->next;
        if (task)
            run_task(slot, task);
        else
            pthread_cond_wait(&slots->changed, &slots->lock);
    }
    pthread_mutex_unlock(&slots->lock);
    return NULL;
}

struct slots *slots_create(const struct slots_options *options, struct error *error)
{
    struct slots *slots = xcalloc(1, sizeof *slots + (size_t)options->count * sizeof *slots->each);
    slots->options = *options;
    pthread_mutex_init(&slots->lock, NULL);
    pthread_cond_init(&slots->changed, NULL);

    int failure = cancel_init(&slots->stopping) ? errno : 0;
    for (struct slot *slot = slots->each; slot < slots->each + options->count; slot++) {
        slot->slots = slots;
        slot->cancel.fd = slot->cancel.write_fd = -1;
        if (!failure)
            failure = cancel_init(&slot->cancel) ? errno
                                                 : pthread_create(&slot->thread, NULL, serve, slot);
        slot->started = !failure;
    }
    if (!failure)
        return slots;
    errno = failure;
    error_from_errno(error, "cannot start %d workers", options->count);
    slots_destroy(slots);
    return NULL;
}

void slots_destroy(struct slots *slots)
{
    if (!slots)
        return;
    struct slot *const end = slots->each + slots->options.count;
    pthread_mutex_lock(&slots->lock);
    cancel_request(&slots->stopping);
    for (struct slot *slot = slots->each; slot < end; slot++)
        cancel_request(&slot->cancel);
    pthread_cond_broadcast(&slots->changed);
    pthread_mutex_unlock(&slots->lock);
    for (struct slot *slot = slots->each; slot < end; slot++) {
        if (slot->started)
            pthread_join(slot->thread, NULL);
        cancel_fini(&slot->cancel);
    }
    while (slots->tasks)
        remove_task(&slots->tasks);
    cancel_fini(&slots->stopping);
    free(slots);
}

struct attempts slots_holding(struct arena *arena, struct slots *slots)
{
    struct attempts holding = {0};
    pthread_mutex_lock(&slots->lock);
    for (const struct task *task = slots->tasks; task; task = task->next) {
        struct attempt *held = LIST_ADD(arena, &holding, task->assignment->attempt);
        held->id = arena_strdup(arena, held->id);
    }
    pthread_mutex_unlock(&slots->lock);
    return holding;
}

void slots_obey(struct slots *slots, const struct orders *orders)
{
    pthread_mutex_lock(&slots->lock);
    FOR_EACH (assignment, orders->start) {
        struct task **link = link_to(slots, &assignment->attempt);
        if (*link)
            continue;
        *link = xcalloc(1, sizeof **link);
        (*link)->assignment = record_copy(&(*link)->arena, &assignment_type, assignment);
        pthread_cond_signal(&slots->changed);
    }
    FOR_EACH (attempt, orders->stop) {
        struct task *task = *link_to(slots, attempt);
        if (task)
            task->assignment->attempt.stopping = true;
        if (task && task->slot)
            cancel_request(&task->slot->cancel);
    }
    pthread_mutex_unlock(&slots->lock);
}
