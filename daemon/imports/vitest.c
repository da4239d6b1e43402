/* vitest bench --outputJson. Its times are milliseconds. */
#include "imports/reading.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

static json_t *summary_of(const json_t *benchmark)
{
    static const char *const names[][2] = {
        {"median", "median"}, {"mean", "mean"}, {"stddev", "sd"}, {"min", "min"},  {"max", "max"},
        {"p75", "p75"},       {"p99", "p99"},   {"p995", "p995"}, {"p999", "p999"}};
    json_t *time = json_object();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_set_figure(time, names[i][0], reading_member(benchmark, names[i][1]) * MILLISECOND);
    return time;
}

static int read_benchmark(struct reading *reading, const char *group, const json_t *benchmark)
{
    const char *title = json_get_text(benchmark, "name");
    if (!title)
        return reading_refuse(reading, benchmark, "a benchmark has no name");
    char *name = xasprintf("%s > %s", group, title);
    json_t *run = reading_add_run(reading, name);
    free(name);
    if (!run)
        return -1;
    json_set_text(run, "work", group);
    json_set_text(run, "title", title);
    if (!json_object_get(benchmark, "mean")) {
        reading_fail_run(run, "vitest has no result for it: it threw, or was skipped");
        return 0;
    }
    FOR_EACH_ITEM (sample, i, json_object_get(benchmark, "samples")) {
        double time = reading_number(sample) * MILLISECOND;
        if (reading_check_time(reading, benchmark, "one of samples", time))
            return -1;
        reading_add_sample(run, time);
    }
    json_object_set_new(run, "time_ns", summary_of(benchmark));
    json_set_figure(run, "source_sample_count", reading_member(benchmark, "sampleCount"));
    return reading_check_time(reading, benchmark, "mean",
                              reading_member(benchmark, "mean") * MILLISECOND);
}

int vitest_read(struct reading *reading, const json_t *file)
{
    FOR_EACH_ITEM (source, i, json_object_get(file, "files"))
        FOR_EACH_ITEM (group, j, json_object_get(source, "groups"))
            FOR_EACH_ITEM (benchmark, k, json_object_get(group, "benchmarks"))
                if (read_benchmark(reading, json_get_text_or(group, "fullName", "vitest"),
                                   benchmark))
                    return -1;
    return 0;
}
