#include "runner/host.h"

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

struct file_cache *host_open_target(const struct host *host, const char *name, struct error *error)
{
    const char *directory = map_get_text(host->targets, name);
    const char *mount = map_get_text(host->mounts, name);
    if (string_is(directory, host->own_target))
        mkdir(directory, 0755);
    /* An unmounted mount point is still a directory, and the disk beneath would be measured. */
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
