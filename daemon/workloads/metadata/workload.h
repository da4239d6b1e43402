/* `metadata`: one operation on each of many files, which shows what a file system charges for names
 * rather than for data.
 *
 * The worker makes the files in its output directory. File N is DIRECTORY/N, where DIRECTORY is N
 * modulo `directories`, and its new name after a rename is DIRECTORY/N.renamed. */
#pragma once

#include "base/numbers.h"
#include "workloads/workload.h"

#define METADATA_RENAMED ".renamed"
#define METADATA_WRITE_SIZE (256 * KIB)

enum metadata_operation {
    METADATA_CREATE,
    METADATA_STAT,
    METADATA_LIST,
    METADATA_RENAME,
    METADATA_DELETE,
};

struct metadata_settings {
    enum metadata_operation operation;
    int64_t directories;
};

struct metadata_settings metadata_settings_of(const struct bench_case *bench);

/* Passes that only look share their files. Otherwise each pass has files of its own. */
int64_t metadata_file_count(const struct bench_case *bench);
int64_t metadata_file_size(const struct bench_case *bench, int64_t file);
/* How many of `file_count` files are in that directory. */
int64_t metadata_files_in(int64_t directory, int64_t directories, int64_t file_count);

/* Checks that the directories hold exactly the files that the operation must leave. After the
 * checked iteration it also compares their content. The daemon does this itself, so that the proof
 * is the same for every runtime. */
int64_t metadata_check_output(const struct output *output, struct error *error);
