/* What Linux and Windows offer, and POSIX does not. */

#include "os/os.h"

#include <sys/stat.h>

int aio_check(void)
{
    errno = ENOSYS;
    return -1;
}

struct aio_queue *aio_queue_create(int64_t depth)
{
    errno = ENOSYS;
    return NULL;
}

void aio_queue_add(struct aio_queue *queue, struct aio_call call)
{
}

int64_t aio_queue_send(struct aio_queue *queue)
{
    return -ENOSYS;
}

int64_t aio_queue_finish(struct aio_queue *queue, int64_t wait_ns, struct aio_end *ends)
{
    return -ENOSYS;
}

bool device_is_block(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISBLK(status.st_mode);
}

const bool activity_has_cpu = false;

const char *activity_obstacle(void)
{
    return "benchd cannot see what other processes do on this system";
}

struct activity activity_of_others(void)
{
    return (struct activity){0};
}

void files_expect_reads(int fd, enum read_order order)
{
}

void self_use_exact_timers(void)
{
}

void supervisor_tell(const char *state)
{
}

const char *usage_obstacle(void)
{
    return "this system does not count a process's read and write calls";
}
