/* /schedules */

#include "api/routes.h"
#include "hub/scheduler.h"
#include "spec/settings.h"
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

/* Lays the members of the request over a stored schedule, or over an empty one. */
static int read_changes(struct call *call, struct schedule *schedule)
{
    struct map request;
    if (call_read_map(call, "name spec cron timezone interval paused", &request))
        return -1;
    struct value *paused = map_find(request, "paused");
    struct value *name = map_find(request, "name");
    struct value spec = map_get(request, "spec");
    bool new_spec = map_find(request, "spec") || !schedule->id;
    if ((paused && setting_parse(call->arena, &paused_setting, *paused, "paused", NULL, paused,
                                 &call->error)) ||
        (name && name->kind != VALUE_NULL &&
         setting_parse(call->arena, &name_setting, *name, "name", NULL, name, &call->error)) ||
        (new_spec && check_spec(call, spec)))
        return -1;
    if (paused)
        schedule->state = paused->flag ? SCHEDULE_PAUSED : SCHEDULE_ACTIVE;
    if (name)
        schedule->name = value_text(*name);
    if (new_spec)
        schedule->spec = spec.map;
    return read_timing(call, request, &schedule->timing);
}

static int save(struct call *call, const struct schedule *wanted)
{
    struct schedule *saved = scheduler_save(call_begin_write(call), wanted);
    if (call_commit(call))
        return -1;
    ticker_wake(call->service->lab->scheduler);
    if (!wanted->id)
        call_created(call, "schedules", saved->id);
    return call_reply(call, &schedule_type, saved, NULL);
}

int api_create_schedule(struct call *call)
{
    bool dry;
    struct schedule *schedule = record_create(call->arena, &schedule_type);
    if (call_read_dry_run(call, &dry))
        return -1;
    int failed = read_changes(call, schedule);
    if (dry)
        return api_reply_dry_run(call, failed ? NULL : &schedule->spec);
    return failed ? -1 : save(call, schedule);
}

int api_change_schedule(struct call *call)
{
    struct schedule *schedule = schedules_find(call_begin_read(call), call->id);
    return call_commit(call) || read_changes(call, schedule) ? -1 : save(call, schedule);
}
