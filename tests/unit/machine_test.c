#include "base/numbers.h"
#include "os/os.h"
#include "unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static struct arena arena;
static const char *root;

static __attribute__((destructor)) void remove_root(void)
{
    if (root)
        files_remove_tree(AT_FDCWD, root);
    root = NULL;
    arena_fini(&arena);
}

/* A content that starts with "->" makes a link to that path within the root. */
static void add_file(const char *name, const char *content)
{
    char *path = arena_printf(&arena, "%s%s", root, name);
    assert_int_equal(files_make_directories(
                         arena_printf(&arena, "%.*s", (int)(strrchr(path, '/') - path), path)),
                     0);
    if (string_starts_with(content, "->")) {
        assert_int_equal(symlink(arena_printf(&arena, "%s%s", root, content + 2), path), 0);
        return;
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    assert_int_equal(files_write_all(fd, content, strlen(content)), 0);
    files_close(&fd);
}

/* Stands in for /proc and /sys until the next call. `files` alternates paths and contents, and ends
 * with NULL. */
static const char *root_with(const char *const *files)
{
    remove_root();
    root = mkdtemp(arena_strdup(&arena, "/tmp/benchd-root-XXXXXX"));
    assert_non_null(root);
    for (; *files; files += 2)
        add_file(files[0], files[1]);
    return root;
}

#define ROOT_WITH(...) root_with((const char *[]){__VA_ARGS__, NULL})

static struct memory measure_with(const char *const *files)
{
    return memory_measure(root_with(files));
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

TEST(the_lower_of_memory_high_and_memory_max_is_the_limit)
{
    struct memory memory = memory_measure(ROOT_WITH(MEMINFO, "/proc/self/cgroup", "0::/a/b\n",
                                                    "/sys/fs/cgroup/a/b/memory.max", "9000\n",
                                                    "/sys/fs/cgroup/a/memory.high", "3000\n"));
    assert_int_equal(memory.total, 3000);
    assert_true(memory.limited_by_cgroup);
    add_file("/sys/fs/cgroup/a/b/memory.max", "2000\n");
    assert_int_equal(memory_measure(root).total, 2000);
}

TEST(version_1_tells_a_container_the_memory_limit_above_it)
{
    ROOT_WITH(MEMINFO, "/proc/self/cgroup", "4:hugetlb,memory:/pod/x\n",
              "/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n",
              "/sys/fs/cgroup/memory/memory.stat", "cache 0\nhierarchical_memory_limit 7000\n");
    assert_int_equal(memory_measure(root).total, 7000);
}

TEST(the_tightest_cpu_quota_counts_and_so_does_throttling_by_any)
{
    struct cpu_quota quota = cpu_quota_measure(ROOT_WITH(
        "/proc/self/cgroup", "0::/a/b/c\n", "/sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n",
        "/sys/fs/cgroup/a/b/cpu.max", "400000 100000\n", "/sys/fs/cgroup/a/b/cpu.stat",
        "nr_periods 9\nnr_throttled 2\n", "/sys/fs/cgroup/a/cpu.max", "75000 50000\n",
        "/sys/fs/cgroup/a/cpu.stat", "nr_throttled 5\n"));
    assert_near(quota.processors, 1.5, 0);
    assert_int_equal(quota.throttled_periods, 7);
}

TEST(a_version_1_cpu_quota_is_found_among_other_controllers)
{
    ROOT_WITH("/proc/self/cgroup", "5:cpuset:/other\n3:cpu,cpuacct:/a\n0::/\n",
              "/sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "20000\n",
              "/sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "100000\n",
              "/sys/fs/cgroup/cpu/other/cpu.max", "1000 100000\n");
    assert_near(cpu_quota_measure(root).processors, 0.2, 0);
    add_file("/sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "-1\n");
    assert_true(isnan(cpu_quota_measure(root).processors));
}

TEST(a_groups_throttling_counts_once_at_the_root_of_a_container)
{
    ROOT_WITH("/proc/self/cgroup", "0::/\n", "/sys/fs/cgroup/cpu.max", "1000 100000\n",
              "/sys/fs/cgroup/cpu.stat", "nr_throttled 5\n");
    assert_int_equal(cpu_quota_measure(root).throttled_periods, 5);
}

#define ARM(implementer, part)                                                                     \
    "processor\t: 0\nCPU implementer\t: " implementer "\nCPU variant\t: 0x3\nCPU part\t: " part    \
    "\n\n"

TEST(each_architecture_names_its_processor)
{
    static const char *const layouts[][2] = {
        {"processor\t: 0\ncpu family\t: 6\nmodel\t\t: 85\nmodel name\t: Xeon(R) 2.5GHz\n\n"
         "processor\t: 1\nmodel name\t: Xeon(R) 2.5GHz\n\n",
         "Xeon(R) 2.5GHz"},
        {ARM("0x41", "0xd0c") ARM("0x41", "0xd0c"), "Arm Neoverse N1"},
        {"CPU implementer: 0x41\nCPU part: 0xd0c", "Arm Neoverse N1"},
        {"model name\t: ARMv8 Processor rev 3 (v8l)\n" ARM("0x41", "0xd08"), "Arm Cortex-A72"},
        {ARM("0x41", "0xd05") ARM("0x41", "0xd0b"), "Arm Cortex-A55 + Arm Cortex-A76"},
        {ARM("0xc0", "0xac3"), "Arm implementer 0xc0 part 0xac3"},
        {"processor\t: 0\ncpu\t\t: POWER9\nclock\t\t: 2166MHz\n\nmachine\t\t: PowerNV\n", "POWER9"},
        {"processor\t: 0\nisa\t\t: rv64imafdc\nuarch\t\t: sifive,u74-mc\n\n", "sifive,u74-mc"},
        {"mvendorid\t: 0x5b7\nmarchid\t\t: 0x0\n\n", "RISC-V vendor 0x5b7 architecture 0x0"},
        {"processor\t\t: 0\nModel Name\t\t: Loongson-3A5000\n\n", "Loongson-3A5000"},
        {"vendor_id : IBM/S390\n\ncpu number      : 0\nmachine         : 8561\n\n", "IBM Z 8561"},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        ROOT_WITH("/proc/cpuinfo", layouts[i][0]);
        assert_string_equal(machine_name_processor(&arena, root), layouts[i][1]);
    }
    add_file("/proc/cpuinfo", "processor\t: 0\n");
    assert_null(machine_name_processor(&arena, root));
}

TEST(a_cpuinfo_of_megabytes_still_names_the_processor)
{
    LOCAL_TEXT(content);
    while (content.length < 2 * MIB)
        text_addf(&content, "model name\t: %01000d\n\n", 7);
    ROOT_WITH("/proc/cpuinfo", text_get(&content));
    assert_int_equal(strlen(machine_name_processor(&arena, root)), 1000);
}

/* Three disks. A volume lies on RAID over a partition of sda and the whole of sdb. */
#define DISKS                                                                                      \
    "/sys/devices/sda/device/model", "Slow Disk   \n", "/sys/devices/sda/sda2/partition", "2\n",   \
        "/sys/devices/sdb/device/model", "Slow Disk\n", "/sys/devices/nvme0n1/device/model",       \
        "Fast Disk\n", "/sys/devices/md0/slaves/sda2", "->/sys/devices/sda/sda2",                  \
        "/sys/devices/md0/slaves/sdb", "->/sys/devices/sdb", "/sys/devices/dm-3/slaves/md0",       \
        "->/sys/devices/md0", "/sys/devices/dm-3/dm/name", "vg-data\n", "/sys/class/block/dm-3",   \
        "->/sys/devices/dm-3", "/sys/class/block/nvme0n1", "->/sys/devices/nvme0n1"

static struct disk_info describe(const char *mounts)
{
    add_file("/proc/self/mounts", mounts);
    return disk_describe_with_root(&arena, root, root);
}

static const char *drive_names(struct disk_info disk)
{
    struct strings names = {0};
    FOR_EACH (drive, disk.drives)
        LIST_ADD(&arena, &names, drive->name);
    return strings_join(&arena, names, " ");
}

TEST(drives_are_found_beneath_a_volume_and_raid)
{
    struct stat status;
    assert_int_equal(stat(ROOT_WITH(DISKS), &status), 0);
    add_file(
        arena_printf(&arena, "/sys/dev/block/%u:%u", major(status.st_dev), minor(status.st_dev)),
        "->/sys/devices/dm-3");
    add_file("/sys/devices/sda/device/rev", "B1  \n");
    add_file("/sys/devices/sdb/device/rev", "A7\n");
    add_file("/sys/devices/sda/queue/scheduler", "none [mq-deadline] bfq\n");
    add_file("/sys/devices/sdb/queue/write_cache", "write through\n");
    struct disk_info disk = describe("/dev/root / ext4 rw 0 0\n");
    assert_string_equal(disk.firmware, "A7 + B1");
    assert_string_equal(disk.scheduler, "mq-deadline");
    assert_string_equal(disk.write_cache, "write through");
    assert_string_equal(drive_names(disk), "sda sdb");
    assert_string_equal(disk.model, "Slow Disk");
}

TEST(all_drives_of_a_btrfs_are_found_even_without_their_nodes_in_dev)
{
    ROOT_WITH(DISKS, "/sys/fs/btrfs/1/devices/dm-3", "->/sys/devices/dm-3",
              "/sys/fs/btrfs/1/devices/nvme0n1", "->/sys/devices/nvme0n1",
              "/sys/fs/btrfs/2/devices/sdz", "->/sys/devices/sdz", "/sys/devices/sdz/device/model",
              "Other\n", "/dev/nvme0n1", "", "/dev/disk/by-label/data", "->/dev/nvme0n1");
    assert_string_equal(describe("/dev/mapper/vg-data / btrfs rw 0 0\n").model,
                        "Fast Disk + Slow Disk");
    assert_string_equal(drive_names(describe("/dev/disk/by-label/data / btrfs rw 0 0\n")),
                        "nvme0n1 sda sdb");
    assert_null(describe("server:/dev/nvme0n1 / nfs4 rw 0 0\n").model);
}

TEST(zfs_counts_only_the_misses_of_its_cache_from_2_3_on)
{
    ROOT_WITH("/sys/module/zfs/version", "2.2.7-1\n");
    assert_contains(describe("tank / zfs rw 0 0\n").own_cache, "ARC");
    assert_true(describe("tank / zfs rw 0 0\n").hides_cache_hits);
    assert_false(describe("/dev/sda / ext4 rw 0 0\n").hides_cache_hits);
    add_file("/sys/module/zfs/version", "2.10.0-1\n");
    assert_false(describe("tank / zfs rw 0 0\n").hides_cache_hits);
}

TEST(an_overlay_caches_as_its_upper_layer_does)
{
    ROOT_WITH("/upper/file", "");
    struct disk_info disk = describe(arena_printf(
        &arena, "overlay / overlay rw,upperdir=%s/upper,workdir=/w 0 0\ntank %s/upper zfs rw 0 0\n",
        root, root));
    assert_string_equal(disk.file_system, "overlay");
    assert_true(disk.hides_cache_hits);
}
