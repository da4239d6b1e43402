/* Decides which change points are news. One change gives one alert, however many metrics and series
 * of a machine it moves, and however many jobs it takes to confirm them all. */
#include "hub/changes.h"

#include "analysis/steps.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "hub/alerts.h"

#include <math.h>

/* Older results only fill in a history, so its change points are no news. */
#define NEWS_FOR_MS (7 * DAY / MILLISECOND)

enum {
    /* "Many" series are a tenth of those that a machine measures, but within these bounds. */
    MIN_MANY = 3,
    MAX_MANY = 15,
    /* So many of the other series are looked at, and so many jobs on each side of the step. */
    MAX_NEIGHBOURS = 50,
    NEIGHBOUR_JOBS = 20,
};

DEFINE_LIST(change_groups, struct changes);

static double min_change(struct db *db)
{
    return store_projects(db)->min_change_percent / 100;
}

static bool matters(struct db *db, const struct change *change)
{
    /* The margin is for rounding: 99 over 100 is a change of 1%. */
    return isnan(change->ratio) || fabs(change->ratio - 1) >= min_change(db) - 1e-9;
}

/* The id of a step in another metric of the series that already stands for this change, or NULL. */
static const char *find_twin(struct db *db, const struct change *change)
{
    struct changes others = changes_in_other_metrics(db, change);
    FOR_EACH (other, others)
        if (matters(db, other) && (!other->hidden || other->alert_id))
            return other->id;
    return NULL;
}

/* The change points to tell of, with one metric for each change of a series. One that is too small
 * stays unannounced, since later jobs may show that it is larger. */
static struct changes take_news(struct db *db, const char *job_id, bool recent)
{
    struct arena *arena = store_arena(db);
    struct changes found = changes_unannounced(db, job_id);
    struct changes news = {.items = ARENA_NEW(arena, struct change, found.count)};
    struct index by_id = {0};
    FOR_EACH (change, found) {
        bool wanted = recent && change->state == CHANGE_OPEN &&
                      projects_is_main_line(store_projects(db), change->project, change->branch);
        if (wanted && !matters(db, change))
            continue;
        const char *twin_id = wanted ? find_twin(db, change) : NULL;
        struct change *twin = twin_id ? index_get(&by_id, twin_id) : NULL;
        changes_announce(db, change->id, NULL);
        if (twin) {
            LIST_ADD(arena, &twin->also_changed, *change);
            index_set(arena, &by_id, change->id, twin);
        } else if (wanted && !twin_id) {
            news.items[news.count] = *change;
            index_set(arena, &by_id, change->id, &news.items[news.count++]);
        }
    }
    return news;
}

/* Those of one machine, one direction and one time. The first of each group stands for it. */
static struct change_groups group_changes(struct arena *arena, struct changes changes)
{
    struct change_groups groups = {0};
    FOR_EACH (change, changes) {
        struct changes *own = NULL;
        FOR_EACH (group, groups)
            if (!own && group->items->verdict == change->verdict &&
                changes_coincide(group->items, change) &&
                string_is(group->items->machine, change->machine))
                own = group;
        own = own ? own : LIST_ADD(arena, &groups, {0});
        LIST_ADD(arena, own, *change);
    }
    return groups;
}

static struct index index_series(struct arena *arena, struct changes changes)
{
    struct index series = {0};
    FOR_EACH (change, changes)
        index_set(arena, &series, change->series_id, change);
    return series;
}

/* The alert which said that such changes are part of a joint step, and that step; or NULL. */
static struct alert *find_joint_alert(struct db *db, struct changes told, struct joint_step **joint)
{
    struct strings ids = {0};
    FOR_EACH (change, told)
        strings_add_once(store_arena(db), &ids, change->alert_id);
    FOR_EACH (id, ids) {
        struct alert *alert = alerts_find(db, *id);
        struct joint_steps steps = alert ? alert->together : (struct joint_steps){0};
        FOR_EACH (step, steps)
            if (string_is(step->machine, told.items->machine) &&
                step->verdict == told.items->verdict) {
                *joint = step;
                return alert;
            }
    }
    return NULL;
}

/* Adds the changes to the alert that foretold them, and gives those that are news all the same: a
 * series' second step, or one in another project when nothing points to the machine. */
