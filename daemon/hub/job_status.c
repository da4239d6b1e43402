#include "hub/job_status.h"

#include "hub/routing.h"
#include "store/allocations.h"
#include "store/jobs.h"
#include "store/machines.h"
#include "store/queue.h"

struct lookup {
    const struct lab *lab;
    struct db *db;
    struct arena *arena;
    struct machines machines; /* read when they are first needed */
};

void job_status_report(const struct lab *lab, const char *job_id, const char *parent_id,
                       struct progress progress)
{
    heartbeats_set_progress(lab->heartbeats, job_id, progress);
    lab->progressed(lab->context, job_id);
    if (parent_id)
        lab->progressed(lab->context, parent_id);
}

static const char *awaited_by(struct lookup *lookup, const char *job_id)
{
    const struct allocation *asked = allocations_find_for_job(lookup->db, job_id);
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

static void sum_progress(struct lookup *lookup, struct job *parent)
{
    struct progress *whole = &parent->progress;
    struct strings awaited = {0};
    whole->samples_done = whole->samples_total = 0;
    FOR_EACH (part, parent->parts) {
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

static void fill(struct lookup *lookup, struct job *job)
{
    if (!job->children.count) {
        update_progress(lookup, job->id, job->state, &job->progress);
        return;
    }
    job->parts = jobs_parts(lookup->db, job->id);
    job->findings.claims = (struct claims){0};
    FOR_EACH (part, job->parts)
        FOR_EACH (claim, part->claims)
            LIST_ADD(lookup->arena, &job->findings.claims, *claim)->machine = part->machine;
    if (!job_state_is_final(job->state))
        sum_progress(lookup, job);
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
        if (!job_state_is_final(job->state))
            fill(&lookup, job);
}
