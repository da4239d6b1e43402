/* /agent, which is the hub's side of docs/agent-protocol.md. */

#include "api/routes.h"
#include "base/clock.h"
#include "hub/barriers.h"
#include "hub/code_jobs.h"
#include "hub/deadlines.h"
#include "hub/lifecycle.h"
#include "spec/document.h"

#include <fcntl.h>
#include <unistd.h>

/* Proxies close a request that stays quiet for a minute. */
#define MAX_POLL (20 * SECOND)
#define MAX_COUNT (1024 * TIB)

enum { MAX_HELD = 10000 };

struct poll {
    const struct holding_request *request;
    int64_t number;
};

/* Ignores unknown members. `flaw` gets the result of record_from_json(), and is not a failure. */
static int read_message(struct call *call, const struct record_type *type, void *message,
                        const char **flaw)
{
    const struct http_request *request = call->request;
    const char *protocol = http_header(request, AGENT_PROTOCOL_HEADER, "none");
    if (!string_is(protocol, AGENT_PROTOCOL))
        return error_at(&call->error, ERROR_INVALID, "Benchd-Protocol",
                        "The hub is benchd " PACKAGE_VERSION
                        " and speaks agent protocol " AGENT_PROTOCOL
                        ", but the agent speaks %.20s. Upgrade the older of the two.",
                        protocol);
    json_auto_t *json = document_parse_json(request->body, request->body_length, &call->error);
    *flaw = json ? record_from_json(call->arena, type, message, json) : NULL;
    return json ? 0 : -1;
}

static int check_holding(struct call *call, struct attempts holding, const char *flaw)
{
    if (!string_is(flaw, "holding") && holding.count <= MAX_HELD)
        return 0;
    return error_at(&call->error, ERROR_INVALID, "holding",
                    "holding must list objects with an id and an attempt.");
}

/* Without a machine, the transaction has failed. */
static struct sender find_sender(const struct call *call, struct db *db)
{
    return joining_find_sender(db, call->session, call->allocation);
}

/* Reads a poll or a leave, and gives the machine that sent it. NULL on failure. */
static const struct machine *read_holding(struct call *call, struct holding_request *request)
{
    const char *flaw = NULL;
    if (read_message(call, &holding_request_type, request, &flaw) ||
        check_holding(call, request->holding, flaw))
        return NULL;
    const struct machine *machine = find_sender(call, call_begin_read(call)).machine;
    return call_commit(call) ? NULL : machine;
}

/* `answer` is the start of a record of that type. */
static int reply(struct call *call, const struct record_type *type, struct hub_answer *answer)
{
    answer->lease_ms = call->service->lab->lease_ns / MILLISECOND;
    text_add_record(call_begin_reply(call), type, answer, IN_MESSAGE);
    return 0;
}

static int acknowledge(struct call *call)
{
    return reply(call, &hub_answer_type, &(struct hub_answer){0});
}

int api_agent_join(struct call *call)
{
    struct join_request request = {0};
    const char *mistyped = NULL;
    if (read_message(call, &join_request_type, &request, &mistyped) ||
        check_holding(call, request.holding, mistyped))
        return -1;
    const char *flaw = joining_find_flaw(call->arena, &request, call->session);
    flaw = flaw ? flaw : mistyped;
    if (flaw)
        return error_at(&call->error, ERROR_INVALID, flaw, "The agent sent no valid %s.", flaw);
    struct value name = value_of_text(request.host.name);
    if (!(request.host.name = joining_parse_name(call->arena, name, &call->error)))
        return -1;
    const struct machine *machine =
        joining_admit_agent(call_begin_write(call), &request, call->session, call->allocation);
    if (call_commit(call))
        return -1;
    log_line("machine %s has joined", machine->name);
    heartbeats_expect(call->service->lab->heartbeats, machine->id);
    struct join_answer answer = {.id = machine->id,
                                 .name = machine->name,
                                 .version = PACKAGE_VERSION,
                                 .one_job = machine->kind == MACHINE_KIND_SLURM};
    return reply(call, &join_answer_type, &answer.common);
}

/* The session may have ended since it was read, so it is checked again within the write. */
static int write_for_sender(struct call *call, struct attempts holding,
                            void (*change)(struct db *, const char *machine_id, struct attempts))
{
    struct sender sender = find_sender(call, call_begin_write(call));
    if (sender.machine)
        change(call->db, sender.machine->id, holding);
    return call_commit(call);
}

