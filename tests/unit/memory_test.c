#include "base/numbers.h"
#include "os/os.h"
#include "unit.h"

#include <fcntl.h>
#include <stdlib.h>

/* `files` alternates paths and contents, and ends with NULL. */
static struct memory measure_with(const char *const *files)
{
    char root[] = "/tmp/benchd-memory-XXXXXX";
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        char *path = xasprintf("%s%s", root, files[0]);
        char *directory = xasprintf("%.*s", (int)(strrchr(path, '/') - path), path);
        assert_int_equal(files_make_directories(directory), 0);
        assert_int_equal(files_replace(path, files[1]), 0);
        free(directory);
        free(path);
    }
    struct memory memory = memory_measure(root);
    files_remove_tree(AT_FDCWD, root);
    return memory;
}

#define MEMINFO "/proc/meminfo", "MemTotal: 8388608 kB\nMemFree: 1 kB\nMemAvailable: 4194304 kB\n"

TEST(without_a_limit_memory_is_the_machines)
{
    struct memory memory = measure_with((const char *[]){
        MEMINFO, "/proc/self/cgroup", "0::/a\n", "/sys/fs/cgroup/a/memory.max", "max\n", NULL});
    assert_int_equal(memory.total, 8 * GIB);
    assert_int_equal(memory.available, 4 * GIB);
    assert_false(memory.limited_by_cgroup);
}

TEST(an_ancestors_cgroup_limit_counts_and_page_cache_is_free)
{
    struct memory memory = measure_with((const char *[]){
        MEMINFO, "/proc/self/cgroup", "0::/a/b\n", "/sys/fs/cgroup/a/b/memory.max", "max\n",
        "/sys/fs/cgroup/a/memory.max", "1000\n", "/sys/fs/cgroup/a/memory.current", "700\n",
        "/sys/fs/cgroup/a/memory.stat", "inactive_file 300\nactive_file 100\n", NULL});
    assert_int_equal(memory.total, 1000);
    assert_int_equal(memory.available, 700);
    assert_true(memory.limited_by_cgroup);
}

TEST(a_containers_version_1_limit_is_found_at_the_mount)
{
    struct memory memory = measure_with(
        (const char *[]){MEMINFO, "/proc/self/cgroup", "4:memory:/docker/x\n0::/\n",
                         "/sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n",
                         "/sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n", NULL});
    assert_int_equal(memory.available, 4000);
}
