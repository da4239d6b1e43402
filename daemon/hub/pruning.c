#include "hub/pruning.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "hub/history.h"

#include <inttypes.h>

enum { RUNS_AT_A_TIME = 200, JOBS_AT_A_TIME = 1000, MAX_LISTED = 10 };

/* Between two transactions of a long backlog, so that other writers and samples get their turn. */
#define PAUSE (20 * MILLISECOND)
#define LONGEST_REST (600 * SECOND)

static void summarise(struct db *db, const char *run_id)
{
    LOCAL_ARENA(scratch);
    struct arena *callers = store_use_arena(db, &scratch);
    struct run *run = runs_find(db, run_id);
    if (run) {
        run_drop_samples(&scratch, run);
        pruning_save_summary(db, run);
    }
    store_use_arena(db, callers);
}

int64_t sample_expiry_step(void *context, const struct cancel_token *stop)
{
    const struct sample_expiry *expiry = context;
    LOCAL_ARENA(arena);
    struct db *db = store_write(expiry->store, &arena);
    bool would_disturb = store_is_beside_a_sample(db);
    int64_t before_ms = clock_unix_ms() - expiry->keep_ns / MILLISECOND;
    struct strings ids = pruning_find_old_runs(db, before_ms, would_disturb ? 0 : RUNS_AT_A_TIME);
    FOR_EACH (id, ids)
        summarise(db, *id);
    struct error error;
    int64_t rest = smaller(expiry->keep_ns / 4, LONGEST_REST);
    if (store_end(db, &error)) {
        log_warning("cannot drop the samples of old runs. %s", error.detail);
        return larger(rest, 10 * SECOND);
    }
    if (would_disturb)
        return smaller(rest, 10 * SECOND);
    return ids.count == RUNS_AT_A_TIME ? PAUSE : rest;
}

struct choice {
    struct arena *arena; /* for what outlives one page of jobs */
    struct deletion_report report;
    struct strings ids;
    struct index matched;
    struct strings parents; /* of each child that matches */
    int64_t not_ended;
    int64_t baselines;
};

static void consider(struct choice *choice, const struct listed_job *job)
{
    struct arena *arena = choice->arena;
    if (job->parent) {
        LIST_ADD(arena, &choice->parents, arena_strdup(arena, job->parent));
        return;
    }
    const char *id = arena_strdup(arena, job->id);
    index_set(arena, &choice->matched, id, choice);
    if (job->finished_at == NONE) {
        choice->not_ended++;
    } else if (job->is_baseline) {
        choice->baselines++;
    } else {
        LIST_ADD(arena, &choice->ids, id);
        choice->report.runs += job->runs;
        if (choice->report.newest.count < MAX_LISTED)
            LIST_ADD(arena, &choice->report.newest,
                     *(struct listed_job *)record_copy(arena, &listed_job_type, job));
    }
}

static void add_notes(struct choice *choice)
{
    struct arena *arena = choice->arena;
    struct strings *notes = &choice->report.notes;
    int64_t parts = 0;
    FOR_EACH (parent, choice->parents)
        parts += !index_get(&choice->matched, *parent);
    if (choice->not_ended)
        strings_add_note(arena, notes, "jobs that have not ended stay (%" PRId64 ")",
                         choice->not_ended);
    if (choice->baselines)
        strings_add_note(arena, notes, "baselines stay (%" PRId64 ")", choice->baselines);
    if (parts)
        strings_add_note(arena, notes,
                         "a job on several machines stays unless it matches as a whole (%" PRId64
                         " of their parts match)",
                         parts);
}

struct deletion_report delete_matching_jobs(struct db *db, const struct deletion *deletion)
{
    struct choice choice = {store_arena(db), .report.dry_run = deletion->dry_run};
    struct page_request request = {deletion->filters, deletion->meta, .limit = JOBS_AT_A_TIME};
    do {
        LOCAL_ARENA(scratch);
        store_use_arena(db, &scratch);
        struct page page = pruning_read_jobs(db, &request);
        struct listed_jobs jobs = LIST_AS(listed_jobs, page.items);
        FOR_EACH (job, jobs)
            if (deletion->before_ms == INT64_MAX ||
                (job->finished_at != NONE && job->finished_at < deletion->before_ms))
                consider(&choice, job);
        request.cursor = page.next_cursor;
        store_use_arena(db, choice.arena);
    } while (request.cursor);
    if (!deletion->dry_run && choice.ids.count)
        history_refresh(db, pruning_delete_jobs(db, choice.ids));
    choice.report.matched = (int64_t)choice.matched.count;
    choice.report.jobs = (int64_t)choice.ids.count;
    add_notes(&choice);
    return choice.report;
}
