#include "hub/scheduler.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "hub/alerts.h"
#include "hub/code_jobs.h"
#include "spec/settings.h"
#include "store/tables.h"

#include <stdlib.h>

/* The calendar can be set while this sleeps. */
#define LONGEST_SLEEP MINUTE
#define RETRY (5 * SECOND)

/* A turn that is later than this was missed: a job for the night should not run at noon. */
enum { LATEST_MS = 60 * 1000 };
enum { MAX_SCHEDULES = 1000 };

static const struct setting timing_settings[] = {
    {.name = "cron", .type = TYPE_TEXT, .min = 1, .max = 500},
    {.name = "timezone", .type = TYPE_CHOICE, .words = "UTC local"},
    {.name = "interval", .type = TYPE_DURATION, .min = SECOND, .max = 366 * DAY},
};

int timing_parse(struct arena *arena, struct map given, struct timing *timing, struct error *error)
{
    bool by_interval = map_get(given, "interval").kind != VALUE_NULL;
    if (by_interval == (map_get(given, "cron").kind != VALUE_NULL))
        return error_at(error, ERROR_INVALID, "cron",
                        "Give either cron, such as \"0 2 * * *\", or interval, such as \"6h\".");
    if (by_interval && map_get(given, "timezone").kind != VALUE_NULL)
        return error_at(error, ERROR_INVALID, "timezone",
                        "timezone applies to cron, not to an interval.");
    struct map parsed = {0};
    for (size_t i = 0; i < COUNT_OF(timing_settings); i++) {
        const struct setting *setting = &timing_settings[i];
        struct value value = map_get(given, setting->name);
        if (value.kind != VALUE_NULL &&
            setting_parse(arena, setting, value, setting->name, NULL, &value, error))
            return -1;
        map_set(arena, &parsed, setting->name, value);
    }
    record_from_map(arena, &timing_type, timing, parsed);
    if (by_interval)
        return 0;
    timing->timezone = timing->timezone ? timing->timezone : ZONE_UTC;
    return cron_parse(timing->cron, &(struct cron){0}, error);
}

/* The first turn after `now_ms`. An interval keeps in step with `previous_ms`. */
static int64_t timing_next(struct timing timing, int64_t previous_ms, int64_t now_ms)
{
    struct cron cron;
    if (timing.cron && cron_parse(timing.cron, &cron, &(struct error){0}) == 0)
        return cron_next(&cron, now_ms, timing.timezone == ZONE_LOCAL);
    int64_t interval = larger(1, timing.interval_ns / MILLISECOND);
    return now_ms + interval - larger(0, now_ms - previous_ms) % interval;
}

void scheduler_add(struct db *db, const struct schedule *schedule)
{
    if (schedules_count(db) >= MAX_SCHEDULES)
        db_refuse(db, ERROR_CONFLICT, "There are %d schedules already; delete one first.",
                  MAX_SCHEDULES);
    schedules_save(db, schedule);
}

struct schedule *scheduler_save(struct db *db, const struct schedule *wanted)
{
    int64_t now = clock_unix_ms();
    struct schedule blank = {.id = db_new_id(db), .created_at = now, .next_at = NONE};
    struct schedule *schedule = wanted->id ? schedules_find(db, wanted->id) : &blank;
    if (!schedule)
        return NULL;
    bool same_timing = string_is(schedule->timing.cron, wanted->timing.cron) &&
                       schedule->timing.timezone == wanted->timing.timezone &&
                       schedule->timing.interval_ns == wanted->timing.interval_ns;
    if (wanted->state == SCHEDULE_PAUSED)
        schedule->next_at = NONE;
    else if (schedule->next_at == NONE || !same_timing)
        schedule->next_at = timing_next(wanted->timing, now, now);
    if (!value_equal(value_of_map(schedule->spec), value_of_map(wanted->spec)))
        schedule->error = NULL;
    schedule->name = wanted->name;
    schedule->spec = wanted->spec;
    schedule->timing = wanted->timing;
    (wanted->id ? schedules_save : scheduler_add)(db, schedule);
    return schedules_find(db, schedule->id);
}

static bool rename_in(struct arena *arena, struct value *machine, const char *from, const char *to)
{
    bool named = machine->kind == VALUE_TEXT &&
                 string_is(string_trim(arena_strdup(arena, machine->text)), from);
    *machine = named ? value_of_text(to) : *machine;
    return named;
}

void scheduler_follow_rename(struct db *db, const char *from, const char *to)
{
    struct schedules all = string_is(from, to) ? (struct schedules){0} : schedules_all(db);
    FOR_EACH (schedule, all) {
        struct value *machines = map_find(schedule->spec, "machines");
        if (!machines)
            continue;
        bool named = !string_is(from, "all") && rename_in(store_arena(db), machines, from, to);
        FOR_EACH (machine, value_list(*machines))
            named |= rename_in(store_arena(db), machine, from, to);
        if (named)
            schedules_save(db, schedule);
    }
}

