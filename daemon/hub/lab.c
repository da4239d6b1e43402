/* The lab's live state: leases, the progress of running jobs, and what queued jobs wait for. */
#include "hub/lab.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "hub/submission.h"
#include "store/queue.h"
#include "store/tables.h"

#include <pthread.h>
#include <stdlib.h>

struct lease {
    const char *machine_id;
    int64_t heard_ns; /* 0 while the machine has no lease */
    int64_t poll;     /* the latest, or 0 while the machine is not listening */
};

struct report {
    struct live_job job;
    struct arena arena; /* of this report alone */
};

struct heartbeats {
    pthread_mutex_t lock;
    struct arena arena; /* grows only with the number of machines, and of jobs that run at once */
    int64_t polls;
    DEFINE_LIST(leases, struct lease *) leases;
    struct index leases_by_machine;
    DEFINE_LIST(reports, struct report) reports;
};

struct heartbeats *heartbeats_create(void)
{
    struct heartbeats *heartbeats = xcalloc(1, sizeof *heartbeats);
    pthread_mutex_init(&heartbeats->lock, NULL);
    return heartbeats;
}

void heartbeats_destroy(struct heartbeats *heartbeats)
{
    if (!heartbeats)
        return;
    FOR_EACH (report, heartbeats->reports)
        arena_fini(&report->arena);
    arena_fini(&heartbeats->arena);
    free(heartbeats);
}

/* Returns with the lock held. */
static struct lease *lock_lease(struct heartbeats *heartbeats, const char *machine_id)
{
    pthread_mutex_lock(&heartbeats->lock);
    struct arena *arena = &heartbeats->arena;
    struct lease *lease = index_get(&heartbeats->leases_by_machine, machine_id);
    if (!lease) {
        lease = *LIST_ADD(arena, &heartbeats->leases, ARENA_NEW(arena, struct lease, 1));
        lease->machine_id = arena_strdup(arena, machine_id);
        index_set(arena, &heartbeats->leases_by_machine, lease->machine_id, lease);
    }
    return lease;
}

void heartbeats_expect(struct heartbeats *heartbeats, const char *machine_id)
{
    struct lease *lease = lock_lease(heartbeats, machine_id);
    *lease = (struct lease){lease->machine_id, clock_steady_ns(), 0};
    pthread_mutex_unlock(&heartbeats->lock);
}

int64_t heartbeats_check_in(struct heartbeats *heartbeats, const char *machine_id, bool *returned)
{
    struct lease *lease = lock_lease(heartbeats, machine_id);
    int64_t poll = ++heartbeats->polls;
    *returned = !lease->poll;
    *lease = (struct lease){lease->machine_id, clock_steady_ns(), poll};
    pthread_mutex_unlock(&heartbeats->lock);
    return poll;
}

bool heartbeats_is_latest(struct heartbeats *heartbeats, const char *machine_id, int64_t poll)
{
    bool latest = lock_lease(heartbeats, machine_id)->poll == poll;
    pthread_mutex_unlock(&heartbeats->lock);
    return latest;
}

bool heartbeats_is_listening(struct heartbeats *heartbeats, const char *machine_id)
{
    return !heartbeats_is_latest(heartbeats, machine_id, 0);
}

void heartbeats_hang_up(struct heartbeats *heartbeats, const char *machine_id)
{
    lock_lease(heartbeats, machine_id)->poll = 0;
    pthread_mutex_unlock(&heartbeats->lock);
}

int64_t heartbeats_take_silent(struct arena *arena, struct heartbeats *heartbeats, int64_t lease_ns,
                               struct strings *silent)
{
    int64_t next_ns = lease_ns;
    pthread_mutex_lock(&heartbeats->lock);
    int64_t now = clock_steady_ns();
    FOR_EACH (item, heartbeats->leases) {
        struct lease *lease = *item;
        int64_t left = lease->heard_ns + lease_ns - now;
        if (lease->heard_ns && left > 0) {
            next_ns = smaller(next_ns, left);
        } else if (lease->heard_ns) {
            *lease = (struct lease){.machine_id = lease->machine_id};
            LIST_ADD(arena, silent, lease->machine_id);
        }
    }
    pthread_mutex_unlock(&heartbeats->lock);
    return next_ns;
}

static struct live_job copy_job(struct arena *arena, struct live_job job)
{
    const struct progress *progress = record_copy(arena, &progress_type, &job.progress);
    return (struct live_job){arena_strdup(arena, job.id), *progress};
}

/* Without a `report` the job is removed. */
static void replace_report(struct heartbeats *heartbeats, const char *job_id,
                           const struct report *report)
{
    pthread_mutex_lock(&heartbeats->lock);
    FOR_EACH (old, heartbeats->reports) {
        if (string_is(old->job.id, job_id)) {
            arena_fini(&old->arena);
            *old = heartbeats->reports.items[--heartbeats->reports.count];
        }
    }
    if (report)
        LIST_ADD(&heartbeats->arena, &heartbeats->reports, *report);
    pthread_mutex_unlock(&heartbeats->lock);
}

