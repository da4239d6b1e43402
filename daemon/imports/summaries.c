/* Tools whose JSON has a summary of the time for each benchmark. They differ mostly in where the
 * members lie, which a `struct shape` says. Its paths are those of reading_find(). */
#include "base/clock.h"
#include "imports/figure.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LEVELS = 4 };

/* An item of one of the shape's lists, and the items that it lies within. */
struct entry {
    struct reading *reading;
    const json_t *levels[MAX_LEVELS];
    const json_t *item;
};

struct shape {
    const char *lists[MAX_LEVELS]; /* each lies in the items of the one before; "" is the file */
    /* Optional: sees each item of the lists before the last. */
    int (*check_level)(const struct entry *entry, size_t level);
    const char *title;
    const char *name; /* optional: a whole name. Without it, the group and the title make one */
    /* Optional. Benchmarks of one group are ranked together. It may give NULL. */
    const char *(*group)(const struct entry *entry);
    const char *statistics;
    double nanoseconds;    /* in its unit */
    const char *error;     /* optional: why there are no statistics */
    const char *no_result; /* what that means when the file does not say */
    /* Optional: what else the tool says about a benchmark. */
    int (*add_more)(const struct entry *entry, struct draft *draft);
    /* Optional, from the top of the file. */
    const char *date, *version, *host, *cpu, *cores, *architecture;
};

static const char *text_at(const json_t *value, const char *paths)
{
    return json_string_value(reading_find(value, paths));
}

static double number_at(const json_t *value, const char *paths)
{
    return reading_number(reading_find(value, paths));
}

static int read_statistics(const struct shape *shape, const struct entry *entry,
                           const json_t *statistics, struct draft *draft)
{
    static const char *const names[] = {"median|p50|Median",
                                        "mean|avg|Mean",
                                        "sd|stddev|StandardDeviation",
                                        "min|Min",
                                        "max|Max",
                                        "p75",
                                        "p99",
                                        "p995",
                                        "p999"};
    struct summary *time = &draft->run.time_ns;
    double *figures[] = {&time->median, &time->mean, &time->stddev, &time->min, &time->max,
                         &time->p75,    &time->p99,  &time->p995,   &time->p999};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *figures[i] = number_at(statistics, names[i]) * shape->nanoseconds;
    double count = number_at(statistics, "sampleCount|samplesCount|rounds|n|N");
    draft->run.source_sample_count = count;

    const json_t *samples = reading_find(statistics, "samples|data|OriginalValues");
    if (json_array_size(samples) && (double)json_array_size(samples) < count) {
        draft_warn(draft, "the file has only some of the samples, so the tool's summary is used");
        samples = NULL;
    }
    FOR_EACH_ITEM (sample, i, samples) {
        double value = reading_number(sample) * shape->nanoseconds;
        if (reading_check_time(entry->reading, entry->item, "one of samples", value))
            return -1;
        draft_add_sample(draft, value);
    }
    return reading_check_time(entry->reading, entry->item, "mean", time->mean);
}

static int read_benchmark(const struct shape *shape, const struct entry *entry)
{
    struct arena *arena = entry->reading->arena;
    const char *title = text_at(entry->item, shape->title);
    if (!title)
        return reading_refuse(entry->reading, entry->item, "a benchmark has no name");
    const char *group = shape->group ? shape->group(entry) : NULL;
    const char *name = text_at(entry->item, shape->name);
    if (!name)
        name = group ? arena_printf(arena, "%.1000s > %s", group, title) : title;
    struct draft *draft = reading_add_run(entry->reading, name);
    if (!draft)
        return -1;
    if (group) {
        draft->run.work = arena_printable(arena, arena_printf(arena, "%.1000s", group));
        draft->run.title = arena_printable(arena, title);
    }
    const json_t *statistics = reading_find(entry->item, shape->statistics);
    const char *error = text_at(entry->item, shape->error);
    if (!reading_find(statistics, "mean|avg|Mean"))
        draft_fail(draft, error ? error : shape->no_result);
    else if (read_statistics(shape, entry, statistics, draft))
        return -1;
    return shape->add_more ? shape->add_more(entry, draft) : 0;
}

static int read_level(const struct shape *shape, struct entry entry, size_t level)
{
    bool is_last = level + 1 == MAX_LEVELS || !shape->lists[level + 1];
    const json_t *list = reading_find(entry.item, shape->lists[level]);
    FOR_EACH_ITEM (item, i, list) {
        entry.item = entry.levels[level] = item;
        if (is_last ? read_benchmark(shape, &entry)
                    : read_level(shape, entry, level + 1) ||
                          (shape->check_level && shape->check_level(&entry, level)))
            return -1;
    }
    return 0;
}

