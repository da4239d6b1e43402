#include "hub/history.h"

#include "analysis/evidence.h"
#include "analysis/findings.h"
#include "analysis/groups.h"
#include "analysis/series.h"
#include "base/numbers.h"
#include "hub/changes.h"

/* Machines drift slowly, and a short history would not show how far. */
enum { POINTS_BEFORE = 200, POINTS_AFTER = 100 };

/* Each metric goes on from its own last block, so one that is new starts at the beginning. */
static void extend_blocks(struct db *db, const char *series_id)
{
    if (!points_exceed(db, blocks_uncovered(db, series_id, DEFAULT_METRIC), POINTS_PER_BLOCK))
        return;
    const struct run *latest = series_latest_run(db, series_id);
    struct metric_list present =
        latest ? metrics_of_run(store_arena(db), latest) : (struct metric_list){0};
    FOR_EACH (metric, present) {
        struct point_range range = blocks_uncovered(db, series_id, *metric);
        struct block_builder builder = {.arena = store_arena(db)};
        points_visit(db, range, block_builder_add, &builder);
        blocks_insert(db, range, builder.complete);
    }
}

void history_refresh(struct db *db, struct series_spans spans)
{
    struct arena scratch = {0};
    struct arena *callers = store_use_arena(db, &scratch);
    FOR_EACH (span, spans) {
        changes_refresh(db, span);
        extend_blocks(db, span->series_id);
        arena_fini(&scratch);
    }
    store_use_arena(db, callers);
}

/* Gives the metric as the series' tool defines it. */
static const struct metric *describe_metrics(struct db *db, struct series_history *history,
                                             const struct metric *asked)
{
    struct arena *arena = store_arena(db);
    const struct run *latest = series_latest_run(db, history->series.id);
    if (!asked)
        asked = latest ? metric_main(arena, latest) : DEFAULT_METRIC;
    asked = latest ? metric_as_in(arena, asked, latest) : asked;
    history->metric = asked->name;
    history->unit = asked->unit;
    history->better = metric_better(asked);
    struct metric_list present = latest ? metrics_of_run(arena, latest) : (struct metric_list){0};
    FOR_EACH (metric, present)
        LIST_ADD(arena, &history->metrics, (*metric)->name);
    return asked;
}

struct series_history *history_read(struct db *db, struct point_range range, int64_t max_points)
{
    const struct series *series = series_find(db, range.series_id);
    if (!series)
        return NULL;
    struct series_history *history = record_create(store_arena(db), &series_history_type);
    history->series = *series;
    range.metric = describe_metrics(db, history, range.metric);
    history->runs_left_out = series_count_unusable_runs(db, series->id);
    history->thinned = points_exceed(db, range, max_points);
    if (history->thinned) {
        struct thinning thinning = thinning_begin(store_arena(db), points_end(db, range, false),
                                                  points_end(db, range, true), max_points);
        if (points_exceed(db, range, thinning_max_single_points(&thinning)))
            blocks_visit(db, range, thinning_add, &thinning);
        else
            points_visit(db, range, thinning_add, &thinning);
        history->points = points_read_chosen(db, range, thinning_end(&thinning));
        history->point_count = thinning.points;
    } else {
        history->points = points_read(db, range);
        history->point_count = (int64_t)history->points.count;
    }
    FOR_EACH (point, history->points) {
        point->origin = (struct origin){series->project, series->branch, point->origin.commit};
        point->commit_url = projects_commit_url(store_arena(db), store_projects(db),
                                                series->project, point->origin.commit);
    }

    struct changes changes = changes_of_series(db, series, range.metric);
    *(range.metric == DEFAULT_METRIC ? &history->stored_changes : &history->unstored_changes) =
        changes;
    return history;
}

struct history history_around(struct arena *arena, void *db, const struct run *run,
                              const struct run *counterpart, const struct metric *metric)
{
    LOCAL_ARENA(scratch);
    struct arena *callers = store_use_arena(db, &scratch);
    struct strings ids =
        run->origin.branch ? series_on_main_lines(db, run->series_id) : (struct strings){0};
    strings_add_once(&scratch, &ids, run->series_id);
    struct points longest = {0};
    for (size_t i = 0; i < ids.count && longest.count < MIN_JOBS_OF_A_HISTORY; i++) {
        struct points points =
            points_one_per_job(&scratch, points_around(db, ids.items[i], run, counterpart->job_id,
                                                       metric, POINTS_BEFORE, POINTS_AFTER));
        longest = points.count > longest.count ? points : longest;
    }
    struct history history = {.values = points_values(arena, longest)};
    FOR_EACH (point, longest)
        history.position += point->time <= run_point_time(run);
    store_use_arena(db, callers);
    return history;
}

