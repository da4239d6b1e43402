#include "runner/host.h"

#include "os/os.h"
#include "testfiles/file_cache.h"

#include <string.h>
#include <sys/stat.h>

json_t *host_names(const struct host *host)
{
    json_t *corpora = json_keys(host->corpora);
    json_array_insert_new(corpora, 0, json_string("site"));
    return json_pack("{s:o, s:o, s:o}", "target", json_keys(host->targets), "runtime",
                     runtimes_names(host->runtimes), "corpus", corpora);
}

static json_t *describe(const struct host *host)
{
    json_t *description = machine_describe();
    json_t *targets = json_object();
    const char *name;
    json_t *directory;
    json_object_foreach (host->targets, name, directory)
        json_object_set_new(targets, name, disk_describe(json_string_value(directory)));
    json_object_set_new(description, "targets", targets);
    return description;
}

json_t *host_offers(const struct host *host)
{
    json_t *runtimes = runtimes_describe(host->runtimes);
    json_t *working = json_array();
    FOR_EACH_ITEM (runtime, i, runtimes)
        if (json_get_flag(runtime, "available"))
            json_array_append(working, json_object_get(runtime, "name"));
    json_t *offers = host_names(host);
    json_object_set_new(offers, "working_runtime", working);
    return json_pack("{s:o, s:o, s:o}", "description", describe(host), "runtimes", runtimes,
                     "offers", offers);
}

static json_t *mount_of(const char *directory)
{
    json_t *disk = disk_describe(directory);
    json_t *mount = json_incref(json_object_get(disk, "mount"));
    json_decref(disk);
    return mount;
}

static bool is_mount_point(const char *directory)
{
    json_t *mount = mount_of(directory);
    bool same = string_is(json_string_value(mount), directory);
    json_decref(mount);
    return same;
}

/* Without its disk a mount point is still a directory, and the disk beneath would be measured. */
static int check_mounted(const struct host *host, const char *name, struct error *error)
{
    const char *before = json_get_text_or(host->mounts, name, "/");
    if (string_is(before, "/") || is_mount_point(before))
        return 0;
    json_t *now = mount_of(json_get_text(host->targets, name));
    bool beneath = json_is_string(now) && json_string_length(now) < strlen(before);
    json_decref(now);
    return beneath ? error_set(error, ERROR_SYSTEM,
                               "%s is no longer mounted; mount it, or restart benchd to measure "
                               "the disk beneath",
                               before)
                   : 0;
}

struct file_cache *host_open_target(const struct host *host, const char *name, struct error *error)
{
    const char *directory = json_get_text(host->targets, name);
    if (string_is(directory, host->own_target))
        mkdir(directory, 0755);
    return check_mounted(host, name, error) ? NULL
                                            : file_cache_open(directory, host->quota_bytes, error);
}

int host_prepare_targets(struct host *host, struct error *error)
{
    host->mounts = json_object();
    const char *name;
    json_t *directory;
    json_object_foreach (host->targets, name, directory) {
        struct file_cache *file_cache = host_open_target(host, name, error);
        if (!file_cache)
            return error_set(error, error->kind, "target %s: %s", name, error->detail);
        file_cache_sweep(file_cache);
        file_cache_close(file_cache);
        json_object_set_new(host->mounts, name, mount_of(json_string_value(directory)));
    }
    return 0;
}
