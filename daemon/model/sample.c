#include "model/sample.h"

static const char *const mode_names[] = {"sample", "check", "describe", NULL};
static const char *const event_names[] = {"", "ready", "result", "error", NULL};

#define RECORD struct file_group
static const struct field file_group_fields[] = {
    FIELD(directory, 0), FIELD(size, 0), FIELD(first, 0), FIELD(count, 0), {0},
};
static RECORD_TYPE(file_group_type, file_group_fields, NULL, NULL);
#undef RECORD

#define RECORD struct listed_file
static const struct field listed_file_fields[] = {
    FIELD(path, VERBATIM),
    FIELD(size, 0),
    {0},
};
static RECORD_TYPE(listed_file_type, listed_file_fields, NULL, NULL);
#undef RECORD

#define RECORD struct sample_request
static const struct field sample_request_fields[] = {
    FIELD(protocol, 0),
    CHOICE(mode, mode_names, 0),
    NESTED_NAMED("case", bench, FIELD_RECORD, bench_case_type, OPTIONAL),
    NESTED(file_groups, FIELD_RECORDS, file_group_type, OPTIONAL),
    NESTED(files, FIELD_RECORDS, listed_file_type, OPTIONAL),
    FIELD(output_directory, OPTIONAL),
    FIELD(alignment, OPTIONAL),
    FIELD(pool_size, OPTIONAL),
    FIELD(io_delay_ns, 0),
    FIELD(warmup_iterations, 0),
    FIELD(warmup_ns, 0),
    FIELD(iterations, OPTIONAL),
    FIELD(min_duration_ns, 0),
    FIELD(pause, 0),
    {0},
};
RECORD_TYPE(sample_request_type, sample_request_fields, NULL, NULL);
#undef RECORD

#define RECORD struct sample
static const struct field sample_fields[] = {
    FIELD(version, NULLABLE),
    FIELD(versions, NULLABLE),
    NESTED(unavailable, FIELD_RECORDS, unavailable_strategy_type, OPTIONAL),
    FIELD(verified, 0),
    FIELD(iterations, OPTIONAL),
    FIELD(elapsed_ns, OPTIONAL),
    FIELD(bytes, OPTIONAL),
    FIELD(operations, OPTIONAL),
    FIELD(counters, OPTIONAL),
    FIELD(peak_rss_bytes, OPTIONAL),
    FIELD(rss_growth_bytes, OPTIONAL),
    FIELD(concurrency_reached, OPTIONAL),
    FIELD(latency_histogram, OPTIONAL),
    FIELD(chosen, NULLABLE),
    FIELD(warnings, 0),
    {0},
};
RECORD_TYPE(sample_type, sample_fields, NULL, NULL);
#undef RECORD

#define RECORD struct worker_event
static const struct field worker_event_fields[] = {
    CHOICE_NAMED("event", kind, event_names, 0),
    CHOICE(state, run_state_names, OPTIONAL),
    FIELD(message, OPTIONAL),
    NESTED(sample, FIELD_EMBEDDED, sample_type, 0),
    {0},
};
RECORD_TYPE(worker_event_type, worker_event_fields, NULL, NULL);
#undef RECORD
