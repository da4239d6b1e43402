#include "hub/dispatcher.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/secret.h"
#include "hub/assign_jobs.h"
#include "hub/job_status.h"
#include "hub/joining.h"
#include "hub/lifecycle.h"
#include "runner/slots.h"
#include "store/allocations.h"

#include <stdlib.h>

#define STORE_RETRY (2 * SECOND)

struct dispatcher {
    const struct lab *lab;
    const struct host_report *identity;
    struct slots *slots;
    struct secret stored_report; /* its digest */
    int64_t next_report_ns;
    struct strings silent; /* machines whose loss has yet to be stored */
    struct arena silent_arena;
};

static void on_progress(void *context, const struct assignment *assignment,
                        const struct progress *progress)
{
    const struct lab *lab = ((struct dispatcher *)context)->lab;
    store_settle(lab->store);
    job_status_report(lab, assignment->attempt.id, assignment->parent, *progress);
}

/* Keeps trying, so that a full disk delays the results but does not lose them. */
static void on_finished(void *context, const struct job_result *result,
                        const struct cancel_token *stopping)
{
    const struct lab *lab = ((struct dispatcher *)context)->lab;
    struct error error;
    int failed;
    do {
        LOCAL_ARENA(arena);
        failed = lifecycle_hand_in(&arena, lab->store, lab->machine_id.text, *result, &error);
        if (failed)
            log_warning("cannot store the end of job %s. %s", result->attempt.id, error.detail);
    } while (failed && !cancel_sleep(stopping, STORE_RETRY / MILLISECOND));
}

/* Gives the report's digest. */
static struct secret describe_hub(struct arena *arena, const struct dispatcher *dispatcher,
                                  struct host_report *report)
{
    *report = *dispatcher->identity;
    host_describe(arena, dispatcher->lab->host, report);
    struct text text = {0};
    text_add_record(&text, &host_report_type, report, IN_MESSAGE);
    return secret_digest(arena_take_text(arena, &text));
}

/* A runtime may have been installed since the last report. */
static void report_if_changed(struct arena *arena, struct dispatcher *dispatcher)
{
    struct host_report report;
    struct secret digest = describe_hub(arena, dispatcher, &report);
    if (string_is(digest.text, dispatcher->stored_report.text))
        return;
    struct error ignored;
    struct db *db = store_write(dispatcher->lab->store, arena);
    joining_admit_hub(db, &report);
    if (store_end(db, &ignored) == 0)
        dispatcher->stored_report = digest;
}

static int update_queue(struct arena *arena, struct dispatcher *dispatcher, struct error *error)
{
    const struct lab *lab = dispatcher->lab;
    struct db *db = store_write(lab->store, arena);
    FOR_EACH (id, dispatcher->silent)
        if (!heartbeats_is_listening(lab->heartbeats, *id))
            joining_lose(db, *id);
    assign_jobs(lab, db);
    if (store_end(db, error))
        return -1;
    dispatcher->silent = (struct strings){0};
    arena_fini(&dispatcher->silent_arena);
    return 0;
}

static int obey_queue(struct arena *arena, const struct dispatcher *dispatcher, struct error *error)
{
    struct attempts holding = slots_holding(arena, dispatcher->slots);
    struct db *db = store_read(dispatcher->lab->store, arena);
    struct orders orders = lifecycle_orders(db, dispatcher->lab->machine_id.text, holding);
    if (store_end(db, error))
        return -1;
    slots_obey(dispatcher->slots, &orders);
    return 0;
}

static int64_t dispatch(void *context, const struct cancel_token *stop)
{
    struct dispatcher *dispatcher = context;
    const struct lab *lab = dispatcher->lab;
    LOCAL_ARENA(arena);
    if (dispatcher->identity->workers && clock_steady_ns() >= dispatcher->next_report_ns) {
        dispatcher->next_report_ns = clock_steady_ns() + lab->lease_ns;
        report_if_changed(&arena, dispatcher);
    }
    int64_t delay = heartbeats_take_silent(&dispatcher->silent_arena, lab->heartbeats,
                                           lab->lease_ns, &dispatcher->silent);
    struct error error;
    int failed = update_queue(&arena, dispatcher, &error);
    if (obey_queue(&arena, dispatcher, &error) || failed) {
        log_warning("cannot take jobs from the queue. %s", error.detail);
        delay = smaller(delay, STORE_RETRY);
    }
    return delay;
}

static void abandon_slurm(struct db *db)
{
    struct queue_entries jobs = queue_unfinished_for_slurm(db);
    FOR_EACH (job, jobs)
        lifecycle_end(db, job, JOB_FAILED, "the hub no longer uses Slurm");
    allocations_close(db, NULL);
}

static int recover(struct arena *arena, struct dispatcher *dispatcher, struct error *error)
{
    const struct lab *lab = dispatcher->lab;
    struct host_report report;
    dispatcher->stored_report = describe_hub(arena, dispatcher, &report);
    struct db *db = store_write(lab->store, arena);
    lifecycle_take_back(db, lab->machine_id.text, (struct attempts){0}, "benchd died");
    joining_admit_hub(db, &report);
    if (!lab->partitions.count)
        abandon_slurm(db);
    /* No agent could be heard while the hub was down, so each gets a whole lease to come back. */
    struct machines machines = machines_of_lab(db);
    FOR_EACH (machine, machines)
        if (machine->kind == MACHINE_KIND_AGENT &&
            (machine->offline_since == NONE || machine->jobs.count))
            heartbeats_expect(lab->heartbeats, machine->id);
    return store_end(db, error);
}

struct dispatcher *dispatcher_create(const struct lab *lab, const struct host_report *identity,
                                     struct error *error)
{
    struct dispatcher *dispatcher = xmalloc(sizeof *dispatcher);
    *dispatcher = (struct dispatcher){
        .lab = lab, .identity = identity, .next_report_ns = clock_steady_ns() + lab->lease_ns};
    struct slots_options options = {lab->host, (int)identity->workers, on_progress, on_finished,
                                    dispatcher};
    struct arena arena = {0};
    if (recover(&arena, dispatcher, error) == 0)
        dispatcher->slots = slots_create(&options, error);
    arena_fini(&arena);
    if (dispatcher->slots && ticker_start(lab->dispatcher, dispatch, dispatcher, error) == 0)
        return dispatcher;
    dispatcher_destroy(dispatcher);
    return NULL;
}

void dispatcher_destroy(struct dispatcher *dispatcher)
{
    if (!dispatcher)
        return;
    const struct lab *lab = dispatcher->lab;
    ticker_stop(lab->dispatcher);
    if (dispatcher->slots) {
        slots_destroy(dispatcher->slots);
        struct error error;
        struct db *db = store_write(lab->store, &dispatcher->silent_arena);
        lifecycle_take_back(db, lab->machine_id.text, (struct attempts){0}, NULL);
        if (store_end(db, &error))
            log_warning("cannot put the running jobs back. %s", error.detail);
    }
    arena_fini(&dispatcher->silent_arena);
    free(dispatcher);
}
