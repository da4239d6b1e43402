#include "api/job_view.h"

#include "hub/history.h"
#include "hub/job_status.h"
#include "store/jobs.h"
#include "store/runs.h"

struct job_view *job_view_read(struct arena *arena, const struct lab *lab, const char *id,
                               struct error *error)
{
    struct db *db = store_read_typed(lab->store, arena);
    struct job *job = jobs_find_typed(db, id);
    struct job_view *view = NULL;
    if (job) {
        job_status_fill(lab, db, job);
        struct runs runs =
            job_state_is_final(job->state) ? runs_of_job_typed(db, id) : (struct runs){0};
        view = job_view_create(arena, job, runs, (struct history_source){history_around_typed, db});
    }
    return store_end_with_typed(db, view, error);
}

/* BRIDGE */
json_t *job_view_dup(const struct lab *lab, const char *id, struct error *error)
{
    struct arena arena = {0};
    struct job_view *view = job_view_read(&arena, lab, id, error);
    json_t *json = view ? record_to_json(&job_view_type, view, IN_REPLY) : NULL;
    arena_fini(&arena);
    return json;
}

/* BRIDGE */
int job_view_add_progress(const struct lab *lab, const json_t *jobs, struct error *error)
{
    struct arena arena = {0};
    struct db *db = store_read_typed(lab->store, &arena);
    struct jobs list = {0};
    FOR_EACH_ITEM (job, i, jobs)
        record_from_json(&arena, &job_type, LIST_ADD(&arena, &list, {0}), job);
    job_status_fill_list(lab, db, list);
    FOR_EACH_ITEM (job, i, jobs)
        json_object_update_new(job, record_to_json(&job_type, &list.items[i], IN_REPLY));
    int result = store_end(db, error);
    arena_fini(&arena);
    return result;
}