static int read_file(struct reading *reading, const json_t *file)
{
    const struct shape *shape = reading->tool->shape;
    struct arena *arena = reading->arena;
    double unix_ms = json_number_value(reading_find(file, shape->date));
    bool is_moment = unix_ms > 0 && unix_ms <= (double)TIMESTAMP_LAST_MS;
    reading_set_time(reading,
                     is_moment ? units_time((int64_t)unix_ms).text : text_at(file, shape->date));
    reading_set_version(reading, text_at(file, shape->version));
    reading->host = arena_strdup(arena, text_at(file, shape->host));
    const struct map_entry conditions[] = {
        {"cpu", value_of_text(arena_printable(arena, text_at(file, shape->cpu)))},
        {"cores", value_of_number(number_at(file, shape->cores))},
        {"architecture", value_of_text(arena_printable(arena, text_at(file, shape->architecture)))},
    };
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (conditions[i].value.kind)
            map_set(arena, &reading->conditions, conditions[i].name, conditions[i].value);
    return read_level(shape, (struct entry){reading, .item = file}, 0);
}

static const char *last_part_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int add_stated(const struct entry *entry, struct draft *draft, struct given_figure figure)
{
    return draft_add_given(entry->reading, draft, figure, entry->item);
}

static const char *vitest_group(const struct entry *entry)
{
    return json_get_text_or(entry->levels[1], "fullName", "vitest");
}

const struct tool vitest_tool = {
    .name = "vitest",
    .member = "files>*>groups",
    .read_json = read_file,
    .sorts_samples = true,
    .shape = &(const struct shape){
        .lists = {"files", "groups", "benchmarks"},
        .title = "name",
        .group = vitest_group,
        .statistics = "",
        .nanoseconds = MILLISECOND,
        .no_result = "vitest has no result for it: it threw, or was skipped",
    }};

static const char *vitest_5_group(const struct entry *entry)
{
    return json_get_text_or(entry->levels[2], "name", "vitest");
}

/* A test that throws leaves no benchmark, and a file that does not load leaves no test. */
static int vitest_5_check(const struct entry *entry, size_t level)
{
    const char *status = json_get_text_or(entry->item, "status", "passed");
    const char *reason = text_at(entry->item, "failureMessages>*|message");
    if (string_is(status, "passed") || level > 1 || (level == 0 && !(reason && *reason)))
        return 0;
    LOCAL_TEXT(name);
    FOR_EACH_ITEM (suite, i, json_object_get(entry->item, "ancestorTitles"))
        text_addf(&name, "%s > ", json_is_string(suite) ? json_string_value(suite) : "");
    text_add(&name, level ? json_get_text(entry->item, "title")
                          : last_part_of(json_get_text_or(entry->item, "name", "")));
    struct draft *draft = reading_add_run(entry->reading, text_get(&name));
    if (!draft)
        return -1;
    reason = reason ? reason : arena_printf(draft->arena, "vitest reports it as %.20s", status);
    draft_fail(draft, arena_printf(draft->arena, "%.*s", (int)strcspn(reason, "\n"), reason));
    draft->run.state = string_is(status, "failed") ? RUN_FAILED : RUN_UNSUPPORTED;
    return 0;
}

static int vitest_5_add(const struct entry *entry, struct draft *draft)
{
    if (json_is_true(json_object_get(entry->item, "fromStore"))) {
        draft_fail(draft, "bench.from() read it from an earlier result, so it was not measured");
        draft->run.state = RUN_UNSUPPORTED;
    }
    return 0;
}

const struct tool vitest_5_tool = {
    .name = "vitest",
    .member = "testResults>*>assertionResults>*>benchmarks",
    .read_json = read_file,
    .sorts_samples = true,
    .shape = &(const struct shape){
        .lists = {"testResults", "assertionResults", "benchmarks", "tasks"},
        .check_level = vitest_5_check,
        .title = "name",
        .group = vitest_5_group,
        .statistics = "latency",
        .nanoseconds = MILLISECOND,
        .no_result = "vitest has no result for it",
        .add_more = vitest_5_add,
        .date = "startTime",
    }};

