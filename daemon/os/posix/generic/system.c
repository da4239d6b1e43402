/* In place of macos/, for any other system. On Linux, it lets the tests run all that macOS shares.
 */

#include "os/posix/basic/system.h"
#include "base/numbers.h"

#include <fcntl.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

enum { USAGE_BLOCK = 512 };

const char system_sync_method[] = "fsync";

const char *machine_system(void)
{
    return "posix";
}

char *machine_dup_boot_id(void)
{
    return NULL;
}

int files_sync(int fd, bool data_only)
{
    return data_only ? fdatasync(fd) : fsync(fd);
}

int files_bypass_cache(int fd)
{
    return fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_DIRECT);
}

void files_drop_cached_pages(int fd, int64_t offset, int64_t length)
{
    posix_fadvise(fd, offset, length, POSIX_FADV_DONTNEED);
}

/* posix_fallocate() would write zeros where the file system cannot reserve space. */
void files_reserve_space(int fd, int64_t size)
{
}

struct disk_info disk_describe(struct arena *arena, const char *directory)
{
    return (struct disk_info){.device_bytes = NAN};
}

struct memory memory_measure(const char *root)
{
    return (struct memory){(int64_t)uv_get_total_memory(), (int64_t)uv_get_free_memory(), false};
}

/* The peak that the worker reports is still held against the limit. */
int64_t process_private_bytes(const struct process *process)
{
    return 0;
}

static struct rusage own_usage(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage;
}

int64_t self_peak_resident_bytes(void)
{
    return own_usage().ru_maxrss * KIB;
}

void self_add_io_usage(struct io_usage *sum, enum usage_sign sign)
{
    struct rusage usage = own_usage();
    sum->calls_unknown = true;
    sum->storage_read_bytes += sign * usage.ru_inblock * USAGE_BLOCK;
    sum->storage_write_bytes += sign * usage.ru_oublock * USAGE_BLOCK;
}
