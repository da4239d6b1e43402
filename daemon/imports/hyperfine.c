/* hyperfine --export-json, in the layouts of 1.x and of 2. */
#include "imports/reading.h"

#include "base/clock.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static bool joins_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '.';
}

static bool shows_value(const char *name, const char *value)
{
    const char *at = *value ? strstr(name, value) : NULL;
    return at && (at == name || !joins_word(at[-1])) && !joins_word(at[strlen(value)]);
}

/* One name may stand for every value of a parameter. */
static void add_name(struct text *name, const char *command, const json_t *parameters)
{
    struct text unseen = {0};
    const char *key;
    json_t *parameter;
    json_object_foreach ((json_t *)parameters, key, parameter) {
        const json_t *inner = json_object_get(parameter, "value");
        struct text value = {0};
        if (json_is_string(inner ? inner : parameter))
            text_add(&value, json_string_value(inner ? inner : parameter));
        else
            text_add_json(&value, inner ? inner : parameter, JSON_COMPACT);
        if (!shows_value(command, text_get(&value)))
            text_addf(&unseen, "%s%s=%s", unseen.length ? ", " : "", key, text_get(&value));
        text_fini(&value);
    }
    text_addf(name, unseen.length ? "%s (%s)" : "%s%s", command, text_get(&unseen));
    text_fini(&unseen);
}

/* A command that fails is often fast, and would chart as a gain. */
static void judge_exit(json_t *run, const json_t *code)
{
    if (!code || reading_number(code) == 0)
        return;
    struct text reason = {0};
    if (isnan(reading_number(code)))
        text_add(&reason, "the command was killed by a signal");
    else
        text_addf(&reason, "the command exited with status %g", reading_number(code));
    reading_fail_run(run, text_get(&reason));
    text_fini(&reason);
}

static int read_summary(struct reading *reading, const json_t *result, json_t *run)
{
    static const char *const names[] = {"median", "mean", "stddev", "min", "max"};
    json_t *time = json_object();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_set_figure(time, names[i], reading_member(result, names[i]) * SECOND);
    json_object_set_new(run, "time_ns", time);
    return reading_check_time(reading, result, "mean", reading_member(result, "mean") * SECOND);
}

static int read_first_layout(struct reading *reading, const json_t *result, json_t *run)
{
    const json_t *times = json_object_get(result, "times");
    FOR_EACH_ITEM (time, i, times) {
        if (reading_check_time(reading, result, "one of times", reading_number(time) * SECOND))
            return -1;
        reading_add_sample(run, reading_number(time) * SECOND);
    }
    FOR_EACH_ITEM (bytes, i, json_object_get(result, "memory_usage_byte"))
        reading_add_figure(run, "peak_rss_bytes", reading_number(bytes));
    FOR_EACH_ITEM (code, i, json_object_get(result, "exit_codes"))
        judge_exit(run, code);
    json_t *counters = json_object_get(run, "counters");
    json_set_figure(counters, "user_cpu_ns", round(reading_member(result, "user") * SECOND));
    json_set_figure(counters, "system_cpu_ns", round(reading_member(result, "system") * SECOND));
    return json_array_size(times) ? 0 : read_summary(reading, result, run);
}

static double value_of(const json_t *quantity)
{
    const char *unit = json_get_text_or(quantity, "unit", "byte");
    return reading_member(quantity, "value") *
           (string_is(unit, "byte") ? 1 : reading_nanoseconds_per(unit));
}

static const char *figure_for(const char *metric)
{
    static const char *const known[][2] = {{"time_wall_clock", NULL},
                                           {"time_cpu", NULL},
                                           {"time_user", "user_cpu_ns"},
                                           {"time_system", "system_cpu_ns"},
                                           {"memory_peak_resident", "peak_rss_bytes"}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (string_is(metric, known[i][0]))
            return known[i][1];
    return metric;
}

static int read_second_layout(struct reading *reading, const json_t *result, json_t *run)
{
    const json_t *measurements = json_object_get(result, "measurements");
    FOR_EACH_ITEM (measurement, i, measurements) {
        const json_t *wall = json_object_get(measurement, "time_wall_clock");
        if (isnan(reading_nanoseconds_per(json_get_text(wall, "unit"))))
            return reading_refuse(reading, wall ? wall : measurement,
                                  "time_wall_clock is missing, or has no unit of time");
        if (reading_check_time(reading, wall, "time_wall_clock", value_of(wall)))
            return -1;
        reading_add_sample(run, value_of(wall));
        judge_exit(run, json_object_get(measurement, "exit_code"));
        const char *metric;
        json_t *quantity;
        json_object_foreach (measurement, metric, quantity)
            if (figure_for(metric))
                reading_add_figure(run, figure_for(metric), value_of(quantity));
    }
    return json_array_size(measurements) ? 0 : reading_refuse(reading, result, "no measurements");
}

int hyperfine_read(struct reading *reading, const json_t *file)
{
    const json_t *metadata = json_object_get(file, "metadata");
    if (reading_member(file, "schema_version") > 2)
        return reading_refuse(reading, file, "schema_version is past 2, the last that is known");
    reading_set_time(reading, json_get_text(metadata, "start_time"));
    reading_set_version(reading, json_get_text(metadata, "hyperfine_version"));
    reading_set_condition(
        reading, "architecture",
        json_printable(json_get_text(json_object_get(metadata, "platform"), "architecture")));

    FOR_EACH_ITEM (result, i, json_object_get(file, "results")) {
        const char *command = json_get_text_or(result, "name", json_get_text(result, "command"));
        if (!command)
            return reading_refuse(reading, result, "a result has no command");
        struct text name = {0};
        add_name(&name, command, json_object_get(result, "parameters"));
        json_t *run = reading_add_run(reading, text_get(&name));
        text_fini(&name);
        if (!run ||
            (json_object_get(result, "measurements") ? read_second_layout
                                                     : read_first_layout)(reading, result, run))
            return -1;
        json_set_text(run, "work", "commands");
    }
    return 0;
}