static struct changes add_to_alert(struct db *db, struct alert *alert, struct joint_step *joint,
                                   struct changes group, struct changes told)
{
    struct arena *arena = store_arena(db);
    struct index series = index_series(arena, told);
    struct strings projects = {0};
    FOR_EACH (change, told)
        strings_add_once(arena, &projects, change->project ? change->project : "");
    struct changes listed = {0};
    FOR_EACH (change, alert->changes)
        LIST_ADD(arena, &listed, *change);
    struct changes rest = {0};
    FOR_EACH (change, group) {
        bool belongs = !index_get(&series, change->series_id) &&
                       (joint->same_commit == ANSWER_YES ||
                        strings_has(projects, change->project ? change->project : ""));
        LIST_ADD(arena, belongs ? &listed : &rest, *change);
        if (belongs) {
            index_set(arena, &series, change->series_id, change);
            changes_announce(db, change->id, alert->id);
        }
    }
    alert->changes = listed;
    joint->series_count = larger(joint->series_count, (int64_t)series.count);
    alerts_update(db, alert);
    return rest;
}

/* By the majority, since noise puts a few steps a job or two from their cause. */
static enum answer has_same_commit(struct changes changes)
{
    size_t known = 0;
    size_t same = 0;
    FOR_EACH (change, changes) {
        if (change->last_good_commit && change->first_bad_commit) {
            known++;
            same += string_is(change->last_good_commit, change->first_bad_commit);
        }
    }
    if (!known)
        return ANSWER_UNKNOWN;
    return 2 * same > known ? ANSWER_YES : ANSWER_NO;
}

/* Adds a joint step to the alert, if many series went with these. Series that later jobs will
 * confirm count as well, so that the first alert can speak for them all. */
static void look_for_joint_step(struct db *db, struct alert *alert, struct changes group,
                                struct changes told)
{
    struct arena *arena = store_arena(db);
    const struct change *first = group.items;
    struct changes confirmed = {0};
    FOR_EACH (change, group)
        LIST_ADD(arena, &confirmed, *change);
    FOR_EACH (change, told)
        LIST_ADD(arena, &confirmed, *change);
    struct index series = index_series(arena, confirmed);
    int64_t count = (int64_t)series.count;

    LOCAL_ARENA(scratch);
    store_use_arena(db, &scratch);
    const struct metric *metric = metric_find(&scratch, first->metric);
    struct strings neighbours = changes_neighbour_series(db, first);
    size_t looked_at = 0;
    FOR_EACH (id, neighbours) {
        if (!metric || index_get(&series, *id) || ++looked_at > MAX_NEIGHBOURS)
            continue;
        struct point_window window = points_window(db, *id, metric, first->time, NEIGHBOUR_JOBS);
        count += steps_seem_to_follow(window.points, first, min_change(db));
    }
    store_use_arena(db, arena);
    if (count >= clamp((int64_t)neighbours.count / 10, MIN_MANY, MAX_MANY))
        LIST_ADD(arena, &alert->together,
                 {first->machine, first->verdict, count, has_same_commit(confirmed)});
}

void changes_raise_alert(struct db *db, const char *job_id, int64_t time_ms)
{
    struct arena *arena = store_arena(db);
    struct changes news = take_news(db, job_id, time_ms > clock_unix_ms() - NEWS_FOR_MS);
    struct change_groups groups = group_changes(arena, news);
    struct alert alert = {.kind = ALERT_CHANGE_POINTS};
    FOR_EACH (group, groups) {
        struct changes told = changes_alerted_alongside(db, group->items);
        struct joint_step *joint = NULL;
        struct alert *earlier = find_joint_alert(db, told, &joint);
        if (earlier)
            *group = add_to_alert(db, earlier, joint, *group, told);
        else
            look_for_joint_step(db, &alert, *group, told);
        FOR_EACH (change, *group)
            LIST_ADD(arena, &alert.changes, *change);
    }
    if (!alert.changes.count)
        return;
    alert.subject = alerts_find_subject(db, job_id);
    const char *id = alerts_raise(db, alert);
    FOR_EACH (change, alert.changes)
        changes_announce(db, change->id, id);
}
