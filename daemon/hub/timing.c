#include "hub/timing.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "hub/cron.h"
#include "spec/value.h"

static const struct setting interval_setting = {
    .name = "interval", .type = TYPE_DURATION, .min = SECOND, .max = 366 * DAY};
static const struct setting cron_setting = {
    .name = "cron", .type = TYPE_TEXT, .min = 1, .max = 500};
static const struct setting zone_setting = {
    .name = "timezone", .type = TYPE_CHOICE, .words = "UTC local"};

static json_t *parse(const json_t *request, const struct setting *setting, struct error *error)
{
    return value_parse(setting, json_get_given(request, setting->name), setting->name, NULL, error);
}

json_t *timing_parse(const json_t *request, struct error *error)
{
    bool by_interval = json_get_given(request, interval_setting.name);
    if (by_interval == !!json_get_given(request, cron_setting.name)) {
        error_at(error, ERROR_INVALID, "cron",
                 "Give either cron, such as \"0 2 * * *\", or interval, such as \"6h\".");
        return NULL;
    }
    if (by_interval && json_get_given(request, zone_setting.name)) {
        error_at(error, ERROR_INVALID, "timezone", "timezone applies to cron, not to an interval.");
        return NULL;
    }
    if (by_interval)
        return json_pack("{s:o}", "interval", parse(request, &interval_setting, error));
    json_t *timing =
        json_pack("{s:o, s:o}", "cron", parse(request, &cron_setting, error), "timezone",
                  json_get_given(request, zone_setting.name) ? parse(request, &zone_setting, error)
                                                             : json_string("UTC"));
    struct cron cron;
    if (!timing || cron_parse(json_get_text(timing, "cron"), &cron, error) == 0)
        return timing;
    json_decref(timing);
    return NULL;
}

int64_t timing_next(const json_t *timing, int64_t previous_ms, int64_t now_ms)
{
    struct cron cron;
    struct error ignored;
    if (cron_parse(json_get_text_or(timing, "cron", ""), &cron, &ignored) == 0)
        return cron_next(&cron, now_ms, json_text_is(timing, "timezone", "local"));
    int64_t interval = larger(1, value_nanoseconds(timing, "interval") / MILLISECOND);
    return now_ms + interval - larger(0, now_ms - previous_ms) % interval;
}