static void take_back_undelivered(struct db *db, const char *machine_id, struct attempts holding)
{
    lifecycle_take_back(db, machine_id, holding, NULL);
}

static int await_orders(struct call *call)
{
    const struct lab *lab = call->service->lab;
    const struct poll *poll = call->memory;
    struct attempts holding = poll->request->holding;
    struct db *db = call_begin_read(call);
    const struct machine *machine = find_sender(call, db).machine;
    struct poll_answer answer = {.orders = lifecycle_orders(db, call->subject.text, holding)};
    if (call_commit(call))
        return -1;
    bool offline = machine->offline_since != NONE;
    bool latest = heartbeats_is_latest(lab->heartbeats, call->subject.text, poll->number);
    if (!latest || call->abandoned || offline)
        answer.orders = (struct orders){0};
    if (latest && call->abandoned) {
        heartbeats_hang_up(lab->heartbeats, call->subject.text);
        if (write_for_sender(call, holding, take_back_undelivered))
            return -1;
    } else if (latest && offline && write_for_sender(call, holding, joining_return)) {
        return -1;
    }
    if (!latest || call->last_chance || answer.orders.start.count || answer.orders.stop.count)
        return reply(call, &poll_answer_type, &answer.common);
    call->next = await_orders;
    return 0;
}

int api_agent_poll(struct call *call)
{
    const struct lab *lab = call->service->lab;
    struct holding_request request = {0};
    const struct machine *machine = read_holding(call, &request);
    if (!machine)
        return -1;
    struct poll *poll = call->memory = ARENA_NEW(call->lasting_arena, struct poll, 1);
    bool returned;
    poll->request = record_copy(call->lasting_arena, &holding_request_type, &request);
    poll->number = heartbeats_check_in(lab->heartbeats, machine->id, &returned);
    call->subject = id_from(machine->id);
    call->deadline_ns = clock_steady_ns() + smaller(lab->lease_ns / 3, MAX_POLL);
    if (deadlines_note_holding(lab->deadlines, machine->id, request.holding))
        ticker_wake(lab->dispatcher);
    if (returned) {
        ticker_wake(lab->dispatcher);
        call->deadline_ns = 0; /* it learns the lease at once, which a restart may have changed */
    }
    call->next = await_orders;
    return 0;
}

struct meeting {
    struct id machine;
    struct arrival *arrival;
};

static int await_group(struct call *call)
{
    const struct meeting *meeting = call->memory;
    struct meet_answer answer = {0};
    if (meeting->arrival->step > 0 &&
        barriers_arrive(call->arena, call->service->lab, meeting->machine.text, *meeting->arrival,
                        &answer.start, &call->subject, &call->error))
        return -1;
    answer.now_ns = clock_steady_ns();
    if (meeting->arrival->step <= 0 || answer.start.time_ns || call->last_chance)
        return reply(call, &meet_answer_type, &answer.common);
    call->next = await_group;
    return 0;
}

int api_agent_meet(struct call *call)
{
    struct arrival arrival = {0};
    const char *flaw = NULL;
    if (read_message(call, &arrival_type, &arrival, &flaw))
        return -1;
    if (flaw)
        return error_at(&call->error, ERROR_INVALID, flaw, "The agent sent no valid %s.", flaw);
    const struct machine *machine = find_sender(call, call_begin_read(call)).machine;
    if (call_commit(call))
        return -1;
    struct meeting *meeting = call->memory = ARENA_NEW(call->lasting_arena, struct meeting, 1);
    *meeting = (struct meeting){id_from(machine->id),
                                record_copy(call->lasting_arena, &arrival_type, &arrival)};
    call->deadline_ns = clock_steady_ns() + smaller(call->service->lab->lease_ns / 3, MAX_POLL);
    return await_group(call);
}

static void close_archive(void *fd)
{
    files_close(fd);
}

static int send_archive(struct call *call)
{
    char *piece = arena_alloc(call->arena, 1, MIB);
    ssize_t got = call->last_chance ? 0 : read(*(int *)call->memory, piece, MIB);
    if (call->last_chance)
        return error_set(&call->error, ERROR_BUSY, "benchd is stopping.");
    if (got < 0)
        return error_from_errno(&call->error, "cannot read the archive");
    text_append(&call->reply.body, piece, (size_t)got);
    call->next = got ? send_archive : NULL;
    return 0;
}