/* `refusal` says why the turn made no job, or is NULL. Only the first in a row raises an alert. */
static void end_turn(struct db *db, struct schedule *schedule, int64_t now, bool skipped,
                     const char *refusal)
{
    struct alert_subject subject = {.title = schedule->name ? schedule->name : schedule->id,
                                    .schedule_id = schedule->id};
    struct alert alert = {.kind = ALERT_SCHEDULE_REFUSED, .subject = &subject, .error = refusal};
    if (refusal && !schedule->error)
        alerts_raise(db, alert);
    if (refusal || !skipped)
        schedule->error = refusal;
    schedule->turns_skipped += skipped;
    schedule->next_at = timing_next(schedule->timing, schedule->next_at, now);
    schedules_save(db, schedule);
}

/* Returns whether there is a job to queue. Without a refusal, no commit has come since the last.
 * The role `run` was checked when the schedule was saved. */
static bool plan_turn(struct arena *arena, const struct lab *lab, const struct schedule *schedule,
                      struct submission *submission, struct error *refusal)
{
    if (submission_plan(arena, lab, schedule->spec, true, submission, refusal))
        return false;
    if (submission->repository) {
        struct db *db = store_read(lab->store, arena);
        struct plan before = jobs_read_plan(db, schedules_last_measured(db, schedule->id));
        struct map spec;
        if (store_end(db, refusal))
            return false;
        code_follow(submission, before.cases, &spec);
        *refusal = (struct error){0};
        if (!spec.count || (!value_equal(value_of_map(spec), value_of_map(schedule->spec)) &&
                            submission_plan(arena, lab, spec, true, submission, refusal)))
            return false;
    }
    return submission_route(arena, lab, submission, refusal) == 0;
}

/* The job and the next time are stored together, so a turn is taken once whenever the hub dies. */
static int take_turn(struct arena *arena, const struct lab *lab, const struct schedule *schedule,
                     struct error *error)
{
    int64_t now = clock_unix_ms();
    bool busy = schedule->last_job_id && !job_state_is_final(schedule->last_job_state);
    bool skipped = busy || now - schedule->next_at > LATEST_MS;
    struct error refusal = {0};
    if (busy && schedule->last_job_state == JOB_QUEUED &&
        now - schedule->last_at > lab->offline_wait_ns / MILLISECOND)
        error_set(&refusal, ERROR_BUSY,
                  "Its last job has not started; that job says what it waits for.");
    struct submission submission;
    bool planned = !skipped && plan_turn(arena, lab, schedule, &submission, &refusal);
    submission.schedule_id = schedule->id;
    if (planned && !submission.plan.settings.name)
        job_settings_set(arena, &submission.plan.settings, "name", value_of_text(schedule->name));

    /* If anything about the schedule has changed meanwhile, the next step starts afresh. */
    struct db *db = store_write(lab->store, arena);
    struct schedule *present = schedules_find(db, schedule->id);
    if (present &&
        value_equal(value_of_map(record_to_map(arena, &schedule_type, present, IN_REPLY)),
                    value_of_map(record_to_map(arena, &schedule_type, schedule, IN_REPLY)))) {
        if (planned)
            submission_queue(db, &submission);
        end_turn(db, present, now, skipped, planned || !refusal.kind ? NULL : refusal.detail);
    }
    return store_end(db, error) && error->kind != ERROR_NOT_FOUND ? -1 : 0;
}

/* A turn that was worked out by a clock that ran ahead could be years away. One that is less than
 * a whole turn late is left, so that a small correction repeats none. */
static int pull_turns_in(struct arena *arena, const struct lab *lab, struct error *error)
{
    struct db *db = store_write(lab->store, arena);
    struct schedules schedules = schedules_first_due(db, MAX_SCHEDULES);
    FOR_EACH (schedule, schedules) {
        int64_t first = timing_next(schedule->timing, INT64_MAX, clock_unix_ms());
        if (schedule->next_at <= timing_next(schedule->timing, first, first))
            continue;
        log_warning("the clock has gone back, so schedule %s is next due at %s", schedule->id,
                    units_time(first).text);
        schedule->next_at = first;
        schedules_save(db, schedule);
    }
    return store_end(db, error);
}

int64_t scheduler_step(void *context, const struct cancel_token *stop)
{
    struct scheduler *scheduler = context;
    const struct lab *lab = scheduler->lab;
    LOCAL_ARENA(arena);
    struct error error;
    int64_t offset_ms = clock_calendar_offset_ms();
    if (llabs(offset_ms - scheduler->clock_offset_ms) > 1000 &&
        pull_turns_in(&arena, lab, &error) == 0)
        scheduler->clock_offset_ms = offset_ms;
    struct db *db = store_read(lab->store, &arena);
    struct schedules first = schedules_first_due(db, 1);
    int failed = store_end(db, &error);

    int64_t delay = TICKER_WHEN_WOKEN;
    if (first.count && !failed) {
        int64_t left_ms = first.items->next_at - clock_unix_ms();
        delay = clamp(left_ms, 0, LONGEST_SLEEP / MILLISECOND) * MILLISECOND;
        failed = delay ? 0 : take_turn(&arena, lab, first.items, &error);
    }
    if (failed)
        log_warning("cannot follow the schedules. %s", error.detail);
    return failed ? RETRY : delay;
}
