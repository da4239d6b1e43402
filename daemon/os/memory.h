/* How much memory this process and its children may have, by the machine and by their cgroups. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct memory {
    int64_t total;
    int64_t available; /* now, counting page cache as free */
    bool limited_by_cgroup;
};

/* `root` is put before /proc and /sys: "" for the real ones. */
struct memory memory_measure(const char *root);
/* How often the kernel has killed a process for memory since boot. */
int64_t memory_count_kills(void);
