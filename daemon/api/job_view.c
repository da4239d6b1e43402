#include "api/job_view.h"

#include "analysis/matrix.h"
#include "analysis/ranking.h"
#include "hub/routing.h"
#include "store/backlog.h"
#include "store/history.h"
#include "store/jobs.h"
#include "store/machines.h"
#include "store/runs.h"

struct viewer {
    const struct lab *lab;
    struct db *db;
    json_t *machines; /* read when first needed */
};

static json_t *awaited_by(struct viewer *view, const char *job_id)
{
    json_t *queued = backlog_find(view->db, job_id);
    const json_t *route = json_object_get(queued, "route");
    const char *slurm_id = json_get_text(queued, "slurm_id");
    const char *status = json_get_text(queued, "slurm_status");
    json_t *awaited;
    if (slurm_id || status) {
        awaited = json_sprintf("Slurm%s%s (%s)", slurm_id ? " job " : "", slurm_id ? slurm_id : "",
                               status ? status : "submitted");
    } else if (!backlog_is_turn_of(view->db, json_get_text(route, "turns"))) {
        awaited = json_string("its turn, one machine at a time");
    } else if (json_get_flag(route, "slurm")) {
        awaited = json_string("Slurm");
    } else {
        view->machines = view->machines ? view->machines : machines_for_routing(view->db);
        awaited = routing_awaited(route, view->machines);
    }
    json_decref(queued);
    return awaited;
}

/* Updates the "progress" of a job that runs on one machine. */
static void add_own_progress(struct viewer *view, json_t *job)
{
    const char *id = json_get_text(job, "id");
    if (json_text_is(job, "state", "queued"))
        json_object_set_new(json_object_get(job, "progress"), "waits_for", awaited_by(view, id));
    if (json_text_is(job, "state", "running") &&
        json_object_set_new(job, "progress", heartbeats_dup_progress(view->lab->heartbeats, id)))
        json_set_text(json_object_get(job, "progress"), "phase", "waiting");
}

static void add_progress_of_children(struct viewer *view, json_t *job, json_t *children)
{
    json_t *whole = json_object_get(job, "progress");
    int64_t done = 0;
    int64_t total = 0;
    json_t *awaited = json_array();
    FOR_EACH_ITEM (child, i, children) {
        add_own_progress(view, child);
        const json_t *progress = json_object_get(child, "progress");
        done += json_get_integer(progress, "samples_done");
        total += json_get_integer(progress, "samples_total");
        if (json_get_text(progress, "waits_for"))
            json_add_note(awaited, "%s", json_get_text(progress, "waits_for"));
        if (json_text_is(child, "state", "running"))
            json_set_text(whole, "phase", "sampling");
    }
    json_set_integer(whole, "samples_done", done);
    json_set_integer(whole, "samples_total", total);
    if (json_array_size(awaited) == 1)
        json_object_set(whole, "waits_for", json_array_get(awaited, 0));
    else if (json_array_size(awaited))
        json_object_set_new(whole, "waits_for",
                            json_sprintf("%s, and %zu more",
                                         json_string_value(json_array_get(awaited, 0)),
                                         json_array_size(awaited) - 1));
    json_decref(awaited);
}

static bool is_parent(const json_t *job)
{
    return json_array_size(json_object_get(job, "children"));
}

static void gather_claims(json_t *job, const json_t *children)
{
    json_t *claims = json_array();
    FOR_EACH_ITEM (child, i, children) {
        FOR_EACH_ITEM (claim, j, json_object_get(child, "claims")) {
            json_copy_member(claim, child, "machine");
            json_array_append(claims, claim);
        }
        json_object_del(child, "claims");
    }
    json_object_set_new(job, "claims", claims);
}

static void add_children(struct viewer *view, json_t *job)
{
    json_t *children = jobs_children(view->db, json_get_text(job, "id"));
    json_object_set_new(job, "parts", children);
    gather_claims(job, children);
    if (!job_is_finished(job))
        add_progress_of_children(view, job, children);
}

static json_t *matrix_by_child(struct viewer *view, const json_t *job)
{
    json_t *columns = json_array();
    bool has_base = false;
    FOR_EACH_ITEM (child, i, json_object_get(job, "parts")) {
        json_t *runs = json_array();
        FOR_EACH_ITEM (run, j, json_object_get(job, "runs"))
            if (json_text_is(run, "job_id", json_get_text(child, "id")))
                json_array_append(runs, run);
        /* The base is the first that has something to compare with. */
        bool is_base = !has_base && json_text_is(child, "state", "done");
        has_base |= is_base;
        if (json_array_size(runs))
            json_array_insert_new(
                columns, is_base ? 0 : json_array_size(columns),
                json_pack("{s:s?, s:O}", "name", json_get_text(child, "machine"), "runs", runs));
        json_decref(runs);
    }
    json_t *matrix = matrix_of(columns, "time", (struct history_source){history_around, view->db});
    json_decref(columns);
    return matrix;
}

json_t *job_view_dup(const struct lab *lab, const char *id, struct error *error)
{
    struct viewer view = {lab, store_read(lab->store), NULL};
    json_t *job = jobs_find(view.db, id);
    bool finished = job && job_is_finished(job);
    json_object_set_new(job, "runs", finished ? runs_of_job(view.db, id) : json_array());
    json_object_set_new(job, "parts", json_array());
    if (is_parent(job))
        add_children(&view, job);
    else
        add_own_progress(&view, job);
    json_object_set_new(job, "matrix",
                        finished && is_parent(job) ? matrix_by_child(&view, job) : json_null());
    json_decref(view.machines);
    job = store_end_with(view.db, job, error);
    json_object_set_new(job, "ranking", ranking_of(json_object_get(job, "runs")));
    return job;
}

int job_view_add_progress(const struct lab *lab, const json_t *jobs, struct error *error)
{
    struct viewer view = {lab, store_read(lab->store), NULL};
    FOR_EACH_ITEM (job, i, jobs) {
        if (!is_parent(job))
            add_own_progress(&view, job);
        else if (!job_is_finished(job))
            add_children(&view, job);
    }
    json_decref(view.machines);
    return store_end(view.db, error);
}
