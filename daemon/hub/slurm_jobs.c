#include "hub/slurm_jobs.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "hub/lifecycle.h"
#include "hub/routing.h"
#include "hub/slurm.h"
#include "protocol/tokens.h"
#include "store/allocations.h"
#include "store/machines.h"

/* On top of max_duration: to start, and to deliver the result. */
#define TIME_TO_SPARE (10 * MINUTE)
/* Slurm's administrators ask that it is not polled more often. */
#define MAX_PAUSE (5 * SECOND)

/* Enough to keep a cluster busy, and within the usual limits on one user's jobs. */
enum { MAX_OPEN = 200 };

struct step {
    struct arena *arena;
    struct slurm_jobs *options;
    const struct lab *lab;
    const struct cancel_token *stop;
    struct machines excluded;
};

static void commit(struct db *db)
{
    struct error error;
    if (store_end(db, &error))
        log_warning("cannot store what Slurm said. %s", error.detail);
}

static void set_status(const struct step *step, const struct allocation *allocation,
                       const char *slurm_id, const char *status)
{
    struct db *db = store_write(step->lab->store, step->arena);
    allocations_set_status(db, allocation->id, slurm_id, status);
    commit(db);
}

/* Closes the allocation, and leaves its job in `state`. A queued job is tried again. */
static void conclude(const struct step *step, const struct allocation *allocation,
                     enum job_state state, const char *reason)
{
    struct db *db = store_write(step->lab->store, step->arena);
    if (state == JOB_QUEUED)
        lifecycle_retry(db, queue_find(db, allocation->job_id), reason);
    else
        lifecycle_end(db, queue_find(db, allocation->job_id), state, reason);
    allocations_close(db, allocation->id);
    commit(db);
    ticker_wake(step->lab->slurm_jobs);
}

/* The credential reaches the agent through a here-document, so no command line shows it. */
static const char *script_for(const struct step *step, const struct allocation *allocation)
{
    struct text script = {0};
    text_addf(&script,
              "#!/bin/sh\nstate=$(mktemp -d) || exit\ntrap 'rm -rf \"$state\"' EXIT\ntrap : TERM\n"
              "%s --state-dir \"$state\" --name \"$SLURMD_NODENAME\" --workers 1 --join ",
              step->options->command);
    text_add_shell_word(&script, step->lab->url);
    text_add(&script, " --token-file /dev/stdin <<'END'\nagent ");
    text_add_credential(&script, step->options->key, allocation->id);
    text_add(&script, "\nEND\n");
    return arena_take_text(step->arena, &script);
}

/* Keeps the request away from drained and retired nodes, and fails when that leaves none. Slurm
 * refuses a node that it does not know, so only those that it lists are named. */
static int exclude_nodes(const struct step *step, struct slurm_request *request,
                         struct error *error)
{
    const struct machine *barred = routing_find_node(step->excluded, request->node);
    if (barred)
        return error_set(error, barred->retired ? ERROR_INVALID : ERROR_BUSY, "%s is %s in benchd",
                         request->node, barred->retired ? "retired" : "drained");
    if (request->node || !step->excluded.count)
        return 0;
    struct strings nodes;
    if (slurm_list_nodes(step->arena, request->place, true, &nodes, error))
        return -1;
    FOR_EACH (node, nodes)
        if (routing_find_node(step->excluded, *node))
            LIST_ADD(step->arena, &request->excluded, *node);
    return nodes.count && request->excluded.count == nodes.count
               ? error_set(error, ERROR_BUSY, "all its nodes are drained or retired in benchd")
               : 0;
}

static void submit(const struct step *step, const struct allocation *allocation, const char *name)
{
    struct slurm_request request = {
        .name = name,
        .place = map_get_text(step->lab->partitions, allocation->route.platform),
        .node = allocation->route.node,
        .limit_ns = allocation->settings.max_duration_ns + TIME_TO_SPARE,
        .output = arena_printf(step->arena, "%s/benchd-%%j.log", step->options->log_directory),
        .script = script_for(step, allocation),
    };
    struct error error;
    const char *id = NULL;
    if (!request.place)
        error_set(&error, ERROR_INVALID, "its platform is no longer one of Slurm's");
    else if (exclude_nodes(step, &request, &error) == 0)
        id = slurm_submit(step->arena, &request, step->stop, &error);
    if (!id && error.kind == ERROR_INVALID)
        conclude(step, allocation, JOB_FAILED, error.detail);
    else
        set_status(step, allocation, id, id ? NULL : error.detail);
}

