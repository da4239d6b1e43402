#include "hub/dispatcher.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "hub/assign_jobs.h"
#include "hub/job_result.h"
#include "runner/slots.h"
#include "store/allocations.h"
#include "store/assignments.h"
#include "store/enrolment.h"
#include "store/machines.h"
#include "store/queue.h"

#include <stdlib.h>

#define STORE_RETRY (2 * SECOND)

struct dispatcher {
    const struct lab *lab;
    struct slots *pool;
    json_t *identity;
    json_t *silent; /* machines whose loss has yet to be stored */
    int64_t review_ns;
};

static void on_progress(void *context, const json_t *claim, json_t *progress)
{
    const struct lab *lab = ((struct dispatcher *)context)->lab;
    store_settle(lab->store);
    job_result_progress(lab, claim, progress);
}

/* Keeps trying, so that a full disk delays the results but does not lose them. */
static void on_finished(void *context, json_t *result, const struct cancel_token *stopping)
{
    const struct lab *lab = ((struct dispatcher *)context)->lab;
    struct error error;
    while (job_result_result(lab, lab->machine_id.text, result, &error)) {
        log_warning("cannot store the end of job %s. %s", json_get_text(result, "id"),
                    error.detail);
        if (cancel_sleep(stopping, STORE_RETRY / MILLISECOND))
            return;
    }
}

/* A runtime may have been installed since. */
static void enrol_if_changed(struct dispatcher *dispatcher)
{
    json_t *fresh = json_copy(dispatcher->identity);
    json_object_update_new(fresh, host_offers(dispatcher->lab->host));
    struct error ignored;
    bool stale = !json_equal(fresh, dispatcher->identity);
    if (stale) {
        struct db *db = store_write(dispatcher->lab->store);
        json_decref(enrolment_join(db, fresh));
        if (store_end(db, &ignored) == 0)
            json_object_update(dispatcher->identity, fresh);
    }
    json_decref(fresh);
}

static int obey_queue(const struct dispatcher *dispatcher, struct error *error)
{
    json_t *holding = slots_dup_holding(dispatcher->pool);
    struct db *db = store_read(dispatcher->lab->store);
    json_t *orders = store_end_with(
        db, assignments_orders(db, dispatcher->lab->machine_id.text, holding), error);
    slots_obey(dispatcher->pool, orders);
    json_decref(orders);
    json_decref(holding);
    return orders ? 0 : -1;
}

static int64_t dispatch(void *context, const struct cancel_token *stop)
{
    (void)stop;
    struct dispatcher *dispatcher = context;
    const struct lab *lab = dispatcher->lab;
    if (clock_steady_ns() >= dispatcher->review_ns) {
        dispatcher->review_ns = clock_steady_ns() + lab->lease_ns;
        enrol_if_changed(dispatcher);
    }
    int64_t delay;
    json_t *silent = heartbeats_take_silent(lab->heartbeats, lab->lease_ns, &delay);
    json_array_extend(dispatcher->silent, silent);
    json_decref(silent);

    struct error error;
    struct db *db = store_write(lab->store);
    FOR_EACH_ITEM (id, i, dispatcher->silent)
        if (!heartbeats_is_listening(lab->heartbeats, json_string_value(id)))
            enrolment_lose(db, json_string_value(id));
    assign_jobs_give_up(lab, db);
    assign_jobs(lab, db);
    bool stored = store_end(db, &error) == 0;
    if (stored)
        json_array_clear(dispatcher->silent);
    if (obey_queue(dispatcher, &error) == 0 && stored)
        return delay;
    log_warning("cannot take jobs from the queue. %s", error.detail);
    return smaller(delay, STORE_RETRY);
}

/* Agents could not be heard while the hub was down, so each gets a whole lease to come back in. */
static int recover(const struct dispatcher *dispatcher, struct error *error)
{
    const struct lab *lab = dispatcher->lab;
    struct db *db = store_write(lab->store);
    queue_take_back(db, lab->machine_id.text, NULL, "benchd died");
    enrolment_of_hub(db, dispatcher->identity);
    if (!json_object_size(lab->partitions))
        allocations_abandon(db);
    json_t *machines = machines_for_routing(db);
    FOR_EACH_ITEM (machine, i, machines)
        if (json_text_is(machine, "kind", "agent") &&
            (!json_get_flag(machine, "offline") || json_get_integer(machine, "running")))
            heartbeats_expect(lab->heartbeats, json_get_text(machine, "id"));
    json_decref(machines);
    return store_end(db, error);
}

struct dispatcher *dispatcher_create(const struct lab *lab, const json_t *identity,
                                     struct error *error)
{
    struct dispatcher *dispatcher = xmalloc(sizeof *dispatcher);
    int slots = (int)json_get_integer(identity, "workers");
    *dispatcher =
        (struct dispatcher){.lab = lab,
                            .identity = json_deep_copy(identity),
                            .silent = json_array(),
                            .review_ns = slots ? clock_steady_ns() + lab->lease_ns : INT64_MAX};
    json_object_update_new(dispatcher->identity, host_offers(lab->host));
    if (recover(dispatcher, error) == 0)
        dispatcher->pool = slots_create(
            &(struct slots_options){lab->host, slots, on_progress, on_finished, dispatcher}, error);
    if (dispatcher->pool && ticker_start(lab->dispatcher, dispatch, dispatcher, error) == 0)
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
    if (dispatcher->pool) {
        slots_destroy(dispatcher->pool);
        struct error error;
        struct db *db = store_write(lab->store);
        queue_take_back(db, lab->machine_id.text, NULL, NULL);
        if (store_end(db, &error))
            log_warning("cannot put the running jobs back. %s", error.detail);
    }
    json_decref(dispatcher->identity);
    json_decref(dispatcher->silent);
    free(dispatcher);
}