static int tinybench_add(const struct entry *entry, struct draft *draft)
{
    const json_t *result = reading_find(entry->item, "result|");
    const char *state = json_get_text_or(result, "state", "");
    bool aborted =
        string_starts_with(state, "aborted") || json_is_true(json_object_get(result, "aborted"));
    if (draft->run.state == RUN_DONE) {
        draft->run.interrupted = aborted;
    } else if (aborted || string_is(state, "not-started")) {
        draft_fail(draft, aborted ? "it was aborted" : "it was not started");
        draft->run.state = aborted ? RUN_CANCELLED : RUN_UNSUPPORTED;
    }
    return 0;
}

/* It writes no file itself. This is a list of its tasks' results, each with the task's name. */
const struct tool tinybench_tool = {
    .name = "tinybench",
    .member = "*>latency>rme|*>hz|*>timestampProviderName|*>result>latency>rme|*>result>hz",
    .read_json = read_file,
    .sorts_samples = true,
    .shape = &(const struct shape){
        .lists = {""},
        .title = "name",
        .statistics = "latency|result>latency|result|",
        .nanoseconds = MILLISECOND,
        .error = "error>message|result>error>message",
        .no_result = "it threw, or was not run",
        .add_more = tinybench_add,
    }};

static const char *own_group(const struct entry *entry)
{
    return json_get_text(entry->item, "group");
}

static int pytest_add(const struct entry *entry, struct draft *draft)
{
    draft_set_counter(draft, "iterations", number_at(entry->item, "stats>iterations"));
    FOR_EACH_MEMBER (value, name, json_object_get(entry->item, "extra_info"))
        if (json_is_number(value) &&
            add_stated(entry, draft,
                       (struct given_figure){.name = name, .value = json_number_value(value)}))
            return -1;
    return 0;
}

const struct tool pytest_tool = {.name = "pytest-benchmark",
                                 .member = "benchmarks>*>stats>rounds|machine_info>python_version",
                                 .read_json = read_file,
                                 .shape = &(const struct shape){
                                     .lists = {"benchmarks"},
                                     .title = "name",
                                     .name = "fullname",
                                     .group = own_group,
                                     .statistics = "stats",
                                     .nanoseconds = SECOND,
                                     .no_result = "pytest-benchmark has no result for it",
                                     .add_more = pytest_add,
                                     .date = "datetime",
                                     .version = "version",
                                     .host = "machine_info>node",
                                     .cpu = "machine_info>cpu>brand_raw|machine_info>cpu>brand",
                                     .cores = "machine_info>cpu>count",
                                     .architecture = "machine_info>machine",
                                 }};

static const char *mitata_group(const struct entry *entry)
{
    const json_t *layout = json_object_get(entry->reading->json, "layout");
    double index = reading_member(entry->levels[0], "group");
    bool known = index >= 0 && index < (double)json_array_size(layout);
    return known ? json_get_text(json_array_get(layout, (size_t)index), "name") : NULL;
}

static int mitata_add(const struct entry *entry, struct draft *draft)
{
    /* A name shows only the arguments that it asks for, as in "sum $n". */
    const char *alias = json_get_text_or(entry->levels[0], "alias", "");
    LOCAL_TEXT(unseen);
    FOR_EACH_MEMBER (value, key, json_object_get(entry->item, "args"))
        if (!strstr(alias, short_printf("$%s", key).text))
            reading_add_parameter(&unseen, key, value);
    draft_extend_name(draft, text_get(&unseen));

    static const char *const more[][3] = {{"stats>heap>avg", "allocated_bytes", "B"},
                                          {"stats>gc>avg", "gc_ns", "ns"}};
    for (size_t i = 0; i < COUNT_OF(more); i++) {
        double value = number_at(entry->item, more[i][0]);
        if (!isnan(value) &&
            add_stated(entry, draft, (struct given_figure){more[i][2], more[i][1], .value = value}))
            return -1;
    }
    FOR_EACH_MEMBER (counter, name, reading_find(entry->item, "stats>counters")) {
        double value = reading_member(counter, "avg");
        if (!isnan(value) &&
            add_stated(entry, draft, (struct given_figure){.name = name, .value = value}))
            return -1;
    }
    return 0;
}

const struct tool mitata_tool = {.name = "mitata",
                                 .member = "benchmarks>*>alias|context>noop",
                                 .read_json = read_file,
                                 .sorts_samples = true,
                                 .shape = &(const struct shape){
                                     .lists = {"benchmarks", "runs"},
                                     .title = "name",
                                     .group = mitata_group,
                                     .statistics = "stats",
                                     .nanoseconds = 1,
                                     .error = "error>message|error",
                                     .no_result = "it threw",
                                     .add_more = mitata_add,
                                     .date = "context>now",
                                     .cpu = "context>cpu>name",
                                     .architecture = "context>arch",
                                 }};