static void follow_end(const struct step *step, const struct allocation *allocation,
                       const char *state)
{
    const char *id = allocation->slurm_id ? allocation->slurm_id : "?";
    bool cancelled = string_is(state, "CANCELLED");
    if (cancelled || string_is(state, "TIMEOUT"))
        conclude(step, allocation, cancelled ? JOB_CANCELLED : JOB_FAILED,
                 arena_printf(step->arena, "Slurm job %s ended as %s", id, state));
    else
        conclude(step, allocation, JOB_QUEUED,
                 arena_printf(step->arena,
                              "no result came from Slurm (see %s/benchd-%s.log, which ended as %s)",
                              step->options->log_directory, id, state));
}

static void follow_active(const struct step *step, const struct allocation *allocation,
                          const struct slurm_job *job)
{
    const struct lab *lab = step->lab;
    bool pending = string_is(job->state, "PENDING");
    const char *status =
        pending ? arena_printf(step->arena, "%s, %s", job->state, job->reason) : job->state;
    /* An agent gets one lease's time to hand in what it has, and to end by itself. */
    int64_t grace_ms = allocation->machine_seq == NONE ? 0 : lab->lease_ns / MILLISECOND;
    struct error error;
    if (allocation->unwanted_ms >= grace_ms) {
        if (slurm_cancel(step->arena, job->id, step->stop, &error))
            log_warning("%s", error.detail);
    } else if (!string_is(allocation->status, status)) {
        set_status(step, allocation, job->id, status);
    } else if (pending && allocation->route.node && slurm_lacks_nodes(job->reason) &&
               allocation->status_ms >= lab->offline_wait_ns / MILLISECOND) {
        struct db *db = store_write(lab->store, step->arena);
        lifecycle_end(
            db, queue_find(db, allocation->job_id), JOB_FAILED,
            arena_printf(step->arena, "Slurm's node stays out of service: %s", job->reason));
        commit(db);
    }
}

static void follow(const struct step *step, const struct allocation *allocation,
                   const struct index *known_jobs)
{
    const char *name =
        arena_printf(step->arena, "benchd-%s-%s", allocation->job_id, allocation->id);
    const struct slurm_job *job = index_get(known_jobs, name);
    bool submitted = job || allocation->slurm_id || allocation->machine_seq != NONE;
    if (job && job->active)
        follow_active(step, allocation, job);
    else if (submitted || allocation->unwanted_ms >= 0)
        follow_end(step, allocation, job ? job->state : "unknown");
    else
        submit(step, allocation, name);
}

static void ask_slurm(const struct step *step, struct allocations allocations)
{
    struct error error;
    struct index known_jobs = {0};
    bool answered = slurm_list_jobs(step->arena, &known_jobs, step->stop, &error) == 0;
    if (!answered && !step->options->complained && !cancel_requested(step->stop))
        log_warning("Slurm does not answer: %s", error.detail);
    step->options->complained = !answered;
    FOR_EACH (allocation, allocations) {
        if (cancel_requested(step->stop))
            break;
        if (answered)
            follow(step, allocation, &known_jobs);
        else
            set_status(step, allocation, NULL, error.detail);
    }
}

static void open_allocations(struct db *db)
{
    int64_t room = MAX_OPEN - allocations_count(db);
    struct lines lines = queue_lines(db);
    FOR_EACH (line, lines)
        if (line->route.slurm && !queue_has_active_child(db, line->route.turns))
            room -= allocations_open(db, line->route_text, room);
}

int64_t slurm_jobs_step(void *context, const struct cancel_token *stop)
{
    struct slurm_jobs *slurm_jobs = context;
    const struct lab *lab = slurm_jobs->lab;
    LOCAL_ARENA(arena);
    struct db *db = store_write(lab->store, &arena);
    open_allocations(db);
    struct step step = {&arena, slurm_jobs, lab, stop, machines_excluded_nodes(db)};
    struct allocations allocations = allocations_list(db);
    struct error error;
    bool failed = store_end(db, &error);

    bool due = allocations.count && clock_steady_ns() >= slurm_jobs->next_look_ns;
    FOR_EACH (allocation, allocations)
        due |= !allocation->slurm_id && !allocation->status; /* it is new */
    if (due && !failed)
        ask_slurm(&step, allocations);
    if (due || failed)
        slurm_jobs->next_look_ns = clock_steady_ns() + smaller(lab->lease_ns / 6, MAX_PAUSE);
    return failed || allocations.count ? slurm_jobs->next_look_ns - clock_steady_ns()
                                       : TICKER_WHEN_WOKEN;
}
