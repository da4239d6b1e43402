#include "imports/reading.h"

#include "base/timestamp.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

#define LONGEST_TIME_NS 1e18

json_t *reading_add_run(struct reading *reading, const char *name)
{
    json_t *runs = json_object_get(reading->found, "runs");
    if (json_array_size(runs) == IMPORT_MAX_RUNS) {
        error_set(reading->error, ERROR_TOO_LARGE,
                  "The file has more than the limit of %d benchmarks; split it.", IMPORT_MAX_RUNS);
        return NULL;
    }
    json_t *run =
        json_pack("{s:o, s:s, s:[], s:{}, s:{}, s:[]}", "name", json_printable(name), "state",
                  "done", "samples_ns", "sample_figures", "counters", "warnings");
    json_array_append_new(runs, run);
    return run;
}

void reading_fail_run(json_t *run, const char *reason)
{
    json_set_text(run, "state", "failed");
    json_set_text(run, "error", reason);
}

void reading_add_figure(json_t *run, const char *name, double value)
{
    json_t *figures = json_object_get(run, "sample_figures");
    if (!isfinite(value))
        return;
    if (!json_object_get(figures, name))
        json_object_set_new(figures, name, json_array());
    json_array_append_new(json_object_get(figures, name), json_figure(value));
}

void reading_add_sample(json_t *run, double nanoseconds)
{
    json_array_append_new(json_object_get(run, "samples_ns"),
                          json_figure(round(nanoseconds * 1e6) / 1e6));
}

void reading_set_condition(struct reading *reading, const char *name, json_t *value)
{
    json_object_set_new(json_object_get(reading->found, "conditions"), name, value);
}

void reading_set_version(struct reading *reading, const char *version)
{
    if (version)
        reading_set_condition(
            reading, "versions",
            json_pack("{s:o}", json_get_text(reading->found, "source"), json_printable(version)));
}

void reading_set_time(struct reading *reading, const char *text)
{
    struct timestamp moment;
    if (!text)
        return;
    if (timestamp_parse(text, &moment)) {
        json_set_text(reading->found, "unreadable_time", text);
        return;
    }
    json_set_integer(reading->found, "time_ms", moment.unix_ms);
    json_object_set_new(reading->found, "time_has_zone", json_boolean(moment.has_zone));
}

int reading_refuse(const struct reading *reading, const json_t *object, const char *format, ...)
{
    struct text cause = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&cause, format, arguments);
    va_end(arguments);
    error_set(reading->error, ERROR_INVALID, "Line %zu, read as %s's output: %s.",
              lenient_json_line_of(reading->lenient_json, object),
              json_get_text(reading->found, "source"), text_get(&cause));
    text_fini(&cause);
    return -1;
}

double reading_number(const json_t *value)
{
    const char *text = json_string_value(value);
    char *end = NULL;
    double number = text ? strtod(text, &end) : json_number_value(value);
    bool whole = text ? end != text && !end[string_count_spaces(end)] : json_is_number(value);
    return whole && isfinite(number) ? number : NAN;
}

double reading_member(const json_t *object, const char *key)
{
    return reading_number(json_object_get(object, key));
}

double reading_nanoseconds_per(const char *unit)
{
    char *one = xasprintf("1%s", unit ? unit : "");
    int64_t nanoseconds = 0;
    bool known = unit && (unsigned char)*unit > '9' && !units_parse_duration(one, &nanoseconds);
    free(one);
    return known ? (double)nanoseconds : NAN;
}

int reading_check_time(const struct reading *reading, const json_t *object, const char *what,
                       double nanoseconds)
{
    if (nanoseconds >= 0 && nanoseconds <= LONGEST_TIME_NS)
        return 0;
    return reading_refuse(reading, object, "%s is %s", what,
                          isnan(nanoseconds) ? "missing, or no number such as 1.5"
                          : nanoseconds < 0  ? "negative"
                                             : "too long to be a time");
}
