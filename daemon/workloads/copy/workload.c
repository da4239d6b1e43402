/* `copy`: each test file to a new file. Operation N makes the file N in the output directory. */

#include "workloads/workload.h"

#include "base/numbers.h"
#include "base/units.h"

#include <fcntl.h>
#include <inttypes.h>

enum { NS_PER_BYTE = 1, NS_PER_FILE = 30000, NS_PER_SYNC = 1000000 };

#define SOURCE(functions) "workloads/copy/native.c:" functions
#define IN_KERNEL (TRAIT_CONCURRENT | TRAIT_OWN_CHUNKS)

static const struct strategy_info strategies[] = {
    {"sync", 0, "Reads and writes chunks, one file after another.",
     SOURCE("copy_file,through_buffer")},
    {"threads", TRAIT_CONCURRENT,
     "Like `sync`, but on `concurrency` threads. Files are not split between threads.",
     SOURCE("copy_file,through_buffer")},
    {"async", TRAITS_OF_EVENT_LOOP | TRAIT_OWN_CHUNKS | TRAIT_MAY_CLONE,
     "libuv's `uv_fs_copyfile` on its thread pool.", SOURCE("copy_next,copy_on_pool")},
    {"mmap", IN_KERNEL | TRAIT_MAPS_FILES, "Maps each file, and writes from the mapping.",
     SOURCE("copy_file,from_mapping")},
    {"copy_file_range", IN_KERNEL | TRAIT_MAY_CLONE,
     "The kernel copies each file, or lets the file system share its blocks.",
     SOURCE("copy_file,in_kernel") " os/linux/copying.c:files_copy_part"},
    {"sendfile", IN_KERNEL, "The kernel copies each file from the page cache.",
     SOURCE("copy_file,in_kernel") " os/linux/copying.c:files_copy_part"},
    {"tuned", TRAIT_CHOOSES | TRAIT_OWN_CHUNKS,
     "The fastest way benchd knows to copy without sharing blocks. Reserves the space, and picks "
     "its own threads.",
     SOURCE("plan_tuned,copy_file,into_reserved_space,through_buffer")},
    {0},
};

static int check_limits(const struct bench_case *bench, struct file_totals files,
                        struct error *error)
{
    if (files.count * bench->passes <= SPEC_MAX_FILES)
        return 0;
    return error_at(error, ERROR_INVALID, "passes",
                    "Each pass of a copy makes its files anew, and a case has at most %d.",
                    SPEC_MAX_FILES);
}

static struct conflict find_conflict(const struct bench_case *bench, unsigned traits)
{
    if (bench->fsync == FSYNC_CHUNK)
        return (struct conflict){"fsync", "a copy is synced as a whole; use fsync \"file\""};
    return (struct conflict){0};
}

static struct workload_needs estimate(const struct bench_case *bench, unsigned traits,
                                      struct file_totals files)
{
    int64_t operations = files.count * bench->passes;
    int64_t bytes = files.bytes * bench->passes;
    int64_t lanes = bench->concurrency_word ? operations : clamp(bench->concurrency, 1, operations);
    int64_t chunk = bench->chunk_word ? files.largest : smaller(bench->chunk_size, files.largest);
    int64_t space = 0;
    FOR_EACH (size, bench->file_sizes)
        space += round_up(*size, OUTPUT_BLOCK) * bench->copies * bench->passes;
    double file_ns = bench->fsync == FSYNC_FILE ? NS_PER_SYNC : NS_PER_FILE;
    return (struct workload_needs){saturating_product(lanes, chunk), bytes, space,
                                   (double)bytes * NS_PER_BYTE + (double)operations * file_ns};
}

static void note_sharing(const struct output *output, const char *name)
{
    int fd = openat(output->output_fd, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    int shares = files_shares_blocks(fd);
    files_close(&fd);
    enum block_sharing found = shares < 0 ? BLOCKS_UNKNOWN : shares ? BLOCKS_SHARED : BLOCKS_OWN;
    *output->sharing = found > *output->sharing ? found : *output->sharing;
}

/* The daemon does this itself, so that the proof is the same for every runtime. */
static int64_t check_output(const struct output *output, struct error *error)
{
    const struct sample_request *request = output->request;
    int64_t operation = 0;
    for (int64_t pass = 0; pass < request->bench.passes; pass++) {
        FOR_EACH (group, request->file_groups) {
            for (int64_t index = group->first; index < group->first + group->count; index++) {
                struct short_text name = short_printf("%" PRId64, operation++);
                const char *fault = cancel_due(output->cancel)
                                        ? "was not checked"
                                        : workload_check_file(output, output->output_fd, name.text,
                                                              group->size, index);
                if (fault)
                    return error_set(error, ERROR_SYSTEM,
                                     "verification failed: the copy of %s/%" PRId64 " %s",
                                     group->directory, index, fault);
                /* A file system treats all files of one size alike. */
                if (!pass && index == group->first && group->size)
                    note_sharing(output, name.text);
            }
        }
    }
    return case_file_totals(&request->bench).bytes * request->bench.passes;
}

const struct workload_type copy_workload_type = {
    .name = "copy",
    .traits = TRAIT_READS_FILES | TRAIT_SYNCS_IF_ASKED | TRAIT_CHUNKED,
    .shared_settings = "file_sizes file_size copies total_size passes concurrency pool_size "
                       "chunk_size fsync cache target",
    .native_strategies = strategies,
    .check_limits = check_limits,
    .find_conflict = find_conflict,
    .estimate = estimate,
    .check_sample = workload_check_passes,
    .check_output = check_output,
};
