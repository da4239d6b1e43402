/* A phase of elbencho as all of its outputs describe it. elbencho_table.c and elbencho_files.c read
 * phases, and elbencho.c makes runs of them. */
#pragma once

#include "imports/report_text.h"

enum elbencho_figure {
    ELBENCHO_ENTRY_RATE, /* of files, directories or objects */
    ELBENCHO_IOPS,
    ELBENCHO_BYTE_RATE,
    ELBENCHO_ENTRIES,
    ELBENCHO_BYTES,
    ELBENCHO_FIGURE_COUNT,
};

/* When the fastest thread had done its share, and when the slowest had. */
enum elbencho_column { ELBENCHO_FIRST, ELBENCHO_LAST, ELBENCHO_COLUMN_COUNT };

/* A figure that the output lacks is NaN. Latencies are in nanoseconds, under the names that a run's
 * have. */
struct elbencho_work {
    double figures[ELBENCHO_FIGURE_COUNT][ELBENCHO_COLUMN_COUNT];
    struct figures io_latency;
    struct figures entry_latency;
};

struct elbencho_phase {
    const char *operation;
    struct strings command; /* empty if it is not known */
    const char *settings;   /* optional: what its name has if the command is not known */
    const char *series;     /* one short line. Phases of one name that share it are one run */
    double time_ns[ELBENCHO_COLUMN_COUNT];
    double cpu_percent;
    struct elbencho_work work;
    struct elbencho_work reads; /* of a phase that mixes them with writes */
};

/* Its figures are NaN. */
struct elbencho_phase elbencho_phase_of(const char *operation);
/* `key` is min, avg, max or a percentage. Others are ignored. */
void elbencho_set_latency(struct arena *arena, struct figures *latency, const char *key, double ns);
/* `previous` is the operation before, which this updates. The time must have been checked. */
int elbencho_add_phase(struct reading *reading, const struct elbencho_phase *phase,
                       struct short_text *previous);
int elbencho_add_failure(struct reading *reading, const struct elbencho_phase *phase,
                         const char *reason);
/* Takes 2026-08-12T14:21:31-0400. The first date of a file counts. Accepts NULL. */
void elbencho_set_time(struct reading *reading, const char *text);
