/* The machine, as libuv and POSIX describe it. */

#include "base/numbers.h"
#include "os/posix/basic/system.h"

#include <math.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <uv.h>

const char machine_processor_paths[] = "";

int64_t machine_count_processors(void)
{
    return larger(1, sysconf(_SC_NPROCESSORS_ONLN));
}

const char *machine_name_processor(struct arena *arena, const char *root)
{
    uv_cpu_info_t *processors;
    int count;
    if (uv_cpu_info(&processors, &count))
        return NULL;
    const char *name =
        count ? arena_printable(arena, arena_strdup(arena, processors->model)) : NULL;
    uv_free_cpu_info(processors, count);
    return name;
}

struct cpu_quota cpu_quota_measure(const char *root)
{
    return (struct cpu_quota){.processors = NAN};
}

struct machine_info machine_describe(struct arena *arena)
{
    struct utsname system = {0};
    uname(&system);
    return (struct machine_info){
        .os = machine_system(),
        .sync_method = system_sync_method,
        .cpu = machine_name_processor(arena, ""),
        /* Linux's name for it, so that one architecture is never listed as a difference. */
        .architecture =
            string_is(system.machine, "arm64") ? "aarch64" : arena_strdup(arena, system.machine),
        .cores = machine_count_processors(),
        .cpu_quota = NAN,
        .memory_bytes = memory_measure("").total,
        .kernel = arena_strdup(arena, system.release),
    };
}

/* To ask the system would be to touch a mount that may hang. */
const char *disk_find_mount(struct arena *arena, const char *path)
{
    return NULL;
}
