#include "os/linux/proc.h"

#include <ctype.h>
#include <inttypes.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>

static const struct cgroup_files {
    const char *limit;
    const char *usage;
    const char *active_cache;
    const char *inactive_cache;
} cgroup_limits[] = {
    {"memory.max", "memory.current", "active_file", "inactive_file"},
    /* Past this one a group is not killed, but it is throttled and loses its page cache. */
    {"memory.high", "memory.current", "active_file", "inactive_file"},
    {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file", "total_inactive_file"},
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
    /* Version 1 also tells the limit of the ancestors that a container cannot see. */
    int64_t inherited = proc_field(statistics, "hierarchical_memory_limit");
    if (inherited >= 0)
        limit = smaller(limit, inherited);

    int64_t left = larger(0, limit - larger(0, used));
    memory->limited_by_cgroup |= left < memory->available;
    memory->total = smaller(memory->total, limit);
    memory->available = smaller(memory->available, left);
}

struct memory memory_measure(const char *root)
{
    LOCAL_ARENA(arena);
    const char *summary = proc_read(&arena, root, "proc/meminfo");
    struct memory memory = {.total = larger(0, proc_field(summary, "MemTotal")) * KIB,
                            .available = larger(0, proc_field(summary, "MemAvailable")) * KIB};
    struct strings groups = cgroup_directories(&arena, root, "memory");
    FOR_EACH (group, groups)
        for (size_t i = 0; i < COUNT_OF(cgroup_limits); i++)
            apply_group(&memory, &cgroup_limits[i], *group);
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

int64_t memory_huge_page_size(void)
{
    static _Atomic int64_t size;
    if (!size) {
        LOCAL_ARENA(arena);
        int64_t stated =
            strtoll(proc_read(&arena, HUGE_PAGES_DIRECTORY, "hpage_pmd_size"), NULL, 10);
        size = stated > 0 ? stated : USUAL_HUGE_PAGE;
    }
    return size;
}

const char *memory_huge_pages_obstacle(void)
{
    LOCAL_ARENA(arena);
    /* From Linux 6.8, each size may have a mode of its own. */
    const char *mode = proc_read(
        &arena, HUGE_PAGES_DIRECTORY,
        arena_printf(&arena, "hugepages-%" PRId64 "kB/enabled", memory_huge_page_size() / KIB));
    if (!*mode || strstr(mode, "[inherit]"))
        mode = proc_read(&arena, HUGE_PAGES_DIRECTORY, "enabled");
    if (!*mode || strstr(mode, "[never]") || prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1)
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
