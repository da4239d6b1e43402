/* A job's runs against the best of those that did the same work. */
#pragma once

#include "model/comparison.h"
#include "model/metric.h"

struct place {
    const char *run_id;
    int64_t position; /* among the job's runs */
    int64_t rank;     /* NONE for a run that is not done */
    /* Against the best run. Both are NULL for that run, and for a run without a rank. */
    struct contrast *contrast;
    struct causes *causes;
};
DEFINE_LIST(places, struct place);

struct ranking {
    const char *work;
    const char *machine;
    struct places rows; /* from the best to the worst, and then the runs that are not done */
};
DEFINE_LIST(rankings, struct ranking);

extern const struct record_type ranking_type;

/* One ranking for each work, in the order of the cases. */
struct rankings rankings_of(struct arena *arena, struct runs runs, const struct metric *metric);