const struct tool mitata_0_tool = {.name = "mitata",
                                   .member = "benchmarks>*>stats>avg",
                                   .read_json = read_file,
                                   .sorts_samples = true,
                                   .shape = &(const struct shape){
                                       .lists = {"benchmarks"},
                                       .title = "name",
                                       .group = own_group,
                                       .statistics = "stats",
                                       .nanoseconds = 1,
                                       .error = "error>message",
                                       .no_result = "it threw",
                                       .cpu = "cpu",
                                   }};

/* Files may use the same names. Their folder is left out, since it differs between checkouts. */
static int deno_add(const struct entry *entry, struct draft *draft)
{
    LOCAL_TEXT(file);
    for (const char *at = last_part_of(json_get_text_or(entry->item, "origin", "")); *at; at++) {
        bool escaped =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        char byte = (char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        text_append(&file, &byte, 1);
        at += escaped ? 2 : 0;
    }
    if (file.length)
        draft_extend_name(draft, arena_printf(draft->arena, " (%s)", file.data));
    return 0;
}

const struct tool deno_tool = {.name = "deno",
                               .member = "benches>*>results",
                               .read_json = read_file,
                               .shape = &(const struct shape){
                                   .lists = {"benches"},
                                   .title = "name",
                                   .group = own_group,
                                   .statistics = "results>*>ok",
                                   .nanoseconds = 1,
                                   .error = "results>*>failed>message",
                                   .no_result = "it threw",
                                   .add_more = deno_add,
                                   .version = "runtime",
                                   .cpu = "cpu",
                               }};

/* DisplayInfo is "TYPE.METHOD: JOB [PARAMETERS]". A job without a name has an id, such as
 * Job-KXQPZA, that may be new each time, so only its settings go into the name. */
static void add_dotnet_job(const struct entry *entry, struct draft *draft)
{
    const char *info = json_get_text_or(entry->item, "DisplayInfo", "");
    const char *title = strstr(info, json_get_text_or(entry->item, "MethodTitle", ""));
    const char *job =
        title ? strstr(title + strlen(json_get_text_or(entry->item, "MethodTitle", "")), ": ")
              : NULL;
    if (!job || !json_get_text(entry->item, "FullName"))
        return;
    job += strlen(": ");
    if (string_starts_with(job, "Job-"))
        job += strcspn(job, "( ");
    const char *parameters = strstr(job, " [");
    size_t length = parameters ? (size_t)(parameters - job) : strlen(job);
    if (length && !string_starts_with(job, "DefaultJob"))
        draft_extend_name(draft, arena_printf(draft->arena, " %.*s", (int)length, job));
}

static int dotnet_add(const struct entry *entry, struct draft *draft)
{
    add_dotnet_job(entry, draft);
    if (draft->run.state != RUN_DONE)
        return 0;
    double bytes = number_at(entry->item, "Memory>BytesAllocatedPerOperation");
    if (!isnan(bytes) &&
        add_stated(entry, draft, (struct given_figure){"B", "allocated_bytes", .value = bytes}))
        return -1;
    FOR_EACH_ITEM (metric, i, json_object_get(entry->item, "Metrics")) {
        const char *id = text_at(metric, "Descriptor>Id");
        const char *unit = text_at(metric, "Descriptor>Unit");
        bool higher = json_is_true(reading_find(metric, "Descriptor>TheGreaterTheBetter"));
        struct given_figure figure = {string_is(unit, "Count") ? "" : unit, id,
                                      higher ? BETTER_HIGHER : BETTER_LOWER,
                                      .value = reading_member(metric, "Value")};
        if (id && !string_is(id, "Allocated Memory") && add_stated(entry, draft, figure))
            return -1;
    }
    return 0;
}

const struct tool benchmarkdotnet_tool = {
    .name = "benchmarkdotnet",
    .member = "HostEnvironmentInfo|Benchmarks>*>Statistics",
    .read_json = read_file,
    .shape = &(const struct shape){
        .lists = {"Benchmarks"},
        .title = "FullName|DisplayInfo",
        .statistics = "Statistics",
        .nanoseconds = 1,
        .no_result = "BenchmarkDotNet has no result for it: it threw, or did not build",
        .add_more = dotnet_add,
        .version = "HostEnvironmentInfo>BenchmarkDotNetVersion",
        .cpu = "HostEnvironmentInfo>ProcessorName",
        .cores = "HostEnvironmentInfo>LogicalCoreCount",
        .architecture = "HostEnvironmentInfo>Architecture",
    }};
