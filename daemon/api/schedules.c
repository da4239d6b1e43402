/* /schedules */

#include "api/routes.h"
#include "hub/scheduler.h"
#include "spec/settings.h"
#include "spec/spec.h"
#include "store/tables.h"

static const struct setting name_setting = {.type = TYPE_TEXT, .min = 1, .max = 200};
static const struct setting paused_setting = {.type = TYPE_BOOLEAN};

int api_show_schedule(struct call *call)
{
    return call_show(call, schedules_find(call_begin_read(call), call->id));
}

/* The spec is tried now, so that a mistake shows at once and not at night. */
static int check_spec(struct call *call, struct value spec)
{
    struct submission submission;
    if (spec.kind != VALUE_MAP)
        return error_at(&call->error, ERROR_INVALID, "spec",
                        "spec must be a job's spec, such as {\"preset\": \"quick\"}.");
    return api_try_spec(call, spec.map, &submission);
}

/* An interval replaces the whole timing, and cron replaces an interval. */
static int read_timing(struct call *call, struct map request, struct timing *timing)
{
    struct map wanted = {0};
    if (!map_find(request, "interval"))
        wanted = record_to_map(call->arena, &timing_type, timing, IN_DOCUMENT);
    if (map_get_text(request, "cron"))
        map_remove(&wanted, "interval");
    map_update(call->arena, &wanted, request);
    return timing_parse(call->arena, wanted, timing, &call->error);
}

/* Checks what does not depend on the stored schedule. Trying a spec can take long, so this comes
 * before the transaction. */
static int read_request(struct call *call, bool needs_spec, struct map *request)
{
    if (call_read_map(call, "name spec cron timezone interval paused", request))
        return -1;
    struct value *paused = map_find(*request, "paused");
    struct value *name = map_find(*request, "name");
    if ((paused && setting_parse(call->arena, &paused_setting, *paused, "paused", NULL, paused,
                                 &call->error)) ||
        (name && name->kind != VALUE_NULL &&
         setting_parse(call->arena, &name_setting, *name, "name", NULL, name, &call->error)))
        return -1;
    bool has_spec = needs_spec || map_find(*request, "spec");
    return has_spec ? check_spec(call, map_get(*request, "spec")) : 0;
}

/* Lays the members of the request over a stored schedule, or over an empty one. */
static int apply_request(struct call *call, struct map request, struct schedule *schedule)
{
    if (map_find(request, "paused"))
        schedule->state = map_get(request, "paused").flag ? SCHEDULE_PAUSED : SCHEDULE_ACTIVE;
    if (map_find(request, "name"))
        schedule->name = map_get_text(request, "name");
    if (map_find(request, "spec"))
        schedule->spec = map_get(request, "spec").map;
    return read_timing(call, request, &schedule->timing);
}

/* Whoever may write can still stop a schedule that runs code. */
static int check_right(struct call *call, struct map request, const struct schedule *schedule)
{
    bool only_pauses =
        request.count == 1 && value_equal(map_get(request, "paused"), value_of_flag(true));
    if (only_pauses || call_has_role(call, ROLE_RUN) || !spec_runs_code(schedule->spec))
        return 0;
    return submission_forbid_code(&call->error);
}

/* Ends the transaction. */
static int reply_saved(struct call *call, const struct schedule *saved)
{
    if (call_commit(call) || !saved)
        return -1;
    ticker_wake(call->service->lab->scheduler);
    if (!call->id)
        call_created(call, "schedules", saved->id);
    return call_reply(call, &schedule_type, saved, NULL);
}

int api_create_schedule(struct call *call)
{
    bool dry;
    struct map request;
    struct schedule *schedule = record_create(call->arena, &schedule_type);
    if (call_read_dry_run(call, &dry))
        return -1;
    bool failed = read_request(call, true, &request) || apply_request(call, request, schedule);
    if (dry)
        return api_reply_dry_run(call,
                                 failed ? NULL : &(struct submitted_spec){.spec = schedule->spec});
    return failed ? -1 : reply_saved(call, scheduler_save(call_begin_write(call), schedule));
}

int api_change_schedule(struct call *call)
{
    struct map request;
    /* An unknown schedule gets 404, whatever the body is. */
    schedules_find(call_begin_read(call), call->id);
    if (call_commit(call) || read_request(call, false, &request))
        return -1;
    struct db *db = call_begin_write(call);
    struct schedule *schedule = schedules_find(db, call->id);
    if (schedule &&
        (check_right(call, request, schedule) || apply_request(call, request, schedule)))
        store_abandon(db, &call->error);
    return reply_saved(call, schedule ? scheduler_save(db, schedule) : NULL);
}
