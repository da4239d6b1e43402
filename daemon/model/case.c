#include "model/case.h"

#include "base/numbers.h"

#define NAMES(...) ((const char *const[]){"", __VA_ARGS__, NULL})

const char *const cache_mode_names[] = {"", "warm", "cold", "direct", NULL};

/* spec/settings.c has the meaning, the bounds and the default of each. */
#define RECORD struct bench_case
static const struct field case_fields[] = {
    FIELD(workload, 0),
    FIELD(runtime, 0),
    FIELD(strategy, 0),
    FIELD(target, 0),
    FIELD(corpus, 0),
    FIELD(file_sizes, 0),
    FIELD(copies, 0),
    FIELD(passes, 0),
    FIELD(concurrency, 0),
    CHOICE_NAMED("concurrency", concurrency_word, NAMES("unbounded"), 0),
    FIELD(pool_size, 0),
    CHOICE_NAMED("pool_size", pool_word, NAMES("match"), 0),
    FIELD(chunk_size, 0),
    CHOICE_NAMED("chunk_size", chunk_word, NAMES("whole", "auto"), 0),
    FIELD(buffer_offset, 0),
    FIELD_NAMED("warmup", warmup_iterations, 0),
    FIELD_NAMED("warmup", warmup_ns, AS_DURATION),
    CHOICE(access, NAMES("sequential", "random"), 0),
    CHOICE(fsync, NAMES("none", "file", "chunk"), 0),
    CHOICE(buffer, NAMES("keep", "free", "concat", "concat_free", "reuse"), 0),
    CHOICE(encoding, NAMES("none", "utf8"), 0),
    CHOICE(cache, cache_mode_names, 0),
    FIELD(huge_pages, 0),
    FIELD(latency, 0),
    {0},
};

const struct record_type bench_case_type = {
    .name = "Case",
    .help = "Every setting that applies to a case, with sizes in bytes.",
    .size = sizeof(RECORD),
    .fields = case_fields,
    .keeps_map = true,
};
#undef RECORD

#define RECORD struct planned_case
RECORD_TYPE(planned_case_type, NULL, "A case of a job, with its names.") = {
    NESTED_NAMED("case", bench, FIELD_RECORD, bench_case_type, REQUIRED),
    FIELD(label, NULLABLE, "The label of its entry of `cases`."),
    FIELD(unsupported, OPTIONAL, "Why no machine could run it."),
    FIELD(series_key, 0, "The settings that are not at their default, in a fixed form."),
    FIELD(name, 0, "The same for people. It has a meaning without the job."),
    FIELD(work, 0, "What is done. Cases with the same work are ranked together."),
    FIELD(title, 0, "How it is done, by the settings that set it apart within the job."),
    {0},
};
#undef RECORD

struct file_totals case_file_totals(const struct bench_case *bench)
{
    struct file_totals totals = {0};
    FOR_EACH (size, bench->file_sizes) {
        totals.count = saturating_sum(totals.count, bench->copies);
        totals.bytes = saturating_sum(totals.bytes, saturating_product(*size, bench->copies));
        totals.largest = larger(totals.largest, *size);
    }
    return totals;
}
