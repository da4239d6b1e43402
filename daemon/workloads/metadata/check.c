#include "workloads/metadata/workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* One directory while it is checked. */
struct check {
    const struct output *output;
    struct metadata_settings settings;
    int64_t file_count; /* that must be left, in all directories together */
    int64_t directory;
    int64_t found;
    struct error *error;
};

/* Returns what is wrong with a directory's entry, or NULL. */
static const char *find_fault(const struct check *check, int directory_fd, const char *name)
{
    const struct sample_request *request = check->output->request;
    int64_t file = strtoll(name, NULL, 10);
    char expected[48];
    snprintf(expected, sizeof expected, "%" PRId64 "%s", file,
             check->settings.operation == METADATA_RENAME ? METADATA_RENAMED : "");
    if (!string_is(name, expected) || file < 0 || file >= check->file_count ||
        file % check->settings.directories != check->directory)
        return "should not be there";
    return workload_check_file(check->output, directory_fd, name,
                               metadata_file_size(&request->bench, file), file);
}

static int check_entry(int directory_fd, const char *name, void *context)
{
    struct check *check = context;
    const char *fault = cancel_due(check->output->cancel) ? "was not checked"
                                                          : find_fault(check, directory_fd, name);
    check->found++;
    return fault ? error_set(check->error, ERROR_SYSTEM, "verification failed: %" PRId64 "/%s %s",
                             check->directory, name, fault)
                 : 0;
}

int64_t metadata_check_output(const struct output *output, struct error *error)
{
    const struct bench_case *bench = &output->request->bench;
    struct check check = {
        .output = output, .settings = metadata_settings_of(bench), .error = error};
    if (check.settings.operation != METADATA_DELETE)
        check.file_count = metadata_file_count(bench);
    error->kind = ERROR_NONE;
    for (; check.directory < check.settings.directories; check.directory++) {
        char name[32];
        snprintf(name, sizeof name, "%" PRId64, check.directory);
        check.found = 0;
        if (files_each_entry(output->output_fd, name, check_entry, &check))
            return error->kind ? -1
                               : error_from_errno(
                                     error, "verification failed: cannot list folder %s", name);
        int64_t expected =
            metadata_files_in(check.directory, check.settings.directories, check.file_count);
        if (check.found != expected)
            return error_set(error, ERROR_SYSTEM,
                             "verification failed: expected %" PRId64
                             " files in folder %s, but found %" PRId64,
                             expected, name, check.found);
    }
    return check.settings.operation == METADATA_CREATE
               ? case_file_totals(bench).bytes * bench->passes
               : 0;
}
