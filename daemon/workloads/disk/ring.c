#include "workloads/disk/ring.h"

#include "worker/work.h"

#include <string.h>

#ifdef HAVE_LIBURING

const char *ring_obstacle(void)
{
    struct io_uring ring;
    int failure = io_uring_queue_init(1, &ring, 0);
    if (failure)
        return xasprintf(
            "the kernel refuses io_uring (%s); check the sysctl kernel.io_uring_disabled, "
            "and a container's seccomp profile",
            strerror(-failure));
    io_uring_queue_exit(&ring);
    return NULL;
}

void ring_init(struct io_uring *ring, unsigned entries)
{
    /* Promising a single thread spares the kernel its locks and interrupts, from Linux 6.1. */
    int failure =
        io_uring_queue_init(entries, ring, IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN);
    if (failure == -EINVAL)
        failure = io_uring_queue_init(entries, ring, 0);
    if (failure)
        protocol_fail(RUN_UNSUPPORTED, "cannot set up an io_uring of %u entries: %s", entries,
                      strerror(-failure));
}

void ring_check(int result)
{
    if (result < 0 && result != -EINTR && result != -EAGAIN && result != -EBUSY && result != -ETIME)
        protocol_fail_call("submit to", "io_uring", -result);
}

#else

const char *ring_obstacle(void)
{
    if (!string_is(machine_system(), "linux"))
        return "only Linux has io_uring";
    return "benchd was built without liburing; install liburing-dev and build again";
}

#endif
