/* How much memory there is, and how this process gets it. */

#include "base/numbers.h"
#include "os/linux/linux.h"

#include <ctype.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

struct cgroup_files {
    const char *line_marker; /* in /proc/self/cgroup, before the group's path */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *cache_fields[2];
};

static const struct cgroup_files cgroup_versions[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", {"active_file", "inactive_file"}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file", "total_inactive_file"}},
};

/* -1 for a missing file, and for "max". */
static int64_t read_number(const char *directory, const char *name)
{
    char *content = files_dup_content("%s/%s", directory, name);
    int64_t number = content && isdigit((unsigned char)*content) ? strtoll(content, NULL, 10) : -1;
    free(content);
    return number;
}

static void apply_group(struct memory *memory, const struct cgroup_files *files,
                        const char *directory)
{
    int64_t limit = read_number(directory, files->limit);
    if (limit < 0)
        return;
    int64_t used = larger(0, read_number(directory, files->usage));
    char *statistics = files_dup_content("%s/memory.stat", directory);
    for (size_t i = 0; i < COUNT_OF(files->cache_fields); i++)
        used -= larger(0, proc_parse_field(statistics, files->cache_fields[i]));
    free(statistics);

    int64_t left = larger(0, limit - larger(0, used));
    memory->limited_by_cgroup |= left < memory->available;
    memory->total = smaller(memory->total, limit);
    memory->available = smaller(memory->available, left);
}

/* Any ancestor may hold the tightest limit. In a container only the mount's root may exist. */
static void apply_hierarchy(struct memory *memory, const struct cgroup_files *files,
                            const char *root, const char *membership)
{
    const char *group = membership ? strstr(membership, files->line_marker) : NULL;
    if (!group)
        return;
    group += strlen(files->line_marker);
    char *directory = xasprintf("%s%s%.*s", root, files->mount, (int)strcspn(group, "\n"), group);
    char *below_mount = directory + strlen(root) + strlen(files->mount);
    for (;;) {
        apply_group(memory, files, directory);
        char *slash = strrchr(below_mount, '/');
        if (!slash)
            break;
        *slash = '\0';
    }
    free(directory);
}

struct memory memory_measure(const char *root)
{
    char *summary = files_dup_content("%s/proc/meminfo", root);
    char *membership = files_dup_content("%s/proc/self/cgroup", root);
    struct memory memory = {.total = larger(0, proc_parse_field(summary, "MemTotal")) * KIB,
                            .available =
                                larger(0, proc_parse_field(summary, "MemAvailable")) * KIB};
    for (size_t i = 0; i < COUNT_OF(cgroup_versions); i++)
        apply_hierarchy(&memory, &cgroup_versions[i], root, membership);
    free(membership);
    free(summary);
    return memory;
}

int64_t memory_count_kills(void)
{
    return proc_read_field("/proc/vmstat", "oom_kill");
}

/* Only glibc's malloc needs these three. */
void memory_return_unused(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void memory_limit_heaps(int count __attribute__((unused)))
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, count);
#endif
}

void memory_fix_thresholds(int map_from __attribute__((unused)),
                           int trim_from __attribute__((unused)))
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, map_from);
    mallopt(M_TRIM_THRESHOLD, trim_from);
#endif
}

const char *memory_huge_pages_obstacle(void)
{
    char *mode = files_dup_content(HUGE_PAGES_MODE_FILE);
    bool offered = mode && !strstr(mode, "[never]") && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1;
    free(mode);
    return offered ? NULL
                   : "transparent huge pages are switched off on this machine; "
                     "see " HUGE_PAGES_MODE_FILE;
}

int memory_advise_huge_pages(void *start, int64_t length, bool wanted)
{
    return madvise(start, (size_t)length, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void memory_forbid_huge_pages(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}
