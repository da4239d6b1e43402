#include "hub/job_status.h"

#include "hub/routing.h"
#include "store/backlog.h"
#include "store/jobs.h"
#include "store/machines.h"

struct lookup {
    const struct lab *lab;
    struct db *db;
    struct arena *arena;
    json_t *machines; /* read when first needed */
};

/* BRIDGE */
static const char *awaited_by(struct lookup *lookup, const char *job_id)
{
    json_t *queued = backlog_find(lookup->db, job_id);
    const json_t *route = json_object_get(queued, "route");
    const char *slurm_id = json_get_text(queued, "slurm_id");
    const char *status = json_get_text(queued, "slurm_status");
    json_t *awaited;
    if (slurm_id || status) {
        awaited = json_sprintf("Slurm%s%s (%s)", slurm_id ? " job " : "", slurm_id ? slurm_id : "",
                               status ? status : "submitted");
    } else if (!backlog_is_turn_of(lookup->db, json_get_text(route, "turns"))) {
        awaited = json_string("its turn, one machine at a time");
    } else if (json_get_flag(route, "slurm")) {
        awaited = json_string("Slurm");
    } else {
        lookup->machines = lookup->machines ? lookup->machines : machines_for_routing(lookup->db);
        awaited = routing_awaited(route, lookup->machines);
    }
    json_decref(queued);
    const char *text = arena_strdup(lookup->arena, json_string_value(awaited));
    json_decref(awaited);
    return text;
}

/* For a job that runs on one machine. */
static void update_progress(struct lookup *lookup, const char *id, enum job_state state,
                            struct progress *progress)
{
    if (state == JOB_QUEUED)
        progress->waits_for = awaited_by(lookup, id);
    if (state != JOB_RUNNING)
        return;
    json_t *live = heartbeats_dup_progress(lookup->lab->heartbeats, id);
    if (live)
        record_from_json(lookup->arena, &progress_type, progress, live);
    else
        progress->phase = "waiting";
    json_decref(live);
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
    json_decref(lookup.machines);
}

void job_status_fill_list(const struct lab *lab, struct db *db, struct jobs jobs)
{
    struct lookup lookup = {.lab = lab, .db = db, .arena = store_arena(db)};
    FOR_EACH (job, jobs)
        if (!job_state_is_final(job->state))
            fill(&lookup, job);
    json_decref(lookup.machines);
}
