#include "hub/changes.h"

#include "analysis/differences.h"
#include "analysis/steps.h"

enum {
    MIN_POINTS = 6,        /* for two levels */
    MAX_COUNTERS = 8,      /* whose steps are stored, since each makes a job dearer to add */
    JOBS_ON_REQUEST = 1000 /* in which the steps of other metrics are sought */
};

/* People put the commit, the build or the firmware there. */
static void add_meta(struct db *db, struct change *change, const struct run *before,
                     const struct run *after)
{
    struct arena *arena = store_arena(db);
    struct map from = jobs_meta(db, before->job_id);
    struct map to = jobs_meta(db, after->job_id);
    struct map both = {0};
    map_update(arena, &both, from);
    map_update(arena, &both, to);
    FOR_EACH (entry, both)
        if (!value_equal(map_get(from, entry->name), map_get(to, entry->name)))
            LIST_ADD(arena, &change->conditions,
                     {arena_printf(arena, "meta.%s", entry->name), map_get(from, entry->name),
                      map_get(to, entry->name)});
}

/* Fills in what differs between the runs on the two sides. */
static void add_causes(struct db *db, struct found_step *step)
{
    struct arena *arena = store_arena(db);
    struct change *change = &step->change;
    const struct run *before = runs_find(db, change->last_good_run_id);
    const struct run *after = runs_find(db, change->run_id);
    if (!before || !after)
        return;
    change->last_good_commit = before->origin.commit;
    change->first_bad_commit = after->origin.commit;
    change->conditions = differences_in_conditions(arena, before, after);
    const struct run *earlier =
        change->conditions.count ? NULL : runs_find(db, step->earlier_run_id);
    const struct run *later = earlier ? runs_find(db, step->later_run_id) : NULL;
    if (later)
        change->conditions = differences_in_conditions(arena, earlier, later);
    add_meta(db, change, before, after);
}

static void save(struct db *db, const char *series_id, struct found_step *step)
{
    struct change *change = &step->change;
    const struct change *stored = step->stored;
    change->series_id = series_id;
    change->id = stored ? stored->id : NULL;
    if (stored && string_is(stored->run_id, change->run_id) &&
        string_is(stored->last_good_run_id, change->last_good_run_id))
        change->conditions = stored->conditions;
    else
        add_causes(db, step);
    changes_save(db, change);
}

static void refresh_metric(struct db *db, const struct series_span *span,
                           const struct metric *metric)
{
    for (int64_t time = span->from_ms;;) {
        LOCAL_ARENA(scratch);
        struct arena *callers = store_use_arena(db, &scratch);
        struct point_window window = points_window(db, span->series_id, metric, time, STEP_WINDOW);
        struct step_findings findings =
            steps_find(&scratch, window, metric, changes_in_range(db, window.range, true));
        FOR_EACH (step, findings.found)
            save(db, span->series_id, step);
        FOR_EACH (id, findings.lost)
            changes_hide(db, *id);
        store_use_arena(db, callers);
        /* A window around this one's last point searches on from where this one stopped. */
        if (!window.has_later || time >= span->to_ms)
            return;
        time = window.range.to_ms;
    }
}

/* Tail latencies and imported counters can get worse while the time stays as it was. */
static struct strings watched_metrics(struct db *db, const char *series_id,
                                      const struct run *latest)
{
    struct arena *arena = store_arena(db);
    struct strings names = changes_metrics(db, series_id);
    strings_add_once(arena, &names, DEFAULT_METRIC->name);
    if (latest)
        strings_add_once(arena, &names, metric_main(arena, latest)->name);
    struct metric_list present = latest ? metrics_of_run(arena, latest) : (struct metric_list){0};
    size_t counters = 0;
    FOR_EACH (metric, present) {
        const char *name = (*metric)->name;
        /* A tool chooses how many iterations it makes, so they say nothing of the code. */
        if ((*metric)->is_counter
                ? !string_is((*metric)->figure, "iterations") && ++counters <= MAX_COUNTERS
                : string_is(name, "latency_p99") || string_is(name, "sync_latency_p99"))
            strings_add_once(arena, &names, name);
    }
    return names;
}

void changes_refresh(struct db *db, const struct series_span *span)
{
    if (span->has_its_changes || !changes_are_possible(db, span->series_id, MIN_POINTS))
        return;
    struct arena *arena = store_arena(db);
    const struct run *latest = series_latest_run(db, span->series_id);
    struct strings names = watched_metrics(db, span->series_id, latest);
    FOR_EACH (name, names) {
        const struct metric *metric = metric_find(arena, *name);
        if (metric)
            refresh_metric(db, span, latest ? metric_as_in(arena, metric, latest) : metric);
    }
}

static int by_time(const void *left, const void *right)
{
    int64_t a = ((const struct change *)left)->time;
    int64_t b = ((const struct change *)right)->time;
    return (a > b) - (a < b);
}

struct changes changes_of_series(struct db *db, const struct series *series,
                                 const struct metric *metric)
{
    struct arena *arena = store_arena(db);
    struct point_range whole = {series->id, metric, INT64_MIN, INT64_MAX};
    struct changes stored = changes_in_range(db, whole, false);
    if (metric == DEFAULT_METRIC)
        return stored;
    struct point_window window = points_window(db, series->id, metric, INT64_MAX, JOBS_ON_REQUEST);
    struct found_steps others = steps_find_others(arena, window, metric, stored);
    struct changes all = {.items = ARENA_NEW(arena, struct change, stored.count + others.count)};
    FOR_EACH (change, stored)
        all.items[all.count++] = *change;
    FOR_EACH (step, others) {
        add_causes(db, step);
        struct change *change = &step->change;
        const struct projects *projects = store_projects(db);
        change->project = series->project;
        change->branch = series->branch;
        change->last_good_url =
            projects_commit_url(arena, projects, series->project, change->last_good_commit);
        change->first_bad_url =
            projects_commit_url(arena, projects, series->project, change->first_bad_commit);
        all.items[all.count++] = *change;
    }
    LIST_SORT(&all, by_time);
    return all;
}
