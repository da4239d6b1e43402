/* `metadata` in the worker. The daemon checks what each sample leaves on the disk. Looking leaves
 * nothing, so the worker checks what `stat` and `list` return. */

#include "base/clock.h"
#include "base/random.h"
#include "worker/work.h"
#include "workloads/metadata/workload.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FILES_PER_TASK = 128,
    /* With fewer, opening the folder costs more than the shorter paths save. */
    MIN_FILES_TO_OPEN_FOLDER = 8,
};

struct tree_file {
    const char *path;
    const char *renamed_path;
    size_t name_at; /* in both paths */
    int64_t size;
};

struct tree {
    struct metadata_settings settings;
    const char **directories;
    struct tree_file *files;
    int64_t file_count;
    bool changed;             /* an iteration has run since the files were laid out */
    uint64_t coverage;        /* of a whole iteration */
    int64_t tasks_per_folder; /* for `tuned`, in one pass */
    int64_t files_per_task;
};

static struct tree *tree_of(const struct work *work)
{
    return work->workload_state;
}

/* Summed over an iteration, these give a known total only if each file was met once in each pass.
 */
static uint64_t proof_of(int64_t file)
{
    return random_mix((uint64_t)file + 1);
}

static void count_file(struct lane *lane, int64_t file)
{
    lane->operations++;
    lane->chunks++;
    lane->coverage += proof_of(file);
}

/* Making up the whole content would cost as much as writing it, so only the checked iteration does.
 * A sample changes a few bytes of each block, so that no two blocks are equal. */
static void fill_buffer(const struct work *work, char *buffer, int64_t number, int64_t offset,
                        int64_t length)
{
    struct content content = content_of_file(tree_of(work)->files[number].size, number, false);
    int64_t step = work->checking ? length : 4 * KIB;
    for (int64_t at = 0; at < length; at += step)
        content_fill(content, offset + at, buffer + at,
                     (size_t)(work->checking ? length : smaller(8, length - at)));
}

static void create_file(const struct work *work, struct lane *lane, int at, const char *path,
                        int64_t number)
{
    const struct tree_file *file = &tree_of(work)->files[number];
    int fd = (int)protocol_check(or_errno(openat(at, path, O_WRONLY | O_CREAT | O_EXCL, 0644)),
                                 "create", file->path);
    for (int64_t offset = 0; offset < file->size; offset += METADATA_WRITE_SIZE) {
        int64_t length = smaller(METADATA_WRITE_SIZE, file->size - offset);
        fill_buffer(work, lane->buffer, number, offset, length);
        protocol_check(or_errno(files_write_all(fd, lane->buffer, (size_t)length)), "write",
                       file->path);
        lane->bytes += length;
    }
    if (work->bench->fsync == FSYNC_FILE)
        protocol_check(or_errno(files_sync(fd, false)), "sync", file->path);
    protocol_check(or_errno(close(fd)), "close", file->path);
}

/* `at` is the file's open folder, or AT_FDCWD to go by the whole path. */
static void operate_on_file(const struct work *work, struct lane *lane, int at, int64_t number)
{
    const struct tree *tree = tree_of(work);
    const struct tree_file *file = &tree->files[number];
    size_t skipped = at == AT_FDCWD ? 0 : file->name_at;
    const char *path = file->path + skipped;
    int64_t began = work->bench->latency ? clock_steady_ns() : 0;
    struct stat status;
    switch (tree->settings.operation) {
    case METADATA_CREATE:
        create_file(work, lane, at, path, number);
        break;
    case METADATA_RENAME:
        protocol_check(or_errno(renameat(at, path, at, file->renamed_path + skipped)), "rename",
                       file->path);
        break;
    case METADATA_DELETE:
        protocol_check(or_errno(unlinkat(at, path, 0)), "delete", file->path);
        break;
    default:
        protocol_check(or_errno(fstatat(at, path, &status, 0)), "stat", file->path);
        if (status.st_size != file->size)
            protocol_fail(RUN_FAILED, "verification failed: stat gave the wrong size for %s",
                          file->path);
    }
    if (work->bench->latency)
        latency_record(LATENCY_OF_OPERATION, clock_steady_ns() - began);
    count_file(lane, number);
}

