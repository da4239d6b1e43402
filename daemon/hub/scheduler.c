#include "hub/scheduler.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/units.h"
#include "hub/submission.h"
#include "hub/timing.h"
#include "store/jobs.h"
#include "store/schedules.h"

#include <stdlib.h>

/* The calendar can be set while this sleeps. */
#define LONGEST_SLEEP MINUTE
#define RETRY (5 * SECOND)

/* A turn that is later than this was missed: a job for the night should not run at noon. */
enum { LATEST_MS = 60 * 1000 };

static json_t *plan_turn(const struct lab *lab, const json_t *schedule, struct error *error)
{
    json_t *plan = submission_plan(lab, json_object_get(schedule, "spec"), error);
    if (!plan || submission_route(lab, plan, error)) {
        json_decref(plan);
        return NULL;
    }
    json_t *settings = json_object_get(plan, "settings");
    if (!json_get_text(settings, "name"))
        json_copy_member(settings, schedule, "name");
    json_set_text(plan, "schedule", json_get_text(schedule, "id"));
    return plan;
}

/* The job and the next time are stored together, so a turn is taken once whenever the hub dies. */
static int take_turn(const struct lab *lab, const json_t *schedule, struct error *error)
{
    int64_t due = json_get_integer(schedule, "next_at");
    int64_t now = clock_unix_ms();
    bool skipped = now - due > LATEST_MS || json_get_flag(schedule, "busy");
    struct error refusal = {0};
    if (json_get_integer(schedule, "queued_since") &&
        now - json_get_integer(schedule, "queued_since") > lab->offline_wait_ns / MILLISECOND)
        error_set(&refusal, ERROR_BUSY,
                  "Its last job has not started; that job says what it waits for.");
    json_t *plan = skipped ? NULL : plan_turn(lab, schedule, &refusal);

    struct db *db = store_write(lab->store);
    json_t *present = schedules_find_stored(db, json_get_text(schedule, "id"));
    if (json_equal(present, schedule)) {
        if (plan)
            jobs_insert(db, json_object_get(schedule, "spec"), plan, NULL);
        schedules_advance(db, schedule, timing_next(json_object_get(schedule, "timing"), due, now),
                          skipped, plan || !refusal.kind ? NULL : refusal.detail);
    }
    json_decref(present);
    json_decref(plan);
    return store_end(db, error) && error->kind != ERROR_NOT_FOUND ? -1 : 0;
}

/* A turn that was worked out by a clock that ran ahead could be years away. One that is less than
 * a whole turn late is left, so that a small correction repeats none. */
static int pull_turns_in(const struct lab *lab, struct error *error)
{
    struct db *db = store_write(lab->store);
    json_t *schedules = schedules_active(db);
    FOR_EACH_ITEM (schedule, i, schedules) {
        const json_t *timing = json_object_get(schedule, "timing");
        int64_t first = timing_next(timing, INT64_MAX, clock_unix_ms());
        if (json_get_integer(schedule, "next_at") <= timing_next(timing, first, first))
            continue;
        log_warning("the clock has gone back, so schedule %s is next due at %s",
                    json_get_text(schedule, "id"), units_time(first).text);
        schedules_move(db, json_get_text(schedule, "id"), first);
    }
    json_decref(schedules);
    return store_end(db, error);
}

int64_t scheduler_step(void *context, const struct cancel_token *stop)
{
    (void)stop;
    struct scheduler *scheduler = context;
    const struct lab *lab = scheduler->lab;
    struct error error;
    int64_t offset_ms = clock_calendar_offset_ms();
    if (llabs(offset_ms - scheduler->clock_offset_ms) > 1000 && pull_turns_in(lab, &error) == 0)
        scheduler->clock_offset_ms = offset_ms;
    struct db *db = store_read(lab->store);
    json_t *first = schedules_first_due(db);
    json_t *schedule = first ? schedules_find_stored(db, json_get_text(first, "id")) : NULL;
    json_decref(first);
    int failed = store_end(db, &error);

    int64_t delay = TICKER_WHEN_WOKEN;
    if (schedule && !failed) {
        int64_t left_ms = json_get_integer(schedule, "next_at") - clock_unix_ms();
        delay = smaller(larger(0, left_ms), LONGEST_SLEEP / MILLISECOND) * MILLISECOND;
        failed = delay ? 0 : take_turn(lab, schedule, &error);
    }
    json_decref(schedule);
    if (failed)
        log_warning("cannot follow the schedules. %s", error.detail);
    return failed ? RETRY : delay;
}
