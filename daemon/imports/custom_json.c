/* Two formats that people write from their own scripts: Bencher Metric Format, and the list that
 * github-action-benchmark takes as customSmallerIsBetter or customBiggerIsBetter. */
#include "imports/figure.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static int read_list(struct reading *reading, const json_t *file)
{
    FOR_EACH_ITEM (item, i, file) {
        const char *name = json_get_text(item, "name");
        const json_t *value = json_object_get(item, "value");
        if (!name || (isnan(reading_number(value)) && !json_is_null(value)))
            return reading_refuse(reading, item,
                                  name ? "value is missing, or no number such as 1.5"
                                       : "a benchmark has no name");
        struct draft *draft = reading_find_run(reading, name, name);
        struct given_figure figure = {json_get_text(item, "unit"), .is_sample = true,
                                      .value = reading_number(value)};
        if (!draft || draft_add_given(reading, draft, figure, item))
            return -1;
    }
    return 0;
}

const struct tool action_tool = {.name = "github-action-benchmark",
                                 .member = "*>name+value|*>name+unit",
                                 .read_json = read_list,
                                 .takes_better = true};

/* A file names a measure by its name or its slug. Only Bencher's own have a unit that we can know.
 */
static struct given_figure figure_of(struct arena *arena, const char *key, bool has_time)
{
    char *slug = string_lower(arena_strdup(arena, key));
    for (char *blank; (blank = strchr(slug, ' '));)
        *blank = '-';
    if (string_is(slug, "latency"))
        return (struct given_figure){"ns", NULL, .better = BETTER_LOWER};
    if (string_is(slug, "build-time"))
        return (struct given_figure){"s", has_time ? slug : NULL, .better = BETTER_LOWER};
    if (string_is(slug, "throughput"))
        return (struct given_figure){"ops/s", slug, .better = BETTER_HIGHER};
    if (string_is(slug, "file-size"))
        return (struct given_figure){"B", slug, .better = BETTER_LOWER};
    return strchr(key, '/') ? (struct given_figure){.unit = key}
                            : (struct given_figure){.name = key};
}

static bool is_in_unit_of_measure(const char *name)
{
    static const char *const names[] = {"value", "typical", "median", "mean", "min", "max", NULL};
    return choice_find(names, name) >= 0 || (*name == 'p' && isdigit((unsigned char)name[1]));
}

/* In version 1, a measure may have any number of figures, with any names. */
static int read_measure(struct reading *reading, struct draft *draft, const char *key,
                        const json_t *measure, bool has_time)
{
    LOCAL_ARENA(scratch);
    const struct given_figure whole = figure_of(&scratch, key, has_time);
    const json_t *middle = reading_find(measure, "value|median|p50|typical|mean");
    if (!json_is_object(measure) ||
        (middle && !json_is_null(middle) && isnan(reading_number(middle))))
        return reading_refuse(reading, measure,
                              arena_printf(&scratch, "%.100s has no value such as 1.5", key));
    struct given_figure figure = whole;
    figure.value = reading_number(middle);
    if (middle && draft_add_given(reading, draft, figure, measure))
        return -1;
    /* What the two bounds mean is up to the script that wrote them. */
    FOR_EACH_MEMBER (value, name, measure) {
        if (value == middle || string_is(name, "lower_value") || string_is(name, "upper_value"))
            continue;
        figure = is_in_unit_of_measure(name) ? whole : (struct given_figure){0};
        figure.name = arena_printf(&scratch, "%.50s.%.50s", key, name);
        figure.value = reading_number(value);
        if (draft_add_given(reading, draft, figure, measure))
            return -1;
    }
    return 0;
}

static int read_measures(struct reading *reading, const char *name, const json_t *parameters,
                         const json_t *measures)
{
    LOCAL_TEXT(whole);
    text_addf(&whole, "%.1000s", name);
    FOR_EACH_MEMBER (value, key, parameters)
        reading_add_parameter(&whole, key, value);
    struct draft *draft = reading_add_run(reading, text_get(&whole));
    if (!draft)
        return -1;
    bool has_time = reading_find(measures, "latency|Latency");
    FOR_EACH_MEMBER (measure, key, measures)
        if (read_measure(reading, draft, key, measure, has_time))
            return -1;
    return 0;
}

static int read_bmf(struct reading *reading, const json_t *file)
{
    FOR_EACH_MEMBER (benchmark, name, file) {
        if (!json_array_size(benchmark) && read_measures(reading, name, NULL, benchmark))
            return -1;
        FOR_EACH_ITEM (entry, i, benchmark)
            if (read_measures(reading, name, json_object_get(entry, "parameters"),
                              json_object_get(entry, "measures")))
                return -1;
    }
    return 0;
}

const struct tool bencher_tool = {.name = "bencher",
                                  .member = "%>%>value|%>*>measures",
                                  .read_json = read_bmf,
                                  .takes_better = true};
