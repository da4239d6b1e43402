/* /schedules */

#include "store/schedules.h"
#include "api/routes.h"
#include "base/clock.h"
#include "formats/list_text.h"
#include "hub/submission.h"
#include "hub/timing.h"
#include "spec/value.h"

#define MEMBERS "name spec cron timezone interval paused"

static const struct setting name_setting = {.type = TYPE_TEXT, .min = 1, .max = 200};
static const struct setting paused_setting = {.type = TYPE_BOOLEAN};

int api_list_schedules(struct call *call)
{
    return call_list(call, &schedules_source, schedules_text);
}

int api_show_schedule(struct call *call)
{
    return call_show(call, schedules_find, NULL);
}

int api_delete_schedule(struct call *call)
{
    return call_delete(call, schedules_delete);
}

/* It is tried now, so that a mistake shows at once and not at night. */
static int check_spec(struct call *call, const json_t *spec)
{
    if (!json_is_object(spec))
        return error_at(&call->error, ERROR_INVALID, "spec",
                        "spec must be a job's spec, such as {\"preset\": \"quick\"}.");
    json_t *plan = submission_plan(call->service->lab, spec, &call->error);
    int failed = !plan || submission_route(call->service->lab, plan, &call->error);
    json_decref(plan);
    return failed ? -1 : 0;
}

static int apply_timing(struct call *call, json_t *schedule, const json_t *request)
{
    json_t *wanted = json_copy((json_t *)request);
    if (!json_object_get(request, "interval"))
        json_object_update_missing(wanted, json_object_get(schedule, "timing"));
    if (json_get_text(request, "cron") && !json_object_get(request, "interval"))
        json_object_del(wanted, "interval");
    json_t *timing = timing_parse(wanted, &call->error);
    json_decref(wanted);
    return json_object_set_new(schedule, "timing", timing);
}

/* Lays the request's members over a stored schedule, or over an empty one. */
static int apply(struct call *call, json_t *schedule, const json_t *request)
{
    const json_t *name = json_object_get(request, "name");
    const json_t *paused_input = json_object_get(request, "paused");
    bool was_paused = json_is_null(json_object_get(schedule, "next_at"));
    json_t *paused = paused_input
                         ? value_parse(&paused_setting, paused_input, "paused", NULL, &call->error)
                         : json_boolean(was_paused);
    if (!paused ||
        (name && json_object_set_new(schedule, "name",
                                     json_is_null(name) ? json_null()
                                                        : value_parse(&name_setting, name, "name",
                                                                      NULL, &call->error))))
        return -1;
    if (json_object_get(request, "spec") || !json_object_get(schedule, "spec")) {
        if (check_spec(call, json_object_get(request, "spec")))
            return -1;
        json_copy_member(schedule, request, "spec");
    }
    json_t *timing_before = json_incref(json_object_get(schedule, "timing"));
    int failed = apply_timing(call, schedule, request);
    const json_t *timing = json_object_get(schedule, "timing");
    if (json_is_true(paused))
        json_object_set_new(schedule, "next_at", json_null());
    else if (!failed && (was_paused || !json_equal(timing, timing_before)))
        json_set_integer(schedule, "next_at", timing_next(timing, INT64_MAX, clock_unix_ms()));
    json_decref(timing_before);
    return failed;
}

/* Takes `schedule`, which is new if it has no id. */
static int save(struct call *call, json_t *schedule)
{
    json_t *request = schedule ? call_read_object(call, MEMBERS) : NULL;
    json_t *saved = NULL;
    if (request && apply(call, schedule, request) == 0) {
        struct db *db = store_write(call->service->store);
        struct id id = call->id ? id_from(call->id) : schedules_insert(db, schedule);
        if (call->id)
            schedules_update(db, id.text, schedule);
        saved = store_end_with(db, schedules_find(db, id.text), &call->error);
        ticker_wake(call->service->lab->scheduler);
    }
    if (saved && !call->id)
        call_created(call, "schedules", json_get_text(saved, "id"));
    json_decref(request);
    json_decref(schedule);
    return saved ? call_reply(call, saved, NULL) : -1;
}

static int try_out(struct call *call)
{
    json_t *schedule = json_object();
    json_t *request = call_read_object(call, MEMBERS);
    json_t *plan =
        request && apply(call, schedule, request) == 0
            ? submission_plan(call->service->lab, json_object_get(schedule, "spec"), &call->error)
            : NULL;
    int result = api_reply_dry_run(call, plan);
    json_decref(plan);
    json_decref(request);
    json_decref(schedule);
    return result;
}

int api_create_schedule(struct call *call)
{
    bool dry;
    if (call_read_dry_run(call, &dry))
        return -1;
    return dry ? try_out(call) : save(call, json_object());
}

int api_change_schedule(struct call *call)
{
    struct db *db = store_read(call->service->store);
    return save(call, store_end_with(db, schedules_find_stored(db, call->id), &call->error));
}
