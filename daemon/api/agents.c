/* /agent: the hub's side of docs/agent-protocol.md. */

#include "api/routes.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/secret.h"
#include "hub/job_result.h"
#include "hub/join_request.h"
#include "protocol/agent_protocol.h"
#include "store/allocations.h"
#include "store/assignments.h"
#include "store/enrolment.h"
#include "store/queue.h"

/* Proxies close a request that stays quiet for a minute. */
#define LONGEST_POLL (20 * SECOND)

static json_t *read_body(struct call *call)
{
    const char *protocol = json_get_text_or(call->request->headers, AGENT_PROTOCOL_HEADER, "none");
    if (!string_is(protocol, AGENT_PROTOCOL)) {
        error_at(&call->error, ERROR_INVALID, "Benchd-Protocol",
                 "The hub is benchd " PACKAGE_VERSION " and speaks agent protocol " AGENT_PROTOCOL
                 ", but the agent speaks %.20s. Upgrade the older of the two.",
                 protocol);
        return NULL;
    }
    json_t *body = call_read_body(call);
    if (!body || join_request_check_holding(body, &call->error) == 0)
        return body;
    json_decref(body);
    return NULL;
}

static const char *session_of(const struct call *call)
{
    return json_get_text_or(call->request->headers, AGENT_SESSION_HEADER, "");
}

/* A credential counts only for the node that joined with it. */
static json_t *find_caller(const struct call *call, struct db *db)
{
    json_t *machine = enrolment_find_session(db, secret_digest(session_of(call)).text);
    if (machine && (*call->allocation.text || json_text_is(machine, "kind", "slurm")))
        json_object_set_new(
            machine, "job",
            allocations_check_holder(db, call->allocation.text, json_get_text(machine, "id")));
    return machine;
}

static json_t *read_caller(struct call *call)
{
    struct db *db = store_read(call->service->store);
    return store_end_with(db, find_caller(call, db), &call->error);
}

static int reply(struct call *call, json_t *answer)
{
    json_set_integer(answer, "lease_ms", call->service->lab->lease_ns / MILLISECOND);
    return call_reply(call, answer, NULL);
}

static json_t *enrol(struct call *call, json_t *join_request, const json_t *holding)
{
    const char *allocation = *call->allocation.text ? call->allocation.text : NULL;
    struct db *db = store_write(call->service->store);
    if (allocation) {
        json_set_text(join_request, "kind", "slurm");
        json_set_text(join_request, "id", id_generate().text);
        json_object_del(join_request, "key_digest");
        json_object_set_new(join_request, "platforms",
                            json_pack("[o*]", allocations_find_platform(db, allocation)));
    }
    json_t *machine = enrolment_join(db, join_request);
    const char *id = json_get_text(machine, "id");
    if (id && allocation) {
        allocations_bind(db, allocation, id);
    } else if (id) {
        if (!json_get_flag(join_request, "rejoins"))
            queue_take_back(db, id, holding, "its agent died");
        queue_give_back(db, id, holding);
    }
    return store_end_with(db, machine, &call->error);
}

int api_agent_join(struct call *call)
{
    json_t *body = read_body(call);
    json_t *join_request = body ? join_request_parse(body, session_of(call), &call->error) : NULL;
    json_t *machine =
        join_request ? enrol(call, join_request, json_object_get(body, "holding")) : NULL;
    json_decref(join_request);
    json_decref(body);
    if (!machine)
        return -1;
    log_line("machine %s has joined", json_get_text(machine, "name"));
    heartbeats_expect(call->service->lab->heartbeats, json_get_text(machine, "id"));
    json_set_text(machine, "version", PACKAGE_VERSION);
    json_object_set_new(machine, "one_job", json_boolean(*call->allocation.text));
    return reply(call, machine);
}

static int revise(struct call *call, const json_t *holding,
                  void (*revision)(struct db *, const char *, const json_t *))
{
    struct db *db = store_write(call->service->store);
    json_t *machine = find_caller(call, db);
    if (machine)
        revision(db, json_get_text(machine, "id"), holding);
    json_decref(machine);
    return store_end(db, &call->error);
}

