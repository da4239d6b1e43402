#include "hub/move.h"

#include "base/numbers.h"
#include "hub/history.h"
#include "spec/spec.h"
#include "store/moves.h"

#include <inttypes.h>

enum { JOBS_AT_A_TIME = 200 };

struct moving {
    struct arena *arena; /* for what outlives one page of jobs */
    struct db *db;
    const struct move *move;
    struct move_report report;
    struct index seen;
    struct strings moved; /* ids of jobs without a parent */
    int64_t not_ended;
    int64_t ran_code;
    int64_t without_branch;
    int64_t without_commit;
    int64_t repeats;
    const char *first_repeat;
};

/* The value that a key of a job's meta gives to a setting, or NULL. */
static const char *from_meta(struct db *db, const struct job *job, const char *key,
                             const char *name)
{
    const char *text = map_get_text(job->settings.meta, key);
    if (!text || !*text)
        return NULL;
    struct map spec = {0};
    struct job_settings parsed;
    struct error error;
    map_set(store_arena(db), &spec, name, value_of_text(text));
    if (!spec_job_settings(store_arena(db), spec, &parsed, &error))
        return map_get_text(parsed.settings, name);
    db_refuse(db, ERROR_INVALID, "Nothing was moved, because meta.%.80s of job %s is no %s: %s",
              key, job->id, name, error.detail);
    return NULL;
}

static struct origin new_origin(struct moving *moving, const struct job *job)
{
    const struct move *move = moving->move;
    struct origin given = move->origin;
    if (move->branch_from_meta) {
        given.branch = from_meta(moving->db, job, move->branch_from_meta, "branch");
        moving->without_branch += !given.branch;
    }
    if (move->commit_from_meta) {
        given.commit = from_meta(moving->db, job, move->commit_from_meta, "commit");
        moving->without_commit += !given.commit;
    }
    struct origin old = job->settings.origin;
    return (struct origin){given.project ? given.project : old.project,
                           given.branch ? given.branch : old.branch,
                           given.commit ? given.commit : old.commit};
}

static void move_job(struct moving *moving, const struct job *job)
{
    struct db *db = moving->db;
    struct origin old = job->settings.origin;
    struct origin origin = new_origin(moving, job);
    if (string_is(origin.project, old.project) && string_is(origin.branch, old.branch) &&
        string_is(origin.commit, old.commit))
        return;
    if (!moves_job_has_ended(db, job->id)) {
        moving->not_ended++;
        return;
    }
    if (moves_job_ran_code(db, job->id)) {
        moving->ran_code++;
        return;
    }
    /* Its results would count twice in their new series. */
    const char *digest = archive_import_digest(db, job->id);
    if (digest && archive_find_import_under(db, digest, job->platform, origin)) {
        if (!moving->repeats++)
            moving->first_repeat = arena_strdup(moving->arena, job->id);
        return;
    }
    const char *clash = moves_find_baseline_clash(db, job->id, origin.project);
    if (clash)
        db_refuse(
            db, ERROR_CONFLICT,
            "Nothing was moved, because the project \"%.100s\" would have two baselines named "
            "\"%.100s\". One is job %s; delete either, or pin it under another name.",
            origin.project, clash, job->id);
    moving->report.runs +=
        moves_set_origin(db, job->id, origin, origin.branch ? META_BRANCH_NOTE : NULL);
    LIST_ADD(moving->arena, &moving->moved, arena_strdup(moving->arena, job->id));
}

static void move_matching_jobs(struct moving *moving)
{
    struct db *db = moving->db;
    struct page_request request = {moving->move->filters, moving->move->meta,
                                   .limit = JOBS_AT_A_TIME};
    do {
        LOCAL_ARENA(scratch);
        store_use_arena(db, &scratch);
        struct page page = page_read(db, &jobs_source, &request);
        struct jobs jobs = LIST_AS(jobs, page.items);
        FOR_EACH (job, jobs) {
            const char *id = job->parent ? job->parent : job->id;
            if (index_get(&moving->seen, id))
                continue;
            index_set(moving->arena, &moving->seen, arena_strdup(moving->arena, id), moving);
            const struct job *whole = job->parent ? jobs_find(db, id) : job;
            if (whole)
                move_job(moving, whole);
        }
        request.cursor = page.next_cursor;
        store_use_arena(db, moving->arena);
    } while (request.cursor);
}

