#include "api/job_view.h"

#include "hub/history.h"
#include "hub/job_status.h"
#include "store/jobs.h"
#include "store/runs.h"

struct job_view *job_view_read(struct arena *arena, const struct lab *lab, const char *id,
                               struct error *error)
{
    struct db *db = store_read(lab->store, arena);
    struct job *job = jobs_find(db, id);
    struct job_view *view = NULL;
    if (job) {
        job_status_fill(lab, db, job);
        struct runs runs = job_state_is_final(job->state) ? runs_of_job(db, id) : (struct runs){0};
        view = job_view_create(arena, job, runs, (struct history_source){history_around, db});
    }
    return store_end_with(db, view, error);
}
