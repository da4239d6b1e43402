/* hyperfine --export-json, in the layouts of 1.x and of 2. */
#include "base/clock.h"
#include "imports/reading.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static bool joins_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '.';
}

/* A command may have one name for all values of a parameter, so the name gets those it lacks. */
static void add_name(struct text *name, const char *command, const json_t *parameters)
{
    LOCAL_TEXT(unseen);
    FOR_EACH_MEMBER (parameter, key, parameters) {
        const json_t *inner = json_object_get(parameter, "value");
        LOCAL_TEXT(value);
        text_add(&value, json_string_value(inner ? inner : parameter));
        if (!json_is_string(inner ? inner : parameter))
            text_add_json(&value, inner ? inner : parameter, JSON_COMPACT);
        const char *at = value.length ? strstr(command, value.data) : NULL;
        bool shown = at && (at == command || !joins_word(at[-1])) && !joins_word(at[value.length]);
        if (!shown)
            text_addf(&unseen, "%s%s=%s", unseen.length ? ", " : "", key, value.data);
    }
    text_addf(name, unseen.length ? "%s (%s)" : "%s%s", command, text_get(&unseen));
}

/* A command that fails is often fast, and would chart as a gain. */
static void check_exit(const struct reading *reading, struct draft *draft, const json_t *code)
{
    double status = code ? reading_number(code) : 0;
    FOR_EACH (accepted, reading->options.accepted_exits)
        if (status == (double)*accepted)
            return;
    if (isnan(status))
        draft_fail(draft, "the command was killed by a signal");
    else if (status != 0)
        draft_fail(draft, arena_printf(draft->arena, "the command exited with status %g", status));
}

/* hyperfine 1 reports the largest peak of all the processes that it has started so far. A value is
 * a command's own only if it is above all those of the commands before. */
static void correct_peaks(struct reading *reading, struct runs runs)
{
    struct arena *arena = reading->arena;
    double largest = 0;
    FOR_EACH (run, runs) {
        const struct sample_figure *peaks =
            sample_figures_find(run->sample_figures, "peak_rss_bytes");
        struct numbers values =
            peaks ? peaks->values : (struct numbers){&run->peak_rss_bytes, .count = 1};
        double before = largest;
        struct numbers own = {0};
        FOR_EACH (value, values) {
            if (*value > before || !before)
                LIST_ADD(arena, &own, *value);
            largest = fmax(largest, *value);
        }
        if (own.count == values.count || isnan(run->peak_rss_bytes))
            continue;
        run->peak_rss_bytes = own.count ? stats_median(own) : NAN;
        struct sample_figures others = {0};
        FOR_EACH (figure, run->sample_figures)
            if (figure != peaks)
                LIST_ADD(arena, &others, *figure);
        run->sample_figures = others;
        if (own.count)
            continue;
        const char *why = "a command that took no more memory than an earlier one has no peak, "
                          "since hyperfine 1 reports the largest so far; measure it alone";
        strings_add_once(arena, &run->warnings, why);
        strings_add_once(arena, &reading->notes, why);
    }
}

static int read_first_layout(struct reading *reading, const json_t *result, struct draft *draft)
{
    const json_t *times = json_object_get(result, "times");
    FOR_EACH_ITEM (time, i, times) {
        if (reading_check_time(reading, result, "one of times", reading_number(time) * SECOND))
            return -1;
        draft_add_sample(draft, reading_number(time) * SECOND);
    }
    FOR_EACH_ITEM (bytes, i, json_object_get(result, "memory_usage_byte"))
        draft_add_figure(draft, "peak_rss_bytes", reading_number(bytes));
    reading->correct = correct_peaks;
    FOR_EACH_ITEM (code, i, json_object_get(result, "exit_codes"))
        check_exit(reading, draft, code);
    draft_set_counter(draft, "user_cpu_ns", round(reading_member(result, "user") * SECOND));
    draft_set_counter(draft, "system_cpu_ns", round(reading_member(result, "system") * SECOND));
    if (json_array_size(times))
        return 0;
    struct summary *time = &draft->run.time_ns;
    time->median = reading_member(result, "median") * SECOND;
    time->mean = reading_member(result, "mean") * SECOND;
    time->stddev = reading_member(result, "stddev") * SECOND;
    time->min = reading_member(result, "min") * SECOND;
    time->max = reading_member(result, "max") * SECOND;
    return reading_check_time(reading, result, "mean", time->mean);
}

static double value_of(const json_t *quantity)
{
    const char *unit = json_get_text_or(quantity, "unit", "byte");
    return reading_member(quantity, "value") *
           (string_is(unit, "byte") ? 1 : reading_nanoseconds_per(unit));
}

static int read_second_layout(struct reading *reading, const json_t *result, struct draft *draft)
{
    const json_t *measurements = json_object_get(result, "measurements");
    FOR_EACH_ITEM (measurement, i, measurements) {
        const json_t *wall = json_object_get(measurement, "time_wall_clock");
        if (isnan(reading_nanoseconds_per(json_get_text(wall, "unit"))))
            return reading_refuse(reading, wall ? wall : measurement,
                                  "time_wall_clock is missing, or has no unit of time");
        if (reading_check_time(reading, wall, "time_wall_clock", value_of(wall)))
            return -1;
        draft_add_sample(draft, value_of(wall));
        check_exit(reading, draft, json_object_get(measurement, "exit_code"));
        FOR_EACH_MEMBER (quantity, metric, measurement) {
            const char *name = string_is(metric, "time_user")              ? "user_cpu_ns"
                               : string_is(metric, "time_system")          ? "system_cpu_ns"
                               : string_is(metric, "memory_peak_resident") ? "peak_rss_bytes"
                                                                           : metric;
            if (quantity != wall && !string_is(metric, "time_cpu"))
                draft_add_figure(draft, name, value_of(quantity));
        }
    }
    return json_array_size(measurements) ? 0 : reading_refuse(reading, result, "no measurements");
}

static int read_file(struct reading *reading, const json_t *file)
{
    const json_t *metadata = json_object_get(file, "metadata");
    if (reading_member(file, "schema_version") > 2)
        return reading_refuse(reading, file, "schema_version is past 2, the last that is known");
    reading_set_time(reading, json_get_text(metadata, "start_time"));
    reading_set_version(reading, json_get_text(metadata, "hyperfine_version"));
    const char *architecture = json_get_text(json_object_get(metadata, "platform"), "architecture");
    map_set(reading->arena, &reading->conditions, "architecture",
            value_of_text(arena_printable(reading->arena, architecture)));

    FOR_EACH_ITEM (result, i, json_object_get(file, "results")) {
        const char *command = json_get_text_or(result, "name", json_get_text(result, "command"));
        if (!command)
            return reading_refuse(reading, result, "a result has no command");
        LOCAL_TEXT(name);
        add_name(&name, command, json_object_get(result, "parameters"));
        struct draft *draft = reading_add_run(reading, text_get(&name));
        bool second = json_object_get(result, "measurements");
        if (!draft || (second ? read_second_layout : read_first_layout)(reading, result, draft))
            return -1;
        draft->run.work = "commands";
    }
    return 0;
}

const struct tool hyperfine_tool = {
    .name = "hyperfine",
    .member = "metadata>hyperfine_version|results>*>command|results>*>times|results>*>measurements",
    .read_json = read_file};
