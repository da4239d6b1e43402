#include "hub/lifecycle.h"

#include "analysis/findings.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "hub/adoption.h"
#include "hub/alerts.h"
#include "hub/history.h"
#include "spec/settings.h"

enum { MAX_TRIES = 3 };

/* Gives the parent as it is now, or NULL when it had ended before. */
static struct queue_entry *follow_children(struct db *db, const char *parent_id)
{
    struct queue_entry *parent = queue_find(db, parent_id);
    struct child_totals *children = parent ? queue_sum_children(db, parent->seq) : NULL;
    if (!children || job_state_is_final(parent->state))
        return NULL;
    bool running = strings_has(children->states, "running");
    bool done = strings_has(children->states, "done");
    if (running || strings_has(children->states, "queued"))
        parent->state = running || children->sum.attempt ? JOB_RUNNING : JOB_QUEUED;
    else if ((parent->cancel_requested && strings_has(children->states, "cancelled")) ||
             (!done && !children->failed_on.count))
        parent->state = JOB_CANCELLED;
    else
        parent->state = done ? JOB_DONE : JOB_FAILED;
    struct arena *arena = store_arena(db);
    const char *failed_on = strings_join_some(arena, children->failed_on, ", ", A_FEW_NAMES);
    parent->error = *failed_on ? arena_printf(arena, "failed on %s", failed_on) : NULL;
    parent->started_at = children->sum.started_at;
    parent->finished_at = children->sum.finished_at;
    parent->samples_done = children->sum.samples_done;
    parent->samples_total = children->sum.samples_total;
    queue_save(db, parent);
    return parent;
}

/* The others of a group could only wait for a machine that is gone. Those that run are stopped, and
 * hand in the samples that they have. */
static void stop_group(struct db *db, const char *parent_id)
{
    struct queue_entries family = queue_family(db, parent_id);
    FOR_EACH (job, family) {
        if (!job->route || job_state_is_final(job->state) || job->cancel_requested)
            continue;
        job->cancel_requested = true;
        if (job->state == JOB_QUEUED) {
            job->state = JOB_CANCELLED;
            job->error = "another machine of its group could not go on";
            job->finished_at = clock_unix_ms();
        }
        queue_save(db, job);
    }
}

/* Stores a job's new state, and all that follows from it. */
static void save(struct db *db, const struct queue_entry *job)
{
    queue_save(db, job);
    if (job->route->group && job_state_is_final(job->state) &&
        (!job->handed_in || job->state == JOB_CANCELLED))
        stop_group(db, job->parent);
    const struct queue_entry *whole = job->parent ? follow_children(db, job->parent) : job;
    if (whole && job_state_is_final(whole->state))
        alerts_review_job(db, whole->id);
}

/* A parent changes only through its children. */
static bool can_change(const struct queue_entry *job)
{
    return job && job->route && !job_state_is_final(job->state);
}

static void set_running(struct queue_entry *job)
{
    job->state = JOB_RUNNING;
    job->machine_seq = job->holder_seq;
    job->started_at = job->assigned_at;
}

void lifecycle_start(struct db *db, const char *job_id, const struct machine *machine)
{
    machines_take_turn(db, machine->seq);
    struct queue_entry *job = queue_find(db, job_id);
    if (!can_change(job) || job->state != JOB_QUEUED)
        return;
    job->attempt++;
    job->holder = machine->id;
    job->holder_seq = machine->seq;
    job->assigned_at = clock_unix_ms();
    set_running(job);
    save(db, job);
}

void lifecycle_end(struct db *db, struct queue_entry *job, enum job_state state, const char *why)
{
    if (!can_change(job))
        return;
    job->state = state;
    job->error = why;
    job->finished_at = clock_unix_ms();
    save(db, job);
}

void lifecycle_retry(struct db *db, struct queue_entry *job, const char *mishap)
{
    if (!can_change(job))
        return;
    job->crashes += mishap != NULL;
    if (job->cancel_requested) {
        lifecycle_end(db, job, JOB_CANCELLED, NULL);
    } else if (job->route->group && job->state == JOB_RUNNING) {
        lifecycle_end(db, job, JOB_FAILED,
                      arena_printf(store_arena(db),
                                   "%s, and the other machines of a group cannot go on without it",
                                   mishap ? mishap : "its machine stopped"));
    } else if (mishap && job->crashes >= MAX_TRIES) {
        lifecycle_end(db, job, JOB_FAILED,
                      arena_printf(store_arena(db),
                                   "%s during each of %d tries, so the job is not started again",
                                   mishap, MAX_TRIES));
    } else {
        job->state = JOB_QUEUED;
        job->started_at = NONE;
        if (!job->route->machine)
            job->machine_seq = NONE;
        save(db, job);
    }
}

static bool is_attempt_at(const struct attempt *attempt, const struct queue_entry *job)
{
    return attempt->number == job->attempt && string_is(attempt->id, job->id);
}

static bool is_held(struct attempts holding, const struct queue_entry *job)
{
    FOR_EACH (held, holding)
        if (is_attempt_at(held, job))
            return true;
    return false;
}

void lifecycle_take_back(struct db *db, const char *machine_id, struct attempts holding,
                         const char *mishap)
{
    struct queue_entries running = queue_running_on(db, machine_id);
    FOR_EACH (job, running)
        if (!is_held(holding, job))
            lifecycle_retry(db, job, mishap);
}

void lifecycle_give_back(struct db *db, const char *machine_id, struct attempts holding)
{
    FOR_EACH (held, holding) {
        struct queue_entry *job = queue_find_attempt(db, machine_id, *held);
        if (!job || job->state != JOB_QUEUED)
            continue;
        set_running(job);
        job->crashes = larger(0, job->crashes - 1);
        save(db, job);
    }
}

