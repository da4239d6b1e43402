/* What macOS does in its own way. It is compiled and linked in CI, but has never been run. */

#include "os/posix/basic/system.h"

#include <CommonCrypto/CommonDigest.h>
#include <fcntl.h>
#include <libproc.h>
#include <mach/mach.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <unistd.h>
#include <uv.h>

const char system_sync_method[] = "F_FULLFSYNC";

const char *machine_system(void)
{
    return "macos";
}

char *machine_dup_boot_id(void)
{
    char id[64] = "";
    size_t size = sizeof id - 1;
    return sysctlbyname("kern.bootsessionuuid", id, &size, NULL, 0) ? NULL : xasprintf("%s", id);
}

/* fsync() leaves the data in the drive's cache. It is all that some file servers have, though. */
int files_sync(int fd, bool data_only)
{
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return 0;
    return errno == ENOTSUP || errno == EINVAL || errno == ENOTTY ? fsync(fd) : -1;
}

/* Pages that are cached already are still served from there. The count of bytes from storage shows
 * when that happened. */
int files_bypass_cache(int fd)
{
    return fcntl(fd, F_NOCACHE, 1) < 0 ? -1 : 0;
}

void files_drop_cached_pages(int fd, int64_t offset, int64_t length)
{
    struct stat status;
    if (fstat(fd, &status) || offset >= status.st_size)
        return;
    int64_t rest = status.st_size - offset;
    size_t size = (size_t)(length && length < rest ? length : rest);
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, offset);
    if (mapping == MAP_FAILED)
        return;
    msync(mapping, size, MS_INVALIDATE);
    munmap(mapping, size);
}

/* The call leaves the file's size alone, and Linux's does not. */
void files_reserve_space(int fd, int64_t size)
{
    fstore_t store = {.fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = size};
    if (fcntl(fd, F_PREALLOCATE, &store) == 0)
        ftruncate(fd, size);
}

struct disk_info disk_describe(struct arena *arena, const char *directory)
{
    struct statfs status;
    struct disk_info disk = {.device_bytes = NAN};
    if (statfs(directory, &status))
        return disk;
    disk.mount = arena_printable(arena, arena_strdup(arena, status.f_mntonname));
    disk.device = arena_printable(arena, arena_strdup(arena, status.f_mntfromname));
    disk.file_system = arena_strdup(arena, status.f_fstypename);
    disk.remote = !(status.f_flags & MNT_LOCAL);
    return disk;
}

/* Pages that a file backs count as free, as they do on Linux. */
struct memory memory_measure(const char *root)
{
    struct memory memory = {(int64_t)uv_get_total_memory(), (int64_t)uv_get_free_memory(), false};
    vm_statistics64_data_t pages;
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    mach_port_t host = mach_host_self();
    if (host_statistics64(host, HOST_VM_INFO64, (host_info64_t)&pages, &count) == KERN_SUCCESS)
        memory.available += (int64_t)pages.external_page_count * getpagesize();
    mach_port_deallocate(mach_task_self(), host);
    return memory;
}

static bool read_usage(int pid, struct rusage_info_v2 *usage)
{
    *usage = (struct rusage_info_v2){0};
    return proc_pid_rusage(pid, RUSAGE_INFO_V2, (rusage_info_t *)usage) == 0;
}

int64_t process_private_bytes(const struct process *process)
{
    struct rusage_info_v2 usage;
    read_usage(process->pid, &usage);
    return (int64_t)usage.ri_phys_footprint;
}

/* In bytes here, where other systems count KiB. */
int64_t self_peak_resident_bytes(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

void self_add_io_usage(struct io_usage *sum, enum usage_sign sign)
{
    struct rusage_info_v2 usage;
    sum->storage_unknown |= !read_usage(getpid(), &usage);
    sum->calls_unknown = true;
    sum->storage_read_bytes += sign * (int64_t)usage.ri_diskio_bytesread;
    sum->storage_write_bytes += sign * (int64_t)usage.ri_diskio_byteswritten;
}

void digest_sha256(const void *bytes, size_t length, unsigned char *digest)
{
    CC_SHA256(bytes, (CC_LONG)length, digest);
}
