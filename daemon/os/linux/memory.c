#include "os/linux/proc.h"

#include <ctype.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>

static const struct cgroup_files {
    const char *line_marker; /* in /proc/self/cgroup, before the group's path */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *active_cache;
    const char *inactive_cache;
} cgroup_versions[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file", "inactive_file"},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file", "total_inactive_file"},
};

static void apply_group(struct memory *memory, const struct cgroup_files *files, const char *group)
{
    LOCAL_ARENA(arena);
    const char *stated = proc_read(&arena, group, files->limit);
    if (!isdigit((unsigned char)*stated)) /* missing, or "max" */
        return;
    int64_t limit = strtoll(stated, NULL, 10);
    int64_t used = strtoll(proc_read(&arena, group, files->usage), NULL, 10);
    const char *statistics = proc_read(&arena, group, "memory.stat");
    used -= larger(0, proc_field(statistics, files->active_cache));
    used -= larger(0, proc_field(statistics, files->inactive_cache));

    int64_t left = larger(0, limit - larger(0, used));
    memory->limited_by_cgroup |= left < memory->available;
    memory->total = smaller(memory->total, limit);
    memory->available = smaller(memory->available, left);
}

struct memory memory_measure(const char *root)
{
    LOCAL_ARENA(arena);
    const char *summary = proc_read(&arena, root, "proc/meminfo");
    const char *membership = proc_read(&arena, root, "proc/self/cgroup");
    struct memory memory = {.total = larger(0, proc_field(summary, "MemTotal")) * KIB,
                            .available = larger(0, proc_field(summary, "MemAvailable")) * KIB};
    for (size_t i = 0; i < COUNT_OF(cgroup_versions); i++) {
        const struct cgroup_files *files = &cgroup_versions[i];
        const char *line = strstr(membership, files->line_marker);
        if (!line)
            continue;
        /* Any ancestor may hold the tightest limit. A container may have only the mount's root. */
        const char *path = line + strlen(files->line_marker);
        const char *mount = arena_printf(&arena, "%s%s", root, files->mount);
        for (const char *end = path + strcspn(path, "\n"); end;
             end = memrchr(path, '/', (size_t)(end - path)))
            apply_group(&memory, files,
                        arena_printf(&arena, "%s%.*s", mount, (int)(end - path), path));
    }
    return memory;
}

int64_t memory_count_kills(void)
{
    return proc_read_field("/proc/vmstat", "oom_kill");
}

/* Only glibc's malloc needs the next three. */
#ifndef __GLIBC__
#define malloc_trim(padding) (void)(padding)
#define mallopt(parameter, value) (void)(value)
#endif

void memory_return_unused(void)
{
    malloc_trim(0);
}

void memory_limit_heaps(int count)
{
    mallopt(M_ARENA_MAX, count);
}

void memory_fix_thresholds(int map_from, int trim_from)
{
    mallopt(M_MMAP_THRESHOLD, map_from);
    mallopt(M_TRIM_THRESHOLD, trim_from);
}

const char *memory_huge_pages_obstacle(void)
{
    LOCAL_TEXT(mode);
    if (files_read_small(HUGE_PAGES_MODE_FILE, &mode) || strstr(text_get(&mode), "[never]") ||
        prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1)
        return "transparent huge pages are switched off on this machine; see " HUGE_PAGES_MODE_FILE;
    return NULL;
}

int memory_advise_huge_pages(void *start, int64_t length, bool wanted)
{
    return madvise(start, (size_t)length, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void memory_forbid_huge_pages(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}