void lifecycle_cancel(struct db *db, const char *job_id)
{
    struct job *found = jobs_find(db, job_id);
    if (found && job_state_is_final(found->state) && found->state != JOB_CANCELLED)
        db_refuse(db, ERROR_CONFLICT, "Job %s has ended already; it is %s.", job_id,
                  job_state_names[found->state]);
    /* A parent comes before its children, so it is marked by the time that it follows them. */
    struct queue_entries family = queue_family(db, job_id);
    FOR_EACH (job, family) {
        job->cancel_requested = true;
        if (can_change(job) && job->state == JOB_QUEUED)
            lifecycle_end(db, job, JOB_CANCELLED, NULL);
        else if (!job_state_is_final(job->state))
            queue_save(db, job);
    }
}

/* An older agent would pass over a setting that it does not know, and measure other work. */
static void refuse_unknown_settings(struct db *db, const char *machine_id, struct assignment *job)
{
    const struct machine *machine = NULL;
    FOR_EACH (planned, job->cases) {
        struct strings needed =
            strings_from_words(store_arena(db), job->settings.together ? "together" : NULL);
        if (job->settings.profile)
            LIST_ADD(store_arena(db), &needed, "profile");
        FOR_EACH (entry, planned->bench.settings) {
            const struct setting *setting = setting_find(entry->name);
            if (setting && setting->optional && !setting_is_default(setting, &planned->bench))
                LIST_ADD(store_arena(db), &needed, entry->name);
        }
        FOR_EACH (name, needed) {
            machine = machine ? machine : machines_find(db, machine_id);
            if (machine && !strings_has(machine->offers.settings, *name))
                planned->unsupported = arena_printf(
                    store_arena(db), "the agent on %s does not know the setting %s; upgrade it",
                    machine->name, *name);
        }
    }
}

struct orders lifecycle_orders(struct db *db, const char *machine_id, struct attempts holding)
{
    struct orders orders = {0};
    struct queue_entries running = queue_running_on(db, machine_id);
    FOR_EACH (job, running) {
        struct assignment *new = is_held(holding, job) ? NULL : queue_read_assignment(db, job->id);
        if (!new)
            continue;
        refuse_unknown_settings(db, machine_id, new);
        LIST_ADD(store_arena(db), &orders.start, *new);
    }
    FOR_EACH (held, holding) {
        bool wanted = false;
        FOR_EACH (job, running)
            wanted |= is_attempt_at(held, job) && !job->cancel_requested;
        if (!wanted && !held->stopping)
            LIST_ADD(store_arena(db), &orders.stop, *held);
    }
    return orders;
}

static void store_result(struct db *db, const char *machine_id, const struct job_result *result,
                         const struct plan *plan, struct strings series_keys)
{
    struct job_outcome outcome = job_outcome_of(result->runs);
    struct queue_entry *job = queue_find_attempt(db, machine_id, result->attempt);
    if (job && job->handed_in)
        return;
    /* Runs that were stopped because the lease had run out must not cancel the job. */
    bool counts = job && (job->state == JOB_RUNNING ||
                          ((job->state == JOB_QUEUED || job->state == JOB_FAILED) &&
                           outcome.state != JOB_CANCELLED));
    if (!counts) {
        db_refuse(db, ERROR_CONFLICT, "Job %s has gone on without this attempt.",
                  result->attempt.id);
        return;
    }
    struct run_place place = {job->seq, job->holder_seq, .platform = job->platform};
    FOR_EACH (run, result->runs) {
        place.position = run - result->runs.items;
        place.series_key = series_keys.items[place.position];
        runs_insert(db, &place, run);
    }
    history_refresh(db, series_of(db, job->id));
    job->handed_in = true;
    job->machine_seq = job->holder_seq;
    if (job->state == JOB_FAILED) {
        /* A job ends only once, but what was measured need not be lost. */
        jobs_save_findings(db, job->id,
                           &(struct findings){.claims = plan->findings.claims,
                                              .bisection = plan->findings.bisection});
        if (job->error)
            job->error = arena_printf(store_arena(db), "%s; its runs came later", job->error);
        queue_save(db, job);
        return;
    }
    jobs_save_findings(db, job->id, &plan->findings);
    job->state = outcome.state;
    job->error = outcome.error;
    job->started_at = job->assigned_at;
    job->finished_at = larger(clock_unix_ms(), job->assigned_at);
    job->samples_done = outcome.samples;
    if (outcome.state == JOB_DONE)
        job->samples_total = outcome.samples;
    save(db, job);
}

int lifecycle_hand_in(struct arena *arena, struct store *store, const char *machine_id,
                      struct job_result result, struct error *error)
{
    /* Judging the findings can take a while, so runs begin with a read, and are written later. */
    struct db *db =
        result.failure ? store_write_soon(store, arena, STORE_PATIENCE) : store_read(store, arena);
    struct queue_entry *job = queue_find_attempt(db, machine_id, result.attempt);
    if (!job)
        db_refuse(db, ERROR_CONFLICT, "This machine does not hold job %.80s.",
                  result.attempt.id ? result.attempt.id : "");
    if (result.failure) {
        lifecycle_end(db, job, JOB_FAILED, result.failure);
        return store_end(db, error);
    }
    struct strings series_keys;
    struct plan plan = jobs_read_plan(db, result.attempt.id);
    if (store_end(db, error) || !job ||
        adoption_adopt(arena, &result, &plan, job->platform, job->assigned_at, &series_keys, error))
        return -1;
    findings_judge(arena, &plan.findings, result.runs);
    db = store_write_briefly(store, arena, STORE_PATIENCE);
    store_result(db, machine_id, &result, &plan, series_keys);
    return store_end(db, error);
}
