/* JMH's -rf json. An iteration is a sample. A throughput stays one: with several threads, its
 * inverse is not the time of an operation. */
#include "imports/figure.h"

#include <math.h>
#include <string.h>

#define MIDDLE_DOT "\xC2\xB7"

static struct numbers iterations_of(struct arena *arena, const json_t *metric)
{
    struct numbers values = {0};
    FOR_EACH_ITEM (fork, i, json_object_get(metric, "rawData"))
        FOR_EACH_ITEM (value, j, fork)
            LIST_ADD(arena, &values, reading_number(value));
    return values;
}

/* Some secondary scores are the sum or the largest of their iterations. */
static bool is_mean_of(double score, struct numbers values)
{
    double sum = 0;
    FOR_EACH (value, values)
        sum += *value;
    return fabs(sum / (double)values.count - score) <= fabs(score) * 1e-3;
}

static int add_metric(struct reading *reading, struct draft *draft, const json_t *metric,
                      struct given_figure figure)
{
    LOCAL_ARENA(scratch);
    struct numbers values = iterations_of(&scratch, metric);
    figure.unit = json_get_text(metric, "scoreUnit");
    figure.value = reading_member(metric, "score");
    /* The profiler of garbage collection divides by 1024 twice. */
    if (string_is(figure.unit, "MB/sec")) {
        figure.unit = "MiB/s";
        figure.better = BETTER_LOWER;
    }
    if (!values.count || (figure.name && !is_mean_of(figure.value, values)))
        return draft_add_given(reading, draft, figure, metric);
    figure.is_sample = true;
    FOR_EACH (value, values) {
        figure.value = *value;
        if (draft_add_given(reading, draft, figure, metric))
            return -1;
    }
    return 0;
}

/* The mode "sample" has histograms in place of values, and so has a file without its raw data. */
static int read_percentiles(struct reading *reading, struct draft *draft, const json_t *metric,
                            double unit)
{
    static const char *const names[] = {"50.0", "0.0", "100.0", "99.0", "99.9"};
    struct summary *time = &draft->run.time_ns;
    double *figures[] = {&time->median, &time->min, &time->max, &time->p99, &time->p999};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *figures[i] = reading_member(json_object_get(metric, "scorePercentiles"), names[i]) * unit;
    time->mean = reading_member(metric, "score") * unit;
    double count = 0;
    FOR_EACH_ITEM (fork, i, json_object_get(metric, "rawDataHistogram"))
        FOR_EACH_ITEM (iteration, j, fork)
            FOR_EACH_ITEM (bucket, k, iteration)
                count += json_number_value(json_array_get(bucket, 1));
    draft->run.source_sample_count = count > 0 && isfinite(count) ? count : NAN;
    return reading_check_time(reading, metric, "score", time->mean);
}

static struct draft *add_run(struct reading *reading, const json_t *result)
{
    LOCAL_TEXT(name);
    text_add(&name, json_get_text(result, "benchmark"));
    FOR_EACH_MEMBER (value, key, json_object_get(result, "params"))
        reading_add_parameter(&name, key, value);
    if (json_get_text(result, "mode"))
        text_addf(&name, " mode=%s", json_get_text(result, "mode"));
    if (reading_member(result, "threads") > 1)
        text_addf(&name, " threads=%g", reading_member(result, "threads"));
    /* A score is for a whole batch. */
    if (reading_member(result, "measurementBatchSize") > 1)
        text_addf(&name, " batch=%.15g", reading_member(result, "measurementBatchSize"));
    return reading_add_run(reading, text_get(&name));
}

static int read_result(struct reading *reading, const json_t *result)
{
    const json_t *primary = json_object_get(result, "primaryMetric");
    if (!json_get_text(result, "benchmark") || !json_get_text(primary, "scoreUnit"))
        return reading_refuse(reading, result, "a result lacks benchmark or scoreUnit");
    struct draft *draft = add_run(reading, result);
    if (!draft)
        return -1;
    double unit = unit_in_nanoseconds(json_get_text(primary, "scoreUnit"));
    if (isnan(reading_member(primary, "score"))) {
        draft_fail(draft, "JMH has no score for it");
        return 0;
    }
    if (!isnan(unit) && !reading_find(primary, "rawData>*>*")
            ? read_percentiles(reading, draft, primary, unit)
            : add_metric(reading, draft, primary, (struct given_figure){0}))
        return -1;
    /* Before 1.37, these names had a dot before them, and percentiles the method's name too. */
    FOR_EACH_MEMBER (metric, name, json_object_get(result, "secondaryMetrics")) {
        const char *dot = strstr(name, MIDDLE_DOT);
        struct given_figure figure = {.name = dot ? dot + strlen(MIDDLE_DOT) : name};
        if (add_metric(reading, draft, metric, figure))
            return -1;
    }
    return 0;
}

static int read_file(struct reading *reading, const json_t *file)
{
    reading_set_version(reading, json_string_value(reading_find(file, "*>jmhVersion")));
    FOR_EACH_ITEM (result, i, file)
        if (read_result(reading, result))
            return -1;
    return 0;
}

const struct tool jmh_tool = {.name = "jmh", .member = "*>primaryMetric", .read_json = read_file};