/* The series that have gained or lost runs, each once. */
struct touched {
    struct strings ids;
    struct index spans;
};

static void touch(struct arena *arena, struct touched *touched, const char *id,
                  const struct series_part *part)
{
    struct series_span *span = index_get(&touched->spans, id);
    if (!span) {
        span = ARENA_NEW(arena, struct series_span, 1);
        *span = (struct series_span){id, INT64_MAX, INT64_MIN, false};
        index_set(arena, &touched->spans, id, span);
        LIST_ADD(arena, &touched->ids, id);
    }
    span->from_ms = smaller(span->from_ms, part->from_ms);
    span->to_ms = larger(span->to_ms, part->to_ms);
}

static void move_runs(struct moving *moving)
{
    struct arena *arena = moving->arena;
    struct db *db = moving->db;
    struct strings sources = moves_series_of_jobs(db, moving->moved);
    int64_t *heirs = ARENA_NEW(arena, int64_t, sources.count);
    struct touched touched = {0};
    for (size_t i = 0; i < sources.count && !db_failed(db); i++) {
        struct series_parts parts = moves_split_series(db, sources.items[i]);
        if (db_failed(db))
            return;
        FOR_EACH (part, parts) {
            touch(arena, &touched, sources.items[i], part);
            touch(arena, &touched, part->series_id, part);
        }
        /* Links to a series are mostly about its main line, so that is where its id goes. */
        if (parts.count && (parts.items[0].is_main_line || parts.items[0].is_new))
            heirs[i] = parts.items[0].series_seq;
    }

    struct strings visible = moves_visible_changes(db, touched.ids);
    FOR_EACH (id, touched.ids)
        history_refresh(db, (struct series_spans){index_get(&touched.spans, *id), 1, 0});
    struct strings lost = moves_settle_changes(db, touched.ids, visible);
    moving->report.dropped_changes = (int64_t)lost.count;
    moving->report.dropped_alerts = moves_delete_alerts(db, lost);
    /* The oldest comes last, so its id is the one that stays when series are joined. */
    for (size_t i = 0; i < sources.count; i++)
        moves_delete_empty_series(db, sources.items[i], heirs[i]);
}

static void add_notes(struct moving *moving)
{
    struct arena *arena = moving->arena;
    struct strings *notes = &moving->report.notes;
    if (moving->ran_code)
        strings_add_note(arena, notes,
                         "jobs that ran a project's code stay with their commits (%" PRId64 ")",
                         moving->ran_code);
    if (moving->not_ended)
        strings_add_note(arena, notes,
                         "jobs that have not ended stay as they are (%" PRId64
                         "); send this request again later",
                         moving->not_ended);
    if (moving->without_branch)
        strings_add_note(arena, notes, "jobs without meta.%.80s keep their branch (%" PRId64 ")",
                         moving->move->branch_from_meta, moving->without_branch);
    if (moving->without_commit)
        strings_add_note(arena, notes, "jobs without meta.%.80s keep their commit (%" PRId64 ")",
                         moving->move->commit_from_meta, moving->without_commit);
    if (moving->repeats)
        strings_add_note(arena, notes,
                         "imports whose results are there already stay as they are (%" PRId64
                         ", such as job %s)",
                         moving->repeats, moving->first_repeat);
}

struct move_report move_jobs(struct db *db, const struct move *move)
{
    struct moving moving = {store_arena(db), db, move, .report.dry_run = move->dry_run};
    /* A dry run does all the work, so that it has the same counts and the same refusals. */
    if (move->dry_run)
        moves_begin_trial(db);
    move_matching_jobs(&moving);
    if (moving.moved.count)
        move_runs(&moving);
    if (move->dry_run)
        moves_undo_trial(db);
    else
        FOR_EACH (id, moving.moved)
            db_announce(db, *id);
    moving.report.matched = (int64_t)moving.seen.count;
    moving.report.jobs = (int64_t)moving.moved.count;
    add_notes(&moving);
    return moving.report;
}
