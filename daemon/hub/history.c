#include "hub/history.h"

#include "analysis/differences.h"
#include "analysis/evidence.h"
#include "analysis/series.h"

/* Machines drift slowly, and a short history would not show how far. */
enum { POINTS_BEFORE = 200, POINTS_AFTER = 100 };

static struct found_steps find_steps(struct db *db, struct points window)
{
    struct found_steps steps = series_find_steps(store_arena(db), window);
    FOR_EACH (step, steps) {
        for (size_t i = 0; i < COUNT_OF(step->around) && !step->change.conditions.count; i++) {
            const struct run *before = runs_find(db, step->around[i].before);
            const struct run *after = runs_find(db, step->around[i].after);
            if (before && after)
                step->change.conditions = differences_in_conditions(store_arena(db), before, after);
        }
    }
    return steps;
}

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

void history_refresh(struct db *db, struct strings series_ids)
{
    struct arena scratch = {0};
    struct arena *callers = store_use_arena(db, &scratch);
    FOR_EACH (id, series_ids) {
        struct points window =
            points_latest(db, (struct point_range){*id, .metric = DEFAULT_METRIC}, STEP_WINDOW);
        struct found_steps steps = find_steps(db, window);
        int64_t since = window.count < STEP_WINDOW ? INT64_MIN : window.items[0].time;
        struct strings gone =
            series_carry_ids(&scratch, window, steps, changes_of_series(db, *id, since));
        FOR_EACH (step, steps)
            changes_save(db, *id, &step->change);
        FOR_EACH (change_id, gone)
            changes_delete(db, *change_id);
        extend_blocks(db, *id);
        arena_fini(&scratch);
    }
    store_use_arena(db, callers);
}

static void describe_metrics(struct db *db, struct series_history *history,
                             const struct metric *asked)
{
    struct arena *arena = store_arena(db);
    const struct run *latest = series_latest_run(db, history->series.id);
    asked = latest ? metric_as_in(arena, asked, latest) : asked;
    history->metric = asked->name;
    history->unit = asked->unit;
    history->better = metric_better(asked);
    struct metric_list present = latest ? metrics_of_run(arena, latest) : (struct metric_list){0};
    FOR_EACH (metric, present)
        LIST_ADD(arena, &history->metrics, (*metric)->name);
}

struct series_history *history_read(struct db *db, struct point_range range, int64_t max_points)
{
    const struct series *series = series_find(db, range.series_id);
    if (!series)
        return NULL;
    struct series_history *history = record_create(store_arena(db), &series_history_type);
    history->series = *series;
    describe_metrics(db, history, range.metric);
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

    /* Only the steps in the default metric are stored. */
    if (range.metric == DEFAULT_METRIC) {
        history->stored_changes = changes_of_series(db, series->id, INT64_MIN);
        return history;
    }
    struct found_steps steps = find_steps(db, points_latest(db, range, STEP_WINDOW));
    history->unstored_changes.items = ARENA_NEW(store_arena(db), struct change, steps.count);
    FOR_EACH (step, steps)
        history->unstored_changes.items[history->unstored_changes.count++] = step->change;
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
        history.position += point->time <= run->started_at;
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
    struct strings series_ids = series_of(db, id);
    runs_delete_with_job(db, id);
    history_refresh(db, series_ids);
}

void history_delete_runs(struct db *db, struct strings ids)
{
    struct arena *arena = store_arena(db);
    struct strings series_ids = {0};
    struct index seen = {0};
    FOR_EACH (id, ids) {
        LOCAL_ARENA(scratch);
        store_use_arena(db, &scratch);
        const struct run *run = runs_find(db, *id);
        if (run && run_is_usable(run) && !index_get(&seen, run->series_id))
            index_set(arena, &seen,
                      *LIST_ADD(arena, &series_ids, arena_strdup(arena, run->series_id)), *id);
        store_use_arena(db, arena);
    }
    FOR_EACH (id, ids) {
        protect_baselines(db, *id);
        runs_delete(db, *id);
    }
    history_refresh(db, series_ids);
}