/* Each name is an operation. Its latency is that of the one call which returned it, and the first
 * name's includes opening the folder. */
static void list_folder(const struct work *work, struct lane *lane, const char *path)
{
    int64_t began = work->bench->latency ? clock_steady_ns() : 0;
    DIR *folder = opendir(path);
    if (!folder)
        protocol_fail_call("list", path, errno);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        count_file(lane, strtoll(entry->d_name, NULL, 10));
        if (work->bench->latency) {
            int64_t now = clock_steady_ns();
            latency_record(LATENCY_OF_OPERATION, now - began);
            began = now;
        }
    }
    closedir(folder);
}

/* A task is one file, or for `list` one folder, in one pass. */
static void perform(struct work *work, struct lane *lane, int64_t task)
{
    const struct tree *tree = tree_of(work);
    if (tree->settings.operation == METADATA_LIST)
        list_folder(work, lane, tree->directories[task % tree->settings.directories]);
    else
        operate_on_file(work, lane, AT_FDCWD, task % tree->file_count);
}

static void set_up(struct work *work)
{
    struct tree *tree = work->workload_state = ARENA_NEW(work->arena, struct tree, 1);
    tree->settings = metadata_settings_of(work->bench);
    tree->file_count = metadata_file_count(work->bench);
    int64_t folders = tree->settings.directories;
    tree->directories = ARENA_NEW(work->arena, const char *, (size_t)folders);
    for (int64_t i = 0; i < folders; i++)
        tree->directories[i] =
            arena_printf(work->arena, "%s/%" PRId64, work->request->output_directory, i);
    tree->files = ARENA_NEW(work->arena, struct tree_file, (size_t)tree->file_count);
    for (int64_t i = 0; i < tree->file_count; i++) {
        struct tree_file *file = &tree->files[i];
        file->path = arena_printf(work->arena, "%s/%" PRId64, tree->directories[i % folders], i);
        if (tree->settings.operation == METADATA_RENAME)
            file->renamed_path = arena_printf(work->arena, "%s" METADATA_RENAMED, file->path);
        file->name_at = strlen(tree->directories[i % folders]) + 1;
        file->size = metadata_file_size(work->bench, i);
        tree->coverage += proof_of(i) * (uint64_t)(work->operations / tree->file_count);
    }
    /* The shared strategies perform this many tasks. */
    if (tree->settings.operation == METADATA_LIST)
        work->operations = folders * work->bench->passes;
}

static void create_all(const struct work *work)
{
    const struct tree *tree = tree_of(work);
    struct lane uncounted = {.buffer = work->lanes[0].buffer};
    for (int64_t i = 0; i < tree->file_count; i++)
        create_file(work, &uncounted, AT_FDCWD, tree->files[i].path, i);
}

static void prepare(struct work *work)
{
    const struct tree *tree = tree_of(work);
    bool creates = tree->settings.operation == METADATA_CREATE;
    size_t size = (size_t)smaller(METADATA_WRITE_SIZE, work->largest_file);
    for (int64_t i = 0; i < (creates ? work->lane_count : 1); i++) {
        work->lanes[i].buffer = arena_alloc(work->arena, size, 1);
        content_fill(content_of_file(METADATA_WRITE_SIZE, i, false), 0, work->lanes[i].buffer,
                     size);
    }
    for (int64_t i = 0; i < tree->settings.directories; i++)
        protocol_check(or_errno(mkdir(tree->directories[i], 0755)), "create", tree->directories[i]);
    if (!creates)
        create_all(work);
}

/* Undoes the last iteration. */
static void reset(struct work *work)
{
    struct tree *tree = tree_of(work);
    enum metadata_operation operation = tree->settings.operation;
    if (tree->changed && operation == METADATA_DELETE)
        create_all(work);
    for (int64_t i = 0; tree->changed && i < tree->file_count; i++) {
        const struct tree_file *file = &tree->files[i];
        if (operation == METADATA_CREATE)
            protocol_check(or_errno(unlink(file->path)), "delete", file->path);
        if (operation == METADATA_RENAME)
            protocol_check(or_errno(rename(file->renamed_path, file->path)), "rename", file->path);
    }
    tree->changed = operation != METADATA_STAT && operation != METADATA_LIST;
}

