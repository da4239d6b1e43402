/* What the whole machine has done since boot. Linux only. */
#pragma once

#include <stdint.h>

struct activity {
    int64_t cpu_ns;   /* in programs and the kernel's threads; counted in ticks of 10 ms */
    int64_t steal_ns; /* that a hypervisor gave to others */
    int64_t io_bytes; /* to and from block devices */
};

/* Less the calling thread's own CPU time. */
struct activity activity_of_others(void);
