#include "os/activity.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "os/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPT, SOFT_INTERRUPT, STEAL, COLUMNS };

struct activity activity_of_others(void)
{
    char *times = files_dup_content("/proc/stat");
    char *paging = files_dup_content("/proc/vmstat");
    int64_t ticks[COLUMNS] = {0};
    char *at = times && string_starts_with(times, "cpu ") ? times + strlen("cpu ") : NULL;
    for (int column = 0; at && column < COLUMNS; column++)
        ticks[column] = strtoll(at, &at, 10);
    struct timespec own;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);

    /* Interrupts are left out: those of a disk are the sample's own doing. */
    int64_t tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    struct activity activity = {
        .cpu_ns = (ticks[USER] + ticks[NICE] + ticks[SYSTEM]) * tick_ns - own.tv_sec * SECOND -
                  own.tv_nsec,
        .steal_ns = ticks[STEAL] * tick_ns,
        .io_bytes =
            (files_parse_field(paging, "pgpgin") + files_parse_field(paging, "pgpgout")) * KIB,
    };
    free(paging);
    free(times);
    return activity;
}
