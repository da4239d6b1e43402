#include "hub/slurm_jobs.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "hub/slurm.h"
#include "spec/value.h"
#include "store/allocations.h"
#include "store/queue.h"

#include <stdlib.h>

/* On top of max_duration: to start, and to deliver the result. */
#define TIME_TO_SPARE (10 * MINUTE)
/* Slurm's administrators ask that it is not polled more often. */
#define LONGEST_PAUSE (5 * SECOND)

struct follower {
    struct slurm_jobs *slurm_jobs;
    const struct cancel_token *stop;
    const json_t *allocation;
    char *name; /* of the Slurm job */
};

static void commit(struct db *db)
{
    struct error error;
    if (store_end(db, &error))
        log_warning("cannot store what Slurm said. %s", error.detail);
}

static void set_status(const struct follower *follower, const char *slurm_id, const char *status)
{
    struct db *db = store_write(follower->slurm_jobs->lab->store);
    allocations_set_status(db, json_get_text(follower->allocation, "id"), slurm_id, status);
    commit(db);
}

/* With a `state` the job ends so; with only a `reason` it is tried again. */
static void conclude(const struct follower *follower, const char *state, const char *reason)
{
    const char *job = json_get_text(follower->allocation, "job_id");
    struct db *db = store_write(follower->slurm_jobs->lab->store);
    if (state)
        queue_end(db, job, state, reason);
    else
        queue_retry(db, job, reason);
    allocations_close(db, json_get_text(follower->allocation, "id"));
    commit(db);
    ticker_wake(follower->slurm_jobs->lab->slurm_jobs);
}

/* The credential reaches the agent through a here-document, so no command line shows it. */
static char *dup_script(const struct follower *follower)
{
    const struct slurm_jobs *slurm_jobs = follower->slurm_jobs;
    struct text script = {0};
    text_addf(&script,
              "#!/bin/sh\nstate=$(mktemp -d) || exit\ntrap 'rm -rf \"$state\"' EXIT\ntrap : TERM\n"
              "%s --state-dir \"$state\" --name \"$SLURMD_NODENAME\" --workers 1 --join ",
              slurm_jobs->command);
    text_add_shell_word(&script, slurm_jobs->lab->url);
    text_add(&script, " --token-file /dev/stdin <<'END'\nagent ");
    access_add_credential(&script, slurm_jobs->access, json_get_text(follower->allocation, "id"));
    text_add(&script, "\nEND\n");
    return text_release(&script);
}

/* Those to name to Slurm, which refuses a node that it does not know. NULL when the job cannot go.
 */
static json_t *choose_exclusions(const char *place, const char *node, const json_t *excluded,
                                 struct error *error)
{
    const char *state = node ? json_get_text(excluded, node) : NULL;
    if (state) {
        error_set(error, string_is(state, "retired") ? ERROR_INVALID : ERROR_BUSY,
                  "%s is %s in benchd", node, state);
        return NULL;
    }
    json_t *chosen = json_array();
    if (node || !json_object_size(excluded))
        return chosen;
    json_t *nodes = slurm_list_nodes(place, true, error);
    FOR_EACH_ITEM (name, i, nodes)
        if (json_object_get(excluded, json_string_value(name)))
            json_array_append(chosen, name);
    bool none_left = json_array_size(nodes) && json_array_size(chosen) == json_array_size(nodes);
    if (none_left)
        error_set(error, ERROR_BUSY, "all its nodes are drained or retired in benchd");
    if (!nodes || none_left) {
        json_decref(chosen);
        chosen = NULL;
    }
    json_decref(nodes);
    return chosen;
}

static void submit(const struct follower *follower, const json_t *excluded)
{
    const struct slurm_jobs *slurm_jobs = follower->slurm_jobs;
    const json_t *route = json_object_get(follower->allocation, "route");
    const json_t *settings = json_object_get(follower->allocation, "settings");
    char *script = dup_script(follower);
    char *output = xasprintf("%s/benchd-%%j.log", slurm_jobs->log_directory);
    struct slurm_request request = {
        .name = follower->name,
        .place = json_get_text(slurm_jobs->lab->partitions, json_get_text(route, "platform")),
        .node = json_get_text(route, "node"),
        .limit_ns = value_nanoseconds(settings, "max_duration") + TIME_TO_SPARE,
        .output = output,
        .script = script,
    };
    struct error error;
    error_set(&error, ERROR_INVALID, "its platform is no longer one of Slurm's");
    json_t *exclusions =
        request.place ? choose_exclusions(request.place, request.node, excluded, &error) : NULL;
    request.excluded = exclusions;
    char *id = exclusions ? slurm_submit(&request, follower->stop, &error) : NULL;
    if (id)
        set_status(follower, id, NULL);
    else if (error.kind == ERROR_INVALID)
        conclude(follower, "failed", error.detail);
    else
        set_status(follower, NULL, error.detail);
    free(id);
    json_decref(exclusions);
    free(output);
    free(script);
}

