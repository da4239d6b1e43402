/* vitest bench --outputJson. Its times are milliseconds. */
#include "base/clock.h"
#include "imports/reading.h"

static int read_benchmark(struct reading *reading, const char *group, const json_t *benchmark)
{
    const char *title = json_get_text(benchmark, "name");
    if (!title)
        return reading_refuse(reading, benchmark, "a benchmark has no name");
    struct draft *draft =
        reading_add_run(reading, arena_printf(reading->arena, "%s > %s", group, title));
    if (!draft)
        return -1;
    struct run *run = &draft->run;
    run->work = arena_printable(reading->arena, group);
    run->title = arena_printable(reading->arena, title);
    if (!json_object_get(benchmark, "mean")) {
        draft_fail(draft, "vitest has no result for it: it threw, or was skipped");
        return 0;
    }
    FOR_EACH_ITEM (sample, i, json_object_get(benchmark, "samples")) {
        double time = reading_number(sample) * MILLISECOND;
        if (reading_check_time(reading, benchmark, "one of samples", time))
            return -1;
        draft_add_sample(draft, time);
    }
    static const char *const names[] = {"median", "mean", "sd",   "min", "max",
                                        "p75",    "p99",  "p995", "p999"};
    struct summary *time = &run->time_ns;
    double *figures[] = {&time->median, &time->mean, &time->stddev, &time->min, &time->max,
                         &time->p75,    &time->p99,  &time->p995,   &time->p999};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *figures[i] = reading_member(benchmark, names[i]) * MILLISECOND;
    run->source_sample_count = reading_member(benchmark, "sampleCount");
    return reading_check_time(reading, benchmark, "mean", run->time_ns.mean);
}

static int read_file(struct reading *reading, const json_t *file)
{
    FOR_EACH_ITEM (source, i, json_object_get(file, "files"))
        FOR_EACH_ITEM (group, j, json_object_get(source, "groups"))
            FOR_EACH_ITEM (item, k, json_object_get(group, "benchmarks"))
                if (read_benchmark(reading, json_get_text_or(group, "fullName", "vitest"), item))
                    return -1;
    return 0;
}

const struct tool vitest_tool = {
    .name = "vitest", .member = "files>*>groups", .read_json = read_file};
