#include "runner/host.h"

#include "runner/monitor.h"
#include "runner/probes.h"
#include "spec/settings.h"

#include <string.h>
#include <sys/stat.h>

#define RECORD struct machine_info
PRIVATE_RECORD_TYPE(machine_info_type, NULL, NULL) = {
    FIELD(os, NULLABLE),
    FIELD(cpu, NULLABLE),
    FIELD(architecture, NULLABLE),
    FIELD(cores, 0),
    FIELD(cpu_quota, NULLABLE),
    FIELD(memory_bytes, 0),
    FIELD(kernel, NULLABLE),
    FIELD(sync_method, NULLABLE),
    FIELD(governor, NULLABLE),
    FIELD(transparent_huge_pages, NULLABLE),
    FIELD(antivirus, OPTIONAL),
    FIELD(emulator, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct disk_info
PRIVATE_RECORD_TYPE(disk_info_type, NULL, NULL) = {
    FIELD(mount, NULLABLE),
    FIELD(file_system, NULLABLE),
    FIELD(device, NULLABLE),
    FIELD(mount_options, NULLABLE),
    FIELD(model, NULLABLE),
    FIELD(firmware, NULLABLE),
    FIELD(scheduler, NULLABLE),
    FIELD(write_cache, NULLABLE),
    FIELD(device_bytes, OPTIONAL),
    FIELD(remote, OPTIONAL),
    {0},
};
#undef RECORD

/* A task that is not forked runs no project's code, so of those rules it needs only the names. */
#define RECORD struct host_options
PRIVATE_RECORD_TYPE(host_options_type, NULL, NULL) = {
    FIELD(targets, 0),
    FIELD(erasable, 0),
    FIELD(corpora, 0),
    FIELD(default_directory, VERBATIM),
    FIELD(quota_bytes, OPTIONAL),
    FIELD(write_limit_bytes, OPTIONAL),
    FIELD(lock_path, VERBATIM),
    FIELD_NAMED("helpers", runtime_paths.helper_directory, VERBATIM),
    FIELD_NAMED("worker", runtime_paths.worker, OPTIONAL | VERBATIM),
    FIELD_NAMED("runtimes", runtime_paths.configured, 0),
    FIELD_NAMED("projects", project_rules.allowed, 0),
    {0},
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
                           .runtime_kinds = runtimes_kinds(arena, host->runtimes),
                           .corpora = strings_from_words(arena, SITE_CORPUS)};
    FOR_EACH (corpus, host->corpora)
        LIST_ADD(arena, &names.corpora, corpus->name);
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        if (setting->optional)
            LIST_ADD(arena, &names.settings, setting->name);
    for (const struct setting *setting = job_setting_table(); setting->name; setting++)
        if (setting->optional)
            LIST_ADD(arena, &names.settings, setting->name);
    strings_append(arena, &names.projects, host->project_rules.allowed);
    return names;
}

struct strings host_troubled_directories(struct arena *arena, const struct host *host)
{
    struct probes *probes = host->probes;
    return probes_name(arena, probes, probes_troubled(arena, probes, probes_all(probes)));
}

void host_describe(struct arena *arena, const struct host *host, struct host_report *report)
{
    probes_refresh(host->probes);
    report->description = host_describe_machine(arena);
    map_set(arena, &report->description, "targets",
            value_of_map(probes_target_disks(arena, host->probes)));
    struct strings troubled = host_troubled_directories(arena, host);
    if (troubled.count)
        map_set(arena, &report->description, "not_answering",
                value_of_text(strings_join(arena, troubled, "; ")));
    report->runtimes = runtimes_describe(arena, host->runtimes);
    report->offers = host_names(arena, host);
    report->offers.os = map_get_text(report->description, "os");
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

static int take_options(struct host *host, const struct host_options *options, struct error *error)
{
    *host = (struct host){.erasable = options->erasable,
                          .corpora = options->corpora,
                          .quota_bytes = options->quota_bytes,
                          .write_limit_bytes = options->write_limit_bytes,
                          .lock_path = options->lock_path,
                          .project_rules = options->project_rules};
    struct arena *arena = &host->arena;
    map_update(arena, &host->targets, options->targets);
    if (!map_find(host->targets, "default")) {
        host->own_target = options->default_directory;
        map_set(arena, &host->targets, "default", value_of_text(host->own_target));
    }
    if (map_find(host->corpora, SITE_CORPUS))
        return error_set(error, ERROR_INVALID,
                         "corpus: " SITE_CORPUS " is the built-in one; choose another name");
    host->runtimes = runtimes_create(&options->runtime_paths, error);
    return host->runtimes ? 0 : -1;
}

int host_init_copy(struct host *host, const char *state, struct error *error)
{
    static struct arena lasting;
    struct host_options options;
    record_parse(&lasting, &host_options_type, &options, state, strlen(state));
    return take_options(host, &options, error);
}

int host_init(struct host *host, const struct host_options *options, struct error *error)
{
    if (take_options(host, options, error) || runtimes_check(host->runtimes, error))
        return -1;
    if (host->own_target)
        mkdir(host->own_target, 0755);
    struct text state = {0};
    text_add_record(&state, &host_options_type, options, IN_MESSAGE);
    if (fork_server_start(&host->fork_server, task_serve, host,
                          arena_take_text(&host->arena, &state)))
        return error_from_errno(error, "cannot start a process");
    host->probes = probes_create(host);
    return monitor_sweep_targets(host, error);
}

void host_fini(struct host *host)
{
    probes_destroy(host->probes);
    fork_server_stop(&host->fork_server);
    runtimes_destroy(host->runtimes);
    arena_fini(&host->arena);
}