static void take_back_undelivered(struct db *db, const char *machine_id, const json_t *holding)
{
    queue_take_back(db, machine_id, holding, NULL);
}

static int await_orders(struct call *call)
{
    const struct lab *lab = call->service->lab;
    const json_t *holding = json_object_get(call->memory, "holding");
    struct db *db = store_read(lab->store);
    json_t *machine = find_caller(call, db);
    bool offline = json_get_flag(machine, "offline");
    json_decref(machine);
    json_t *orders =
        store_end_with(db, assignments_orders(db, call->subject.text, holding), &call->error);
    if (!orders)
        return -1;
    bool latest = heartbeats_is_latest(lab->heartbeats, call->subject.text,
                                       json_get_integer(call->memory, "poll"));
    bool news = json_array_size(json_object_get(orders, "start")) ||
                json_array_size(json_object_get(orders, "stop"));
    if (latest && !offline && !call->abandoned && (news || call->last_chance))
        return reply(call, orders);
    json_decref(orders);

    if (latest && call->abandoned) {
        heartbeats_hang_up(lab->heartbeats, call->subject.text);
        if (revise(call, holding, take_back_undelivered))
            return -1;
    } else if (latest && offline && revise(call, holding, enrolment_return)) {
        return -1;
    }
    if (!latest || call->last_chance)
        return reply(call, json_pack("{s:[], s:[]}", "start", "stop"));
    call->next = await_orders;
    return 0;
}

int api_agent_poll(struct call *call)
{
    const struct lab *lab = call->service->lab;
    call->memory = read_body(call);
    json_t *machine = call->memory ? read_caller(call) : NULL;
    if (!machine)
        return -1;
    call->subject = id_from(json_get_text(machine, "id"));
    call->deadline_ns = clock_steady_ns() + smaller(lab->lease_ns / 3, LONGEST_POLL);
    json_decref(machine);
    bool returned;
    json_set_integer(call->memory, "poll",
                     heartbeats_check_in(lab->heartbeats, call->subject.text, &returned));
    if (returned) {
        ticker_wake(lab->dispatcher);
        call->deadline_ns = 0; /* it learns the lease, which a restart may have changed */
    }
    call->next = await_orders;
    return 0;
}

int api_agent_progress(struct call *call)
{
    json_t *body = read_body(call);
    if (!body)
        return -1;
    struct db *db = store_read(call->service->store);
    json_t *machine = find_caller(call, db);
    FOR_EACH_ITEM (report, i, machine ? json_object_get(body, "jobs") : NULL) {
        json_t *claim = assignments_find_running(db, json_get_text(machine, "id"), report);
        if (claim)
            job_result_progress(call->service->lab, claim,
                                join_request_clean_progress(json_object_get(report, "progress")));
        json_decref(claim);
    }
    json_decref(machine);
    json_decref(body);
    return store_end(db, &call->error) ? -1 : reply(call, json_object());
}

int api_agent_result(struct call *call)
{
    json_t *machine = read_caller(call);
    json_t *result = machine ? read_body(call) : NULL;
    const char *own_job = json_get_text(machine, "job");
    int failed = !result;
    if (result && own_job && !json_text_is(result, "id", own_job))
        failed = error_set(&call->error, ERROR_FORBIDDEN, "This credential is for another job.");
    failed = failed || job_result_result(call->service->lab, json_get_text(machine, "id"), result,
                                         &call->error);
    json_decref(result);
    json_decref(machine);
    return failed ? -1 : reply(call, json_object());
}

int api_agent_leave(struct call *call)
{
    json_t *body = read_body(call);
    json_t *machine = body ? read_caller(call) : NULL;
    if (machine)
        heartbeats_hang_up(call->service->lab->heartbeats, json_get_text(machine, "id"));
    int failed = !machine || revise(call, json_object_get(body, "holding"), enrolment_leave);
    json_decref(machine);
    json_decref(body);
    return failed ? -1 : reply(call, json_object());
}
