/* The cgroups of this process, in both versions, and what they allow it of the processors. */

#include "os/linux/proc.h"

#include <math.h>

#define CGROUP_MOUNT "/sys/fs/cgroup"

struct strings cgroup_directories(struct arena *arena, const char *root, const char *controller)
{
    struct strings directories = {0};
    const char *wanted = arena_printf(arena, ",%s,", controller);
    char *lines = proc_read(arena, root, "proc/self/cgroup");
    /* A line is NUMBER:CONTROLLERS:PATH, and that of version 2 names no controllers. */
    for (char *path; (path = strsep(&lines, "\n"));) {
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || (*controllers && !strstr(arena_printf(arena, ",%s,", controllers), wanted)))
            continue;
        const char *mount = *controllers
                                ? arena_printf(arena, "%s" CGROUP_MOUNT "/%s", root, controller)
                                : arena_printf(arena, "%s" CGROUP_MOUNT, root);
        /* A container may have only the last of these, which is the mount itself. */
        for (char *end = string_is(path, "/") ? path : path + strlen(path); end;
             end = strrchr(path, '/')) {
            *end = '\0';
            LIST_ADD(arena, &directories, arena_printf(arena, "%s%s", mount, path));
        }
    }
    return directories;
}

/* NaN without a quota, for which version 2 says "max" and version 1 says -1. */
static double quota_of(struct arena *arena, const char *group)
{
    char *at = proc_read(arena, group, "cpu.max");
    if (!*at)
        at = arena_printf(arena, "%s %s", proc_read(arena, group, "cpu.cfs_quota_us"),
                          proc_read(arena, group, "cpu.cfs_period_us"));
    int64_t quota = strtoll(at, &at, 10);
    int64_t period = strtoll(at, NULL, 10);
    return quota > 0 && period > 0 ? (double)quota / (double)period : NAN;
}

struct cpu_quota cpu_quota_measure(const char *root)
{
    LOCAL_ARENA(arena);
    struct cpu_quota tightest = {.processors = NAN};
    struct strings groups = cgroup_directories(&arena, root, "cpu");
    FOR_EACH (group, groups) {
        double processors = quota_of(&arena, *group);
        if (isnan(processors))
            continue;
        tightest.processors = fmin(tightest.processors, processors);
        /* Each group counts only the periods in which its own quota ran out. */
        tightest.throttled_periods +=
            larger(0, proc_field(proc_read(&arena, *group, "cpu.stat"), "nr_throttled"));
    }
    return tightest;
}
