/* What every use of io_uring shares. liburing is optional, and the kernel may refuse it. */
#pragma once

#include "os/os.h"

enum { DEEPEST_QUEUE = 32768 }; /* the kernel's limit */

/* Why there is no io_uring here, or NULL. */
const char *ring_obstacle(void);

#ifdef HAVE_LIBURING
#include <liburing.h>

/* The ring belongs to the calling thread. */
void ring_init(struct io_uring *ring, unsigned entries);
/* Takes the result of submitting or waiting, and fails unless that is worth another try. */
void ring_check(int result);

/* Queues the call, and gives its entry so that flags can be set. */
static inline struct io_uring_sqe *ring_add(struct io_uring *ring, struct aio_call call)
{
    struct io_uring_sqe *entry = io_uring_get_sqe(ring);
    if (call.kind >= CALL_FSYNC)
        io_uring_prep_fsync(entry, call.fd,
                            call.kind == CALL_FDATASYNC ? IORING_FSYNC_DATASYNC : 0);
    else
        io_uring_prep_rw(call.kind == CALL_WRITE ? IORING_OP_WRITE : IORING_OP_READ, entry, call.fd,
                         call.data, (unsigned)call.length, (uint64_t)call.offset);
    io_uring_sqe_set_data64(entry, (uint64_t)call.tag);
    return entry;
}
#endif