struct baseline *history_pin_baseline(struct db *db, const char *project, const char *name,
                                      const char *job_id)
{
    const struct job *job = jobs_find(db, job_id);
    if (job && job->state != JOB_DONE)
        db_refuse(db, ERROR_CONFLICT, "Job %s is %s; only one that is done can be a baseline.",
                  job_id, job_state_names[job->state]);
    const char *own = job ? job->settings.origin.project : NULL;
    if (project && !string_is(project, own))
        db_refuse(db, ERROR_INVALID,
                  "Job %s is not of the project \"%.80s\", so it cannot be its baseline.", job_id,
                  project);
    baselines_pin(db, name, job_id);
    return baselines_find(db, own, name);
}

static void protect_baselines(struct db *db, const char *job_or_run_id)
{
    const char *name = baselines_holding(db, job_or_run_id);
    if (name)
        db_refuse(db, ERROR_CONFLICT,
                  "It belongs to the baseline \"%s\"; move or delete that first.", name);
}

void history_delete_job(struct db *db, const char *id)
{
    const struct job *job = jobs_find(db, id);
    if (job && !job_state_is_final(job->state))
        db_refuse(db, ERROR_CONFLICT, "Job %s is %s; cancel it first.", id,
                  job_state_names[job->state]);
    if (job && job->parent)
        db_refuse(db, ERROR_CONFLICT, "Job %s is part of job %s; delete that, or single runs.", id,
                  job->parent);
    protect_baselines(db, id);
    struct series_spans spans = series_of(db, id);
    runs_delete_with_job(db, id);
    history_refresh(db, spans);
}

/* A claim must not rest on a run that is gone. */
static void judge_claims_anew(struct db *db, const char *job_id)
{
    LOCAL_ARENA(scratch);
    struct arena *callers = store_use_arena(db, &scratch);
    struct job *job = jobs_find(db, job_id);
    if (job && job->findings.claims.count) {
        struct runs left = runs_of_job(db, job_id);
        struct figures positions = runs_positions(db, job_id);
        struct runs placed = {0};
        for (size_t i = 0; i < left.count && i < positions.count; i++) {
            while ((double)placed.count < positions.items[i].value)
                record_init(&run_type, LIST_ADD(&scratch, &placed, {0}));
            LIST_ADD(&scratch, &placed, left.items[i]);
        }
        FOR_EACH (claim, job->findings.claims)
            claim_follow_deletion(&scratch, claim, placed);
        jobs_save_findings(db, job_id, &job->findings);
    }
    store_use_arena(db, callers);
}

void history_delete_runs(struct db *db, struct strings ids)
{
    struct arena *arena = store_arena(db);
    struct series_spans spans = {.items = ARENA_NEW(arena, struct series_span, ids.count)};
    struct index seen = {0};
    struct groups jobs = {0};
    FOR_EACH (id, ids) {
        LOCAL_ARENA(scratch);
        store_use_arena(db, &scratch);
        const struct run *run = runs_find(db, *id);
        if (run)
            groups_add(arena, &jobs, arena_strdup(arena, run->job_id), 0);
        if (run && run_is_usable(run)) {
            struct series_span *span = index_get(&seen, run->series_id);
            if (!span) {
                span = &spans.items[spans.count++];
                *span = (struct series_span){arena_strdup(arena, run->series_id), INT64_MAX,
                                             INT64_MIN, false};
                index_set(arena, &seen, span->series_id, span);
            }
            span->from_ms = smaller(span->from_ms, run_point_time(run));
            span->to_ms = larger(span->to_ms, run_point_time(run));
        }
        store_use_arena(db, arena);
    }
    FOR_EACH (id, ids) {
        protect_baselines(db, *id);
        runs_delete(db, *id);
    }
    FOR_EACH (job, jobs.list)
        judge_claims_anew(db, (*job)->name);
    history_refresh(db, spans);
}