static void settle(struct work *work)
{
    uint64_t coverage = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        coverage += work->lanes[i].coverage;
    if (coverage != tree_of(work)->coverage)
        protocol_fail(RUN_FAILED, "verification failed: some files were missed, or met twice");
}

static void plan_threads(struct work *work)
{
    bool lists = tree_of(work)->settings.operation == METADATA_LIST;
    work_limit_lanes(work, work->operations,
                     lists ? "folders; add directories or passes" : "files; add copies or passes");

    thread_team_start_tasks(work, work->operations, perform);
}

static int64_t count_tuned_tasks(const struct work *work)
{
    const struct tree *tree = tree_of(work);
    if (tree->settings.operation == METADATA_LIST)
        return work->operations;
    return tree->settings.directories * tree->tasks_per_folder *
           (work->operations / tree->file_count);
}

/* Neighbouring tasks are in different folders, so that threads seldom meet in one. */
static void perform_tuned(struct work *work, struct lane *lane, int64_t task)
{
    const struct tree *tree = tree_of(work);
    int64_t folders = tree->settings.directories;
    int64_t folder = task % folders;
    const char *path = tree->directories[folder];
    if (tree->settings.operation == METADATA_LIST) {
        list_folder(work, lane, path);
        return;
    }
    int64_t first = task / folders % tree->tasks_per_folder * tree->files_per_task;
    int64_t end =
        smaller(first + tree->files_per_task, metadata_files_in(folder, folders, tree->file_count));
    int at = AT_FDCWD;
    if (end - first >= MIN_FILES_TO_OPEN_FOLDER)
        at = (int)protocol_check(or_errno(open(path, O_RDONLY | O_DIRECTORY)), "open", path);
    for (int64_t i = first; i < end; i++)
        operate_on_file(work, lane, at, i * folders + folder);
    if (at != AT_FDCWD)
        close(at);
}

/* The kernel locks a folder for each change to its names, so threads gain nothing within one
 * folder. They do gain when they only look, or when the files have data to write or to free. */
static void plan_tuned(struct work *work)
{
    struct tree *tree = tree_of(work);
    enum metadata_operation operation = tree->settings.operation;
    int64_t processors = machine_count_processors();
    int64_t per_folder = divide_up(tree->file_count, tree->settings.directories);
    bool moves_data = work->largest_file && operation != METADATA_RENAME &&
                      operation != METADATA_STAT && operation != METADATA_LIST;
    tree->files_per_task = operation == METADATA_STAT ? FILES_PER_TASK
                           : moves_data ? clamp(per_folder / (4 * processors), 1, FILES_PER_TASK)
                                        : per_folder;
    tree->tasks_per_folder = divide_up(per_folder, tree->files_per_task);
    /* Waking a thread takes as long as a few dozen calls. */
    int64_t worth_threads = moves_data && work->bytes >= MIB
                                ? processors
                                : divide_up(work->file_count * work->bench->passes, FILES_PER_TASK);
    work->lane_count = smaller(smaller(processors, worth_threads), count_tuned_tasks(work));
    thread_team_start_tasks(work, count_tuned_tasks(work), perform_tuned);
    work_choose(work, "threads", value_of_integer(work->lane_count));
}

static const struct strategy threads = {.name = "threads",
                                        .plan = plan_threads,

                                        .iterate = thread_team_iterate};
static const struct strategy tuned = {
    .name = "tuned", .plan = plan_tuned, .iterate = thread_team_iterate};
static const struct strategy *const strategies[] = {&sync_strategy, &threads, &tuned, NULL};

const struct native_workload metadata_native = {
    .name = "metadata",
    .strategies = strategies,
    .set_up = set_up,
    .prepare = prepare,
    .reset = reset,
    .perform = perform,
    .settle = settle,
};