static void follow_end(const struct follower *follower, const json_t *slurm_job)
{
    const char *state = json_get_text_or(slurm_job, "state", "unknown");
    const char *id = json_get_text_or(follower->allocation, "slurm_id", "?");
    bool cancelled = string_is(state, "CANCELLED");
    bool timed_out = string_is(state, "TIMEOUT");
    char *reason =
        cancelled || timed_out
            ? xasprintf("Slurm job %s ended as %s", id, state)
            : xasprintf("no result came from Slurm (see %s/benchd-%s.log, which ended as %s)",
                        follower->slurm_jobs->log_directory, id, state);
    conclude(follower, cancelled ? "cancelled" : timed_out ? "failed" : NULL, reason);
    free(reason);
}

static bool has_lasted(const json_t *allocation, const char *member, int64_t duration_ns)
{
    return json_is_integer(json_object_get(allocation, member)) &&
           json_get_integer(allocation, member) >= duration_ns / MILLISECOND;
}

static void follow_active(const struct follower *follower, const json_t *slurm_job)
{
    const struct lab *lab = follower->slurm_jobs->lab;
    const json_t *allocation = follower->allocation;
    const char *reason = json_get_text_or(slurm_job, "reason", "");
    bool pending = json_text_is(slurm_job, "state", "PENDING");
    char *status = xasprintf("%s%s%s", json_get_text(slurm_job, "state"), pending ? ", " : "",
                             pending ? reason : "");
    struct error error;
    /* An agent gets a lease's time to hand in what it has, and to end by itself. */
    if (has_lasted(allocation, "unwanted_ms",
                   json_get_flag(allocation, "joined") ? lab->lease_ns : 0)) {
        if (slurm_cancel(json_get_text(slurm_job, "id"), follower->stop, &error))
            log_warning("%s", error.detail);
    } else if (!json_text_is(allocation, "status", status)) {
        set_status(follower, json_get_text(slurm_job, "id"), status);
    } else if (pending && json_get_text(json_object_get(allocation, "route"), "node") &&
               slurm_lacks_nodes(reason) &&
               has_lasted(allocation, "status_ms", lab->offline_wait_ns)) {
        error_set(&error, ERROR_BUSY, "Slurm's node stays out of service: %s", reason);
        struct db *db = store_write(lab->store);
        queue_end(db, json_get_text(allocation, "job_id"), "failed", error.detail);
        commit(db);
    }
    free(status);
}

static void follow(struct follower *follower, const json_t *known_jobs, const json_t *excluded)
{
    const json_t *allocation = follower->allocation;
    follower->name = xasprintf("benchd-%s-%s", json_get_text(allocation, "job_id"),
                               json_get_text(allocation, "id"));
    const json_t *slurm_job = json_object_get(known_jobs, follower->name);
    bool submitted = json_get_text(allocation, "slurm_id") || json_get_flag(allocation, "joined");
    if (json_get_flag(slurm_job, "active"))
        follow_active(follower, slurm_job);
    else if (slurm_job || submitted || has_lasted(allocation, "unwanted_ms", 0))
        follow_end(follower, slurm_job);
    else
        submit(follower, excluded);
    free(follower->name);
}

static bool any_unasked(const json_t *allocations)
{
    FOR_EACH_ITEM (allocation, i, allocations)
        if (!json_get_text(allocation, "slurm_id") && !json_get_text(allocation, "status"))
            return true;
    return false;
}

static void look(struct slurm_jobs *slurm_jobs, const json_t *allocations, const json_t *excluded,
                 const struct cancel_token *stop)
{
    struct error error;
    json_t *known_jobs = slurm_list_jobs(stop, &error);
    if (!known_jobs && !slurm_jobs->complained && !cancel_requested(stop))
        log_warning("Slurm does not answer: %s", error.detail);
    slurm_jobs->complained = !known_jobs;
    FOR_EACH_ITEM (allocation, i, allocations) {
        struct follower follower = {slurm_jobs, stop, allocation, NULL};
        if (cancel_requested(stop))
            continue;
        if (known_jobs)
            follow(&follower, known_jobs, excluded);
        else
            set_status(&follower, NULL, error.detail);
    }
    json_decref(known_jobs);
}

int64_t slurm_jobs_step(void *context, const struct cancel_token *stop)
{
    struct slurm_jobs *slurm_jobs = context;
    const struct lab *lab = slurm_jobs->lab;
    int64_t pause = smaller(lab->lease_ns / 6, LONGEST_PAUSE);
    struct error error;
    struct db *db = store_write(lab->store);
    allocations_open(db);
    json_t *excluded = allocations_excluded_nodes(db);
    json_t *allocations = store_end_with(db, allocations_list(db), &error);
    bool idle = allocations && !json_array_size(allocations);
    if (!allocations ||
        (!idle && (any_unasked(allocations) || clock_steady_ns() >= slurm_jobs->next_look_ns))) {
        if (allocations)
            look(slurm_jobs, allocations, excluded, stop);
        slurm_jobs->next_look_ns = clock_steady_ns() + pause;
    }
    json_decref(allocations);
    json_decref(excluded);
    return idle ? TICKER_WHEN_WOKEN : slurm_jobs->next_look_ns - clock_steady_ns();
}
