/* Whether a case can run on a target that is a block device. */
#include "runner/host.h"

#include "base/units.h"
#include "runtimes/runtime.h"

static int refuse_writing(struct error *error, const char *name, const char *path,
                          const char *finding)
{
    return error_at(error, ERROR_INVALID, "target",
                    "benchd will not write to the target %s, because %s %s; if nothing on it is "
                    "needed, stop what uses it and run wipefs --all on it",
                    name, path, finding);
}

/* A job claims the device until it ends, so nobody can mount it between the check and the writes.
 * A plan is checked without a claim, which a running job may have. */
static int open_for_writing(struct admission *admission, struct open_target *target,
                            const char *path, struct error *error)
{
    struct arena *arena = admission->arena;
    if (!strings_has(admission->host->erasable, target->name))
        return error_at(error, ERROR_INVALID, "target",
                        "the target %s is a block device, which is read-only unless benchd is "
                        "started with --erasable %s",
                        target->name, target->name);
    if (target->may_be_written)
        return 0;
    struct block_device device;
    if (device_open(arena, path, admission->runs_now, &device))
        return errno == EBUSY ? refuse_writing(error, target->name, path, "is mounted or in use")
                              : error_from_errno(error, "cannot open %s", path);
    const char *finding = device_find_content(arena, &device);
    if (!finding && admission->runs_now)
        finding = device_find_user(arena, &device);
    if (finding) {
        files_close(&device.fd);
        return refuse_writing(error, target->name, path, finding);
    }
    files_close(&target->device.fd);
    target->device = device;
    target->may_be_written = true;
    return 0;
}

static int check_case(const struct bench_case *bench, struct error *error)
{
    const struct workload_type *workload = workload_find(bench->workload);
    unsigned traits = case_traits(bench);
    if (!workload->runs_on_devices)
        return error_at(error, ERROR_INVALID, "target",
                        "the target %s is a block device, and %s needs a directory", bench->target,
                        bench->workload);
    if (!(traits & TRAIT_NATIVE) || traits & TRAIT_POOLED || bench->encoding == ENCODING_UTF8)
        return error_at(error, ERROR_INVALID, "target",
                        "a block device needs the native runtime, without encoding, and the "
                        "strategy sync, threads, mmap, io_uring, aio or tuned");
    return 0;
}

int admission_open_device(struct admission *admission, struct open_target *target,
                          const struct bench_case *bench, struct prepared_case *prepared,
                          struct error *error)
{
    struct arena *arena = admission->arena;
    const char *path = map_get_text(admission->host->targets, target->name);
    bool writes = case_traits(bench) & (TRAIT_MAKES_FILES | TRAIT_CHANGES_FILES);
    if (check_case(bench, error) || (writes && open_for_writing(admission, target, path, error)))
        return -1;
    /* It stays open, since the kernel drops a device's cached pages at its last close. */
    if (target->device.fd < 0 && device_open(arena, path, false, &target->device))
        return error_from_errno(error, "cannot open %s", path);

    const struct block_device *device = &target->device;
    int64_t bytes = case_file_totals(bench).bytes;
    if (!bytes || bytes > device->size)
        return error_at(error, ERROR_INVALID, "file_sizes",
                        "the case covers %s, and the device %s has %s",
                        units_size_exact(bytes).text, path, units_size_exact(device->size).text);
    /* The files lie one after another from the device's start, so they are one to the worker. */
    prepared->dataset = (struct dataset){
        .directory_fd = -1, .totals = {1, bytes, bytes}, .changed_by_case = writes};
    LIST_ADD(arena, &prepared->dataset.files, {device->path, bytes});
    prepared->disk = disk_describe(arena, device->path);
    prepared->alignment = bench->cache == CACHE_DIRECT ? device->block_size : 1;
    if (bytes % prepared->alignment)
        return error_at(error, ERROR_INVALID, "file_sizes",
                        "direct I/O on %s needs a size that is a multiple of %s", path,
                        units_size_exact(prepared->alignment).text);
    prepared->on_device = prepared->is_load = true;
    prepared->writes_output = writes;
    return 0;
}

void host_warn_of_device(const struct host *host, const char *name)
{
    LOCAL_ARENA(arena);
    struct admission admission = {.arena = &arena, .host = host, .runs_now = true};
    struct open_target target = {name, .device.fd = -1};
    struct error error;
    if (strings_has(host->erasable, name) &&
        open_for_writing(&admission, &target, map_get_text(host->targets, name), &error))
        log_warning("%s", error.detail);
    files_close(&target.device.fd);
}
