#include "workloads/metadata/workload.h"

#include "base/numbers.h"

/* The worker keeps a few paths for each file. */
enum { MEMORY_PER_FILE = 256, NS_PER_LOOK = 2000, NS_PER_CHANGE = 20000, NS_PER_SYNC = 1000000 };

static const struct setting settings[] = {
    {
        .name = "operation",
        .help = "What is done to each file. `create` also writes the file's bytes.",
        .type = TYPE_CHOICE,
        .offset = offsetof(struct metadata_settings, operation),
        .defines_work = true,
        .words = "create stat list rename delete",
        .fallback = DEFAULT_TEXT("create"),
    },
    {
        .name = "directories",
        .help = "The number of directories that the files are spread over.",
        .type = TYPE_INTEGER,
        .offset = offsetof(struct metadata_settings, directories),
        .defines_work = true,
        .min = 1,
        .max = 100000,
        .fallback = DEFAULT_INTEGER(1),
    },
    {0},
};

static const struct strategy_info strategies[] = {
    {"sync", 0, "Blocking calls that take a file's path, one after another.",
     "workloads/metadata/native.c:perform,operate_on_file,list_folder"},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on `concurrency` threads.",
     "workloads/metadata/native.c:perform,operate_on_file,list_folder"},
    {"tuned", TRAIT_CHOOSES,
     "Opens each directory once and uses names relative to it, on as many threads as can work in "
     "parallel.",
     "workloads/metadata/native.c:perform_tuned,operate_on_file,list_folder"},
    {0},
};

struct metadata_settings metadata_settings_of(const struct bench_case *bench)
{
    struct metadata_settings own = {0};
    workload_read_settings(settings, bench, &own);
    return own;
}

static bool only_looks(const struct bench_case *bench)
{
    enum metadata_operation operation = metadata_settings_of(bench).operation;
    return operation == METADATA_STAT || operation == METADATA_LIST;
}

int64_t metadata_file_count(const struct bench_case *bench)
{
    return case_file_totals(bench).count * (only_looks(bench) ? 1 : bench->passes);
}

int64_t metadata_file_size(const struct bench_case *bench, int64_t file)
{
    return bench->file_sizes.items[(size_t)(file / bench->copies) % bench->file_sizes.count];
}

int64_t metadata_files_in(int64_t directory, int64_t directories, int64_t file_count)
{
    return file_count / directories + (directory < file_count % directories);
}

static unsigned adjust_traits(const struct bench_case *bench, unsigned traits)
{
    bool creates = metadata_settings_of(bench).operation == METADATA_CREATE;
    return traits | (creates ? TRAIT_SYNCS_IF_ASKED : TRAIT_NEVER_SYNCS);
}

static struct conflict find_conflict(const struct bench_case *bench, unsigned traits)
{
    if (bench->fsync == FSYNC_CHUNK)
        return (struct conflict){"fsync", "metadata has no chunks; use fsync \"file\""};
    return (struct conflict){0};
}

static int check_limits(const struct bench_case *bench, struct file_totals files,
                        struct error *error)
{
    (void)files;
    if (metadata_file_count(bench) <= SPEC_MAX_FILES)
        return 0;
    return error_at(error, ERROR_INVALID, "passes",
                    "Each pass of this operation needs files of its own, and a case has at "
                    "most %d.",
                    SPEC_MAX_FILES);
}

static struct workload_needs estimate(const struct bench_case *bench, unsigned traits,
                                      struct file_totals files)
{
    (void)traits;
    struct metadata_settings own = metadata_settings_of(bench);
    int64_t sets = only_looks(bench) ? 1 : bench->passes;
    int64_t space = own.directories * OUTPUT_BLOCK;
    FOR_EACH (size, bench->file_sizes)
        space += round_up(*size, OUTPUT_BLOCK) * bench->copies * sets;
    double calls_ns =
        (double)(files.count * bench->passes) * (only_looks(bench)            ? NS_PER_LOOK
                                                 : bench->fsync == FSYNC_FILE ? NS_PER_SYNC
                                                                              : NS_PER_CHANGE);
    return (struct workload_needs){
        .memory_bytes =
            files.count * sets * MEMORY_PER_FILE +
            smaller(METADATA_WRITE_SIZE, files.largest) * clamp(bench->concurrency, 1, files.count),
        .output_bytes = space,
        .output_space = space,
        .guessed_ns = calls_ns + (own.operation == METADATA_CREATE ? (double)space : 0),
    };
}

static int check_sample(const struct bench_case *bench, struct file_totals files,
                        const struct sample *sample, struct error *error)
{
    if (metadata_settings_of(bench).operation != METADATA_CREATE)
        files.bytes = 0;
    return workload_check_passes(bench, files, sample, error);
}

const struct workload_type metadata_workload_type = {
    .name = "metadata",
    .traits = TRAIT_MAKES_FILES,
    .shared_settings =
        "file_sizes file_size copies total_size passes concurrency fsync latency target",
    .own_settings = settings,
    .native_strategies = strategies,
    .adjust_traits = adjust_traits,
    .check_limits = check_limits,
    .find_conflict = find_conflict,
    .estimate = estimate,
    .check_sample = check_sample,
    .check_output = metadata_check_output,
};
