#include "runner/host.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define RECORD struct machine_info
PRIVATE_RECORD_TYPE(machine_info_type, NULL, NULL) = {
    FIELD(cpu, NULLABLE),
    FIELD(architecture, NULLABLE),
    FIELD(cores, 0),
    FIELD(memory_bytes, 0),
    FIELD(kernel, NULLABLE),
    FIELD(governor, NULLABLE),
    FIELD(transparent_huge_pages, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct disk_info
PRIVATE_RECORD_TYPE(disk_info_type, NULL, NULL) = {
    FIELD(mount, NULLABLE),         FIELD(file_system, NULLABLE), FIELD(device, NULLABLE),
    FIELD(mount_options, NULLABLE), FIELD(model, NULLABLE),       {0},
};
#undef RECORD

struct map host_describe_machine(struct arena *arena)
{
    struct machine_info machine = machine_describe(arena);
    return record_to_map(arena, &machine_info_type, &machine, IN_ALL);
}

struct map host_describe_disk(struct arena *arena, const struct disk_info *disk)
{
    return record_to_map(arena, &disk_info_type, disk, IN_ALL);
}

struct offers host_names(struct arena *arena, const struct host *host)
{
    struct offers names = {.targets = map_names(arena, host->targets),
                           .runtimes = runtimes_names(arena, host->runtimes),
                           .corpora = strings_from_words(arena, SITE_CORPUS)};
    FOR_EACH (corpus, host->corpora)
        LIST_ADD(arena, &names.corpora, corpus->name);
    return names;
}

void host_describe(struct arena *arena, const struct host *host, struct host_report *report)
{
    struct map disks = {0};
    FOR_EACH (target, host->targets) {
        struct disk_info disk = disk_describe(arena, value_text(target->value));
        map_set(arena, &disks, target->name, value_of_map(host_describe_disk(arena, &disk)));
    }
    report->description = host_describe_machine(arena);
    map_set(arena, &report->description, "targets", value_of_map(disks));
    report->runtimes = runtimes_describe(arena, host->runtimes);
    report->offers = host_names(arena, host);
    FOR_EACH (runtime, report->runtimes)
        if (runtime->available)
            LIST_ADD(arena, &report->offers.working_runtimes, runtime->name);
}

static struct file_cache *host_open_target(const struct host *host, const char *name,
                                           struct error *error)
{
    const char *directory = map_get_text(host->targets, name);
    const char *mount = map_get_text(host->mounts, name);
    if (string_is(directory, host->own_target))
        mkdir(directory, 0755);
    /* Without its disk a mount point is still a directory, and the disk beneath would be measured.
     */
    LOCAL_ARENA(arena);
    bool gone =
        mount && !string_is(mount, "/") && !string_is(disk_describe(&arena, mount).mount, mount);
    const char *now = gone ? disk_describe(&arena, directory).mount : NULL;
    if (!now || strlen(now) >= strlen(mount))
        return file_cache_open(directory, host->quota_bytes, error);
    error_set(error, ERROR_SYSTEM,
              "%s is no longer mounted; mount it, or restart benchd to measure the disk beneath",
              mount);
    return NULL;
}

int host_init(struct host *host, const struct host_options *options, struct error *error)
{
    *host = (struct host){.corpora = options->corpora,
                          .quota_bytes = options->quota_bytes,
                          .lock_path = options->lock_path};
    struct arena *arena = &host->arena;
    map_update(arena, &host->targets, options->targets);
    if (!map_find(host->targets, "default")) {
        host->own_target = options->default_directory;
        map_set(arena, &host->targets, "default", value_of_text(host->own_target));
    }
    if (map_find(host->corpora, SITE_CORPUS))
        return error_set(error, ERROR_INVALID,
                         "corpus: " SITE_CORPUS " is the built-in one; choose another name");
    FOR_EACH (target, host->targets) {
        struct file_cache *cache = host_open_target(host, target->name, error);
        if (!cache)
            return error_set(error, error->kind, "target %s: %s", target->name, error->detail);
        file_cache_sweep(cache);
        file_cache_close(cache);
        map_set(arena, &host->mounts, target->name,
                value_of_text(disk_describe(arena, value_text(target->value)).mount));
    }
    host->runtimes = runtimes_create(&options->runtime_paths, error);
    return host->runtimes ? 0 : -1;
}

void host_fini(struct host *host)
{
    runtimes_destroy(host->runtimes);
    arena_fini(&host->arena);
}

void admission_fini(struct admission *admission)
{
    FOR_EACH (target, admission->targets)
        file_cache_close(target->file_cache);
}

static struct file_cache *open_target(struct admission *admission, const char *name,
                                      struct error *error)
{
    FOR_EACH (target, admission->targets)
        if (string_is(target->name, name))
            return target->file_cache;
    if (!map_find(admission->host->targets, name)) {
        error_at(error, ERROR_INVALID, "target", "this machine has no target named %s", name);
        return NULL;
    }
    struct file_cache *file_cache = host_open_target(admission->host, name, error);
    if (file_cache)
        LIST_ADD(admission->arena, &admission->targets, {name, file_cache});
    return file_cache;
}

static int check_runtime(const struct admission *admission, const struct bench_case *bench,
                         struct error *error)
{
    LOCAL_ARENA(arena);
    const struct runtime_status *status =
        runtimes_status(&arena, admission->host->runtimes, bench->runtime);
    const char *obstacle = runtime_status_obstacle(status, bench->workload, bench->strategy);
    if (!obstacle)
        return 0;
    return error_at(error, ERROR_INVALID, status && status->available ? "strategy" : "runtime",
                    "%s", obstacle);
}

static int check_alignment(const char *setting, int64_t value, int64_t alignment,
                           struct error *error)
{
    if (value % alignment == 0)
        return 0;
    return error_at(error, ERROR_INVALID, setting,
                    "direct I/O on this target needs an alignment of %" PRId64
                    " bytes, and %s %" PRId64 " is no multiple of that",
                    alignment, setting, value);
}

static int check_memory(const struct admission *admission, const struct bench_case *bench,
                        const struct prepared_case *prepared, int64_t buffers, struct error *error)
{
    bool cached =
        (bench->cache == CACHE_WARM && !prepared->dataset.made_by_case) || prepared->disk.in_memory;
    int64_t cache = cached ? prepared->dataset.totals.bytes : 0;
    if (buffers + cache <= admission->memory.available)
        return 0;
    return error_at(error, ERROR_INVALID, "file_sizes",
                    "the case needs %s of memory (%s of buffers, %s of cached files), but %s is "
                    "available%s; use less data, buffer \"reuse\" or cache \"cold\"",
                    units_size((double)(buffers + cache)).text, units_size((double)buffers).text,
                    units_size((double)cache).text,
                    units_size((double)admission->memory.available).text,
                    admission->memory.limited_by_cgroup ? " under the cgroup's limit" : "");
}

int admission_admit(struct admission *admission, const struct planned_case *planned,
                    struct prepared_case *prepared, struct error *error)
{
    const struct bench_case *bench = &planned->bench;
    *prepared = (struct prepared_case){.workload = workload_find(bench->workload), .alignment = 1};
    if (planned->unsupported || !prepared->workload)
        return error_at(error, ERROR_INVALID, "strategy", "%s",
                        planned->unsupported ? planned->unsupported : "its workload is unknown");
    if (check_runtime(admission, bench, error))
        return -1;
    if (!bench->target)
        return 0;

    struct file_cache *cache = prepared->file_cache = open_target(admission, bench->target, error);
    if (!cache)
        return -1;
    struct dataset *dataset = &prepared->dataset;
    prepared->disk = disk_describe(admission->arena, file_cache_path(cache));
    if (bench->cache == CACHE_DIRECT)
        prepared->alignment = file_cache_direct_alignment(cache);
    if (dataset_init(admission->arena, dataset, bench, cache, admission->host->corpora, error))
        return -1;
    prepared->writes_output = dataset->made_by_case || prepared->workload->check_output;
    struct workload_needs needs =
        prepared->workload->estimate(bench, case_traits(bench), dataset->totals);

    /* Reserving comes last, so that no files are written for a case that cannot run. */
    if (check_alignment("chunk_size", bench->chunk_size, prepared->alignment, error) ||
        check_alignment("buffer_offset", bench->buffer_offset, prepared->alignment, error) ||
        file_cache_check_room(cache, &dataset->needed, error) ||
        file_cache_check_output_room(cache, needs.output_bytes, error) ||
        check_memory(admission, bench, prepared, needs.memory_bytes, error))
        return -1;
    file_cache_reserve(cache, &dataset->needed);
    return 0;
}

int admission_check_plan(const struct host *host, struct planned_cases cases, struct error *error)
{
    LOCAL_ARENA(arena);
    struct admission admission = {.arena = &arena, .host = host, .memory = memory_measure("")};
    admission.memory.available = admission.memory.total;
    struct error first = {0};
    bool hopeless = cases.count > 0;
    for (size_t i = 0; hopeless && i < cases.count; i++) {
        struct prepared_case prepared;
        struct error refusal = {0};
        admission_admit(&admission, &cases.items[i], &prepared, &refusal);
        hopeless = refusal.kind == ERROR_INVALID;
        if (!i)
            first = refusal;
    }
    admission_fini(&admission);
    if (!hopeless)
        return 0;
    return error_at(error, ERROR_INVALID, first.field, "No case can run. For %s, %s.",
                    cases.items[0].name, first.detail);
}
