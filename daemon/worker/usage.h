/* What the kernel has counted for this process, all threads together. */
#pragma once

#include "base/json.h"

enum usage_counter {
    USAGE_USER_CPU_NS,
    USAGE_SYSTEM_CPU_NS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_VOLUNTARY_SWITCHES,
    USAGE_INVOLUNTARY_SWITCHES,
    USAGE_READ_CALLS,
    USAGE_WRITE_CALLS,
    USAGE_STORAGE_READ_BYTES,
    USAGE_STORAGE_WRITE_BYTES,
    USAGE_COUNTERS,
};

/* Sums over the stretches between a `begin` and its `end`. Starts zeroed. */
struct usage {
    int64_t totals[USAGE_COUNTERS];
    bool counting_cpu;
    bool io_unknown;
};

/* CPU, faults and switches. Starting or stopping twice does nothing. */
void usage_start_cpu(struct usage *usage);
void usage_stop_cpu(struct usage *usage);
/* Calls and storage reads, which releasing memory between iterations does not change. */
void usage_begin_io(struct usage *usage);
void usage_end_io(struct usage *usage);
json_t *usage_to_json(const struct usage *usage);

int64_t usage_resident_bytes(void);
/* VmHWM, because ru_maxrss would carry the daemon's own peak through exec. */
int64_t usage_peak_resident_bytes(void);
/* Forgets the memory that parsing the request took. */
void usage_reset_peak(void);
