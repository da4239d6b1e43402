#include "worker/ring.h"

#include "worker/protocol.h"

#ifdef HAVE_LIBURING

#include <stdio.h>
#include <string.h>

const char *ring_obstacle(void)
{
    static char reason[256];
    struct io_uring ring;
    int failure = io_uring_queue_init(1, &ring, 0);
    if (!failure) {
        io_uring_queue_exit(&ring);
        return NULL;
    }
    snprintf(reason, sizeof reason,
             "the kernel refuses io_uring (%s); check the sysctl kernel.io_uring_disabled, and a "
             "container's seccomp profile",
             strerror(-failure));
    return reason;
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

void ring_submit_and_wait(struct io_uring *ring, unsigned completions)
{
    int result = io_uring_submit_and_wait(ring, completions);
    if (result < 0 && result != -EINTR && result != -EAGAIN && result != -EBUSY)
        protocol_fail_call("submit to", "io_uring", -result);
}

#else

const char *ring_obstacle(void)
{
    return "benchd was built without liburing; install liburing-dev and build again";
}

#endif
