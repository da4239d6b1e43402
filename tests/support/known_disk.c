/* A FUSE file system that behaves as it is told, so that tests know the right answer. It keeps its
 * files in a directory, and slows down only direct I/O and fdatasync, so test files are made at
 * full speed. Usage: known-disk SOURCE MOUNT_POINT [-o NAME=NUMBER]... */

#define FUSE_USE_VERSION 31

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define DIRECT_HANDLE (UINT64_C(1) << 32)
#define MICROSECONDS 1000000L
/* A request may use time that went unused this recently, so a busy machine still gets the limit. */
#define SLACK_US 20000L

/* Bytes count from the last time that a file was opened for direct I/O. */
static struct behaviour {
    long latency_us;
    long sync_us;
    long bytes_per_second; /* for all clients together */
    long cliff_bytes;
    long cliff_bytes_per_second;
    long stall_bytes; /* everything stops once, after so many */
    long stall_us;
} behaviour;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long moved;
static long free_at_us;

static long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * MICROSECONDS + now.tv_nsec / 1000;
}

static void sleep_until(long time_us)
{
    struct timespec until = {time_us / MICROSECONDS, time_us % MICROSECONDS * 1000};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

static long later(long a, long b)
{
    return a > b ? a : b;
}

static void take_time(const struct fuse_file_info *file, size_t size)
{
    if (!(file->fh & DIRECT_HANDLE))
        return;
    long began_us = now_us();
    pthread_mutex_lock(&lock);
    bool past_cliff = behaviour.cliff_bytes && moved >= behaviour.cliff_bytes;
    long speed = past_cliff ? behaviour.cliff_bytes_per_second : behaviour.bytes_per_second;
    if (moved < behaviour.stall_bytes && moved + (long)size >= behaviour.stall_bytes)
        free_at_us = began_us + behaviour.stall_us;
    moved += (long)size;
    free_at_us =
        later(free_at_us, began_us - SLACK_US) + (speed ? (long)size * MICROSECONDS / speed : 0);
    long ends_us = later(free_at_us, began_us + behaviour.latency_us);
    pthread_mutex_unlock(&lock);
    sleep_until(ends_us);
}

/* The process works in the source directory. */
static const char *own(const char *path)
{
    return path[1] ? path + 1 : ".";
}

static int checked(long result)
{
    return result < 0 ? -errno : (int)result;
}

static int descriptor(const struct fuse_file_info *file)
{
    return (int)(file->fh % DIRECT_HANDLE);
}

static int disk_create(const char *path, mode_t mode, struct fuse_file_info *file)
{
    int fd = open(own(path), file->flags & ~(O_DIRECT | O_SYNC), mode);
    if (fd < 0)
        return -errno;
    file->fh = (uint64_t)fd | (file->flags & O_DIRECT ? DIRECT_HANDLE : 0);
    pthread_mutex_lock(&lock);
    moved = file->flags & O_DIRECT ? 0 : moved;
    pthread_mutex_unlock(&lock);
    return 0;
}

static int disk_open(const char *path, struct fuse_file_info *file)
{
    return disk_create(path, 0, file);
}

static int disk_read(const char *path, char *data, size_t size, off_t offset,
                     struct fuse_file_info *file)
{
    take_time(file, size);
    return checked(pread(descriptor(file), data, size, offset));
}

static int disk_write(const char *path, const char *data, size_t size, off_t offset,
                      struct fuse_file_info *file)
{
    take_time(file, size);
    return checked(pwrite(descriptor(file), data, size, offset));
}

static int disk_fsync(const char *path, int data_only, struct fuse_file_info *file)
{
    sleep_until(now_us() + (data_only ? behaviour.sync_us : 0));
    return 0;
}

static int disk_release(const char *path, struct fuse_file_info *file)
{
    return checked(close(descriptor(file)));
}

static int disk_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
    return checked(file ? fstat(descriptor(file), status) : lstat(own(path), status));
}

static int disk_readdir(const char *path, void *list, fuse_fill_dir_t add, off_t offset,
                        struct fuse_file_info *file, enum fuse_readdir_flags flags)
{
    DIR *directory = opendir(own(path));
    if (!directory)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(directory));)
        add(list, entry->d_name, NULL, 0, (enum fuse_fill_dir_flags){0});
    return checked(closedir(directory));
}

static int disk_mkdir(const char *path, mode_t mode)
{
    return checked(mkdir(own(path), mode));
}

static int disk_rmdir(const char *path)
{
    return checked(rmdir(own(path)));
}

static int disk_unlink(const char *path)
{
    return checked(unlink(own(path)));
}

static int disk_rename(const char *from, const char *to, unsigned flags)
{
    return checked(renameat2(AT_FDCWD, own(from), AT_FDCWD, own(to), flags));
}

static int disk_chmod(const char *path, mode_t mode, struct fuse_file_info *file)
{
    return checked(chmod(own(path), mode));
}

static int disk_truncate(const char *path, off_t size, struct fuse_file_info *file)
{
    return checked(truncate(own(path), size));
}

static int disk_utimens(const char *path, const struct timespec times[2],
                        struct fuse_file_info *file)
{
    return checked(utimensat(AT_FDCWD, own(path), times, 0));
}

static int disk_statfs(const char *path, struct statvfs *status)
{
    return checked(statvfs(".", status));
}

#define OPTION(name)                                                                               \
    {                                                                                              \
#name "=%ld", offsetof(struct behaviour, name), 0                                          \
    }

int main(int argc, char **argv)
{
    static const struct fuse_opt options[] = {OPTION(latency_us),
                                              OPTION(sync_us),
                                              OPTION(bytes_per_second),
                                              OPTION(cliff_bytes),
                                              OPTION(cliff_bytes_per_second),
                                              OPTION(stall_bytes),
                                              OPTION(stall_us),
                                              FUSE_OPT_END};
    static const struct fuse_operations operations = {.create = disk_create,
                                                      .open = disk_open,
                                                      .read = disk_read,
                                                      .write = disk_write,
                                                      .fsync = disk_fsync,
                                                      .release = disk_release,
                                                      .getattr = disk_getattr,
                                                      .readdir = disk_readdir,
                                                      .mkdir = disk_mkdir,
                                                      .rmdir = disk_rmdir,
                                                      .unlink = disk_unlink,
                                                      .rename = disk_rename,
                                                      .chmod = disk_chmod,
                                                      .truncate = disk_truncate,
                                                      .utimens = disk_utimens,
                                                      .statfs = disk_statfs};
    struct fuse_args arguments = FUSE_ARGS_INIT(argc - 2, argv + 2);
    if (argc < 3 || chdir(argv[1]) || fuse_opt_parse(&arguments, &behaviour, options, NULL))
        return 2;
    struct fuse *fuse = fuse_new(&arguments, &operations, sizeof operations, NULL);
    return !fuse || fuse_mount(fuse, argv[2]) || fuse_loop_mt(fuse, 0);
}
