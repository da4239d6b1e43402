/* Counts a load's chunks and their latencies: in all, and for each interval of its timeline. The
 * memory depends on the number of intervals, and not on how long they are. */
#pragma once

#include "worker/work.h"

struct counts {
    int64_t bytes;
    int64_t chunks;
    struct histogram latencies;
};

enum { READS, WRITES, DIRECTIONS };

/* What all submitters share. */
struct recording {
    pthread_mutex_t lock;
    struct counts totals[DIRECTIONS];
    int64_t submitters;
    int64_t began_ns;
    int64_t ended_ns;
    int64_t interval_ns;
    int64_t interval_count;
    struct open_interval *intervals;
    struct timeline_point *points;
};

/* One submitter's part, which needs no lock until its interval ends. */
struct recorder {
    struct recording *recording;
    int64_t interval;
    int64_t interval_ends_ns;
    struct counts counts[DIRECTIONS];
};

/* Forgets what it has. Without a duration there is no timeline. */
void recording_reset(struct recording *recording, int64_t submitters, int64_t duration_ns,
                     int64_t intervals);
void recording_report(struct arena *arena, const struct recording *recording,
                      struct sample *sample);

/* Once `began_ns` of the recording is set. */
void recorder_begin(struct recorder *recorder, struct recording *recording);
/* Hands its counts over, and moves on to the interval that holds this time. */
void recorder_advance(struct recorder *recorder, int64_t now_ns);
