#include "model/sample.h"

#include <string.h>

static const char *const mode_names[] = {"sample", "check", "describe", NULL};

#define RECORD struct file_group
PRIVATE_RECORD_TYPE(file_group_type, NULL, NULL) = {
    FIELD(directory, 0), FIELD(size, 0), FIELD(first, 0), FIELD(count, 0), {0},
};
#undef RECORD

#define RECORD struct listed_file
PRIVATE_RECORD_TYPE(listed_file_type, NULL, NULL) = {
    FIELD(path, VERBATIM),
    FIELD(size, 0),
    {0},
};
#undef RECORD

#define RECORD struct command_request
PRIVATE_RECORD_TYPE(command_request_type, NULL, NULL) = {
    NESTED(benchmark, FIELD_RECORD, benchmark_type, 0),
    FIELD(directory, VERBATIM),
    FIELD(variables, VERBATIM),
    FIELD(folders, VERBATIM),
    FIELD(printed, OPTIONAL | VERBATIM),
    FIELD(in_sandbox, 0),
    FIELD(is_build, 0),
    FIELD(timeout_ns, 0),
    FIELD(memory_limit, 0),
    FIELD(disk_limit, 0),
    FIELD(disk_used, 0),
    {0},
};
#undef RECORD

void command_request_set(struct arena *arena, struct command_request *request, const char *variable)
{
    FOR_EACH (earlier, request->variables) {
        if (strncmp(*earlier, variable, strcspn(variable, "=") + 1) == 0) {
            *earlier = variable;
            return;
        }
    }
    LIST_ADD(arena, &request->variables, variable);
}

#define RECORD struct sample_request
RECORD_TYPE(sample_request_type, NULL, NULL) = {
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
    FIELD(load, OPTIONAL),
    FIELD(writes, OPTIONAL),
    FIELD(in_place, OPTIONAL),
    FIELD(any_content, OPTIONAL),
    FIELD(timeline_points, OPTIONAL),
    FIELD(in_background, OPTIONAL),
    FIELD(drives, OPTIONAL),
    NESTED(command, FIELD_POINTER, command_request_type, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct sample
RECORD_TYPE(sample_type, NULL, NULL) = {
    FIELD(kind, OPTIONAL),
    FIELD(version, NULLABLE),
    FIELD(versions, NULLABLE),
    NESTED(unavailable, FIELD_RECORDS, unavailable_strategy_type, OPTIONAL),
    FIELD(verified, 0),
    FIELD(iterations, OPTIONAL),
    FIELD(elapsed_ns, OPTIONAL),
    FIELD(bytes, OPTIONAL),
    FIELD(operations, OPTIONAL),
    FIELD(checksum, OPTIONAL),
    FIELD(counters, OPTIONAL),
    FIELD(peak_rss_bytes, OPTIONAL),
    FIELD(rss_growth_bytes, OPTIONAL),
    FIELD(concurrency_reached, OPTIONAL),
    FIELD(written_resident_fraction, OPTIONAL),
    FIELD(warmup_bytes, OPTIONAL),
    FIELD(device_queue_ns, OPTIONAL),
    NESTED(latencies, FIELD_EMBEDDED, histograms_type, 0),
    NESTED(timeline, FIELD_POINTER, timeline_type, OPTIONAL),
    FIELD(chosen, NULLABLE),
    FIELD(warnings, 0),
    {0},
};
#undef RECORD

#define RECORD struct worker_event
RECORD_TYPE(worker_event_type, NULL, NULL) = {
    CHOICE_NAMED("event", kind, NAMES("ready", "result", "error"), 0),
    CHOICE(state, run_state_names, OPTIONAL),
    FIELD(message, OPTIONAL),
    FIELD(output, OPTIONAL),
    NESTED(sample, FIELD_EMBEDDED, sample_type, 0),
    {0},
};