int api_agent_source(struct call *call)
{
    const struct lab *lab = call->service->lab;
    struct source_request request = {0};
    const char *flaw = NULL;
    if (read_message(call, &source_request_type, &request, &flaw))
        return -1;
    struct db *db = call_begin_read(call);
    struct sender sender = find_sender(call, db);
    const struct queue_entry *job =
        sender.machine && !flaw ? queue_find_attempt(db, sender.machine->id, request.attempt)
                                : NULL;
    bool holds = job && !job_state_is_final(job->state) &&
                 (!sender.job_id || string_is(sender.job_id, job->id));
    const struct assignment *assignment = holds ? queue_read_assignment(db, job->id) : NULL;
    if (call_commit(call))
        return -1;
    const char *folder = arena_printf(call->arena, "%s/" OUTGOING_FOLDER, lab->repositories);
    const char *path = arena_printf(call->arena, "%s/%s.tar", folder, id_generate().text);
    int *fd = call->memory = ARENA_NEW(call->lasting_arena, int, 1);
    *fd = -1;
    arena_on_fini(call->lasting_arena, close_archive, fd);
    if (assignment)
        files_make_directories(folder);
    if (!code_write_source(lab, assignment, request.commit, path, NULL, &call->error) &&
        (*fd = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        error_from_errno(&call->error, "cannot read the archive");
    unlink(path);
    if (*fd < 0)
        return -1;
    call_begin_reply(call);
    call->reply.content_type = "application/x-tar";
    call->streams = call->downloads = true;
    return send_archive(call);
}

/* Only what an agent may say of a job, within bounds. */
static struct progress cleaned(struct progress progress)
{
    int64_t *counts[] = {&progress.written_bytes, &progress.to_write_bytes, &progress.remaining_ms};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = *counts[i] == NONE ? NONE : clamp(*counts[i], 0, MAX_COUNT);
    progress.samples_done = clamp(progress.samples_done, 0, MAX_COUNT);
    progress.samples_total = clamp(progress.samples_total, 0, MAX_COUNT);
    progress.phase = progress.phase ? progress.phase : "waiting";
    progress.waits_for = NULL;
    return progress;
}

int api_agent_progress(struct call *call)
{
    struct progress_request request = {0};
    const char *ignored;
    if (read_message(call, &progress_request_type, &request, &ignored))
        return -1;
    struct db *db = call_begin_read(call);
    const struct machine *machine = find_sender(call, db).machine;
    FOR_EACH (report, request.jobs) {
        const struct queue_entry *job =
            machine ? queue_find_attempt(db, machine->id, report->attempt) : NULL;
        if (job && job->state == JOB_RUNNING)
            job_status_report(call->service->lab, job->id, job->parent, cleaned(report->progress));
    }
    return call_commit(call) ? -1 : acknowledge(call);
}

/* Reads the runs of a flawed result again, one by one, to name the member that is wrong. */
static int check_runs(struct call *call)
{
    struct map body;
    if (call_read_map(call, NULL, &body))
        return -1;
    struct values runs = value_list(map_get(body, "runs"));
    FOR_EACH (item, runs) {
        struct run run;
        const char *flaw = record_from_map(call->arena, &run_type, &run, value_map(*item));
        if (flaw)
            return error_at(&call->error, ERROR_INVALID, "runs", "runs[%td] has no valid %s.",
                            item - runs.items, flaw);
    }
    return 0;
}

int api_agent_result(struct call *call)
{
    struct sender sender = find_sender(call, call_begin_read(call));
    struct job_result result = {0};
    const char *flaw = NULL;
    if (call_commit(call) || read_message(call, &job_result_type, &result, &flaw))
        return -1;
    if (sender.job_id && !string_is(result.attempt.id, sender.job_id))
        return error_set(&call->error, ERROR_FORBIDDEN, "This credential is for another job.");
    if ((flaw && !result.failure && check_runs(call)) ||
        lifecycle_hand_in(call->arena, call->service->store, sender.machine->id, result,
                          &call->error))
        return -1;
    return acknowledge(call);
}

int api_agent_leave(struct call *call)
{
    struct holding_request request = {0};
    const struct machine *machine = read_holding(call, &request);
    if (!machine)
        return -1;
    heartbeats_hang_up(call->service->lab->heartbeats, machine->id);
    return write_for_sender(call, request.holding, joining_leave) ? -1 : acknowledge(call);
}
