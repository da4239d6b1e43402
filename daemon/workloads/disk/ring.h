/* What every use of io_uring shares. liburing is optional, and the kernel may refuse it. */
#pragma once

enum { DEEPEST_QUEUE = 32768 }; /* the kernel's limit */

/* Why there is no io_uring here, or NULL. */
const char *ring_obstacle(void);

#ifdef HAVE_LIBURING
#include <liburing.h>

/* The ring belongs to the calling thread. */
void ring_init(struct io_uring *ring, unsigned entries);
/* Takes the result of submitting or waiting, and fails unless that is worth another try. */
void ring_check(int result);
#endif
