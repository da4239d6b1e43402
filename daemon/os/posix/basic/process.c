/* This process, without /proc. */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <stdlib.h>
#include <unistd.h>

/* The peak cannot be lowered, so growth counts from the highest that it has been. */
int64_t self_reset_peak_resident(void)
{
    return self_peak_resident_bytes();
}

/* Nothing here makes a process die with its parent. A worker that is left ends with its sample. */
int self_become_expendable(int parent)
{
    errno = ESRCH;
    return getppid() == parent ? 0 : -1;
}

void self_sleep_until(int64_t time_ns)
{
    for (int64_t left; (left = time_ns - clock_steady_ns()) > 0;)
        nanosleep(&(struct timespec){left / SECOND, left % SECOND}, NULL);
}

const char *self_libc_version(const char **name)
{
    return NULL;
}