void job_status_report(const struct lab *lab, const char *job_id, const char *parent_id,
                       struct progress progress)
{
    /* By the hub's clock, since an agent's may be wrong. */
    progress.estimated_end_at =
        progress.remaining_ms == NONE ? NONE : clock_unix_ms() + progress.remaining_ms;
    progress.live = &(struct live_progress){progress.case_name};
    struct report report = {0};
    report.job = copy_job(&report.arena, (struct live_job){job_id, progress});
    replace_report(lab->heartbeats, job_id, &report);
    lab->progressed(lab->context, job_id);
    if (parent_id)
        lab->progressed(lab->context, parent_id);
}

void heartbeats_forget_progress(struct heartbeats *heartbeats, const char *job_id)
{
    replace_report(heartbeats, job_id, NULL);
}

struct live_jobs heartbeats_copy_progress(struct arena *arena, struct heartbeats *heartbeats,
                                          const char *job_id)
{
    struct live_jobs copies = {0};
    pthread_mutex_lock(&heartbeats->lock);
    FOR_EACH (report, heartbeats->reports)
        if (!job_id || string_is(report->job.id, job_id))
            LIST_ADD(arena, &copies, copy_job(arena, report->job));
    pthread_mutex_unlock(&heartbeats->lock);
    return copies;
}

struct lookup {
    const struct lab *lab;
    struct db *db;
    struct arena *arena;
    struct machines machines; /* read when they are first needed */
};

static const char *awaited_by(struct lookup *lookup, const char *job_id)
{
    const struct allocation *asked = allocations_find(lookup->db, NULL, job_id);
    if (asked && asked->slurm_id)
        return arena_printf(lookup->arena, "Slurm job %s (%s)", asked->slurm_id,
                            asked->status ? asked->status : "submitted");
    if (asked && asked->status)
        return arena_printf(lookup->arena, "Slurm (%s)", asked->status);
    const struct queue_entry *job = queue_find(lookup->db, job_id);
    if (!job || !job->route)
        return NULL;
    if (queue_has_active_child(lookup->db, job->route->turns))
        return "its turn, one machine at a time";
    if (job->route->slurm)
        return "Slurm";
    if (!lookup->machines.items)
        lookup->machines = machines_of_lab(lookup->db);
    bool in_service = routing_best(lookup->arena, job->route, lookup->machines).count;
    if (job->route->group && in_service)
        return "all machines of its group to be free";
    return routing_awaited(lookup->arena, job->route, lookup->machines);
}

/* For a job that runs on one machine. */
static void update_progress(struct lookup *lookup, const char *id, enum job_state state,
                            struct progress *progress)
{
    if (state == JOB_QUEUED)
        progress->waits_for = awaited_by(lookup, id);
    if (state != JOB_RUNNING)
        return;
    struct live_jobs live = heartbeats_copy_progress(lookup->arena, lookup->lab->heartbeats, id);
    if (live.count)
        *progress = live.items[0].progress;
    else
        progress->phase = "waiting";
}

static void update_bisection(const struct lookup *lookup, struct job *job)
{
    struct bisection *bisection = job->findings.bisection =
        job->progress.bisection ? job->progress.bisection : job->findings.bisection;
    bisection->commit_url = projects_commit_url(lookup->arena, store_projects(lookup->db),
                                                job->settings.origin.project, bisection->commit);
    if (job_state_is_final(job->state) && !bisection->outcome) {
        bisection->outcome = BISECTION_UNSURE;
        bisection->text = "The job ended before the search did.";
    }
}

static void fill(struct lookup *lookup, struct job *job)
{
    if (!job->children.count) {
        update_progress(lookup, job->id, job->state, &job->progress);
        if (job->findings.bisection)
            update_bisection(lookup, job);
        return;
    }
    job->parts = jobs_parts(lookup->db, job->id);
    job->findings.claims = (struct claims){0};
    FOR_EACH (part, job->parts)
        FOR_EACH (claim, part->claims)
            LIST_ADD(lookup->arena, &job->findings.claims, *claim)->machine = part->machine;
    if (job_state_is_final(job->state))
        return;
    struct progress *whole = &job->progress;
    struct strings awaited = {0};
    whole->samples_done = whole->samples_total = 0;
    FOR_EACH (part, job->parts) {
        update_progress(lookup, part->id, part->state, &part->progress);
        whole->samples_done += part->progress.samples_done;
        whole->samples_total += part->progress.samples_total;
        if (part->progress.waits_for)
            strings_add_once(lookup->arena, &awaited, part->progress.waits_for);
        if (part->state == JOB_RUNNING)
            whole->phase = "sampling";
    }
    if (awaited.count == 1)
        whole->waits_for = awaited.items[0];
    else if (awaited.count)
        whole->waits_for =
            arena_printf(lookup->arena, "%s, and %zu more", awaited.items[0], awaited.count - 1);
}

void job_status_fill(const struct lab *lab, struct db *db, struct job *job)
{
    struct lookup lookup = {.lab = lab, .db = db, .arena = store_arena(db)};
    /* An empty list is shown, unlike one without items. */
    job->parts.items = ARENA_NEW(lookup.arena, struct job_part, 0);
    fill(&lookup, job);
}

void job_status_fill_list(const struct lab *lab, struct db *db, struct jobs jobs)
{
    struct lookup lookup = {.lab = lab, .db = db, .arena = store_arena(db)};
    FOR_EACH (job, jobs)
        if (!job_state_is_final(job->state) || job->findings.bisection)
            fill(&lookup, job);
}
