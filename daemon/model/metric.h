/* The figures by which runs can be compared. A new metric is a row of the table in metric.c. */
#pragma once

#include "model/run.h"

struct metric {
    const char *name;
    const char *unit;
    bool higher_is_better;
    /* Its value in each sample, or none if the run did not record it. NULL reads `figure`. */
    struct numbers (*samples)(struct arena *arena, const struct metric *metric,
                              const struct run *run);
    /* Optional: its median in a run that has no samples of it, or NaN. */
    double (*stated)(const struct metric *metric, const struct run *run);
    const char *figure;  /* one of the run's sample figures, or NULL for its time */
    const char *aliases; /* optional: other names that a query may use, separated by spaces */
};

/* Ends with an empty entry. */
extern const struct metric metrics[];
/* The metric of a comparison or a claim that names none. */
#define DEFAULT_METRIC (&metrics[0])

/* NULL for an unknown name. */
const struct metric *metric_find(const char *name);
struct strings metric_names(struct arena *arena);
/* The list may be the run's own, so it must not be changed. */
struct numbers metric_samples(struct arena *arena, const struct metric *metric,
                              const struct run *run);
double metric_median(const struct metric *metric, const struct run *run);
