/* io_uring set-up. liburing is optional at build time, and the kernel may refuse it at run time. */
#pragma once

/* Why io_uring cannot be used here, or NULL. */
const char *ring_obstacle(void);

#ifdef HAVE_LIBURING
#include <liburing.h>

/* The ring belongs to the calling thread. */
void ring_init(struct io_uring *ring, unsigned entries);
void ring_submit_and_wait(struct io_uring *ring, unsigned completions);
#endif
