#include "base/clock.h"
#include "runner/measurement.h"

#include <stdlib.h>

struct task {
    struct arena arena;
    struct assignment *assignment; /* its attempt is `stopping` once that was ordered */
    struct slot *slot;             /* NULL until it starts */
    struct task *next;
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
    int count;          /* of the slots that are set up */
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

/* Gives the slot the oldest task that waits, or NULL. */
static struct task *take_task(struct slot *slot)
{
    struct slots *slots = slot->slots;
    pthread_mutex_lock(&slots->lock);
    struct task *task = slots->stopping ? NULL : slots->tasks;
    while (task && task->slot)
        task = task->next;
    if (task) {
        task->slot = slot;
        cancel_reset(&slot->cancel);
        if (task->assignment->attempt.stopping)
            cancel_request(&slot->cancel);
    }
    pthread_mutex_unlock(&slots->lock);
    return task;
}

static int64_t run_next(void *context, const struct cancel_token *stop)
{
    struct slot *slot = context;
    struct slots *slots = slot->slots;
    struct task *task = take_task(slot);
    if (!task)
        return TICKER_WHEN_WOKEN;
    const struct attempt *attempt = &task->assignment->attempt;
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
        slots->options.finished(slots->options.context, &result, stop);

    pthread_mutex_lock(&slots->lock);
    remove_task(link_to(slots, attempt));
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
    while (slots->tasks)
        remove_task(&slots->tasks);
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
        for (int i = 0; i < slots->count; i++)
            ticker_wake(&slots->each[i].ticker);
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
