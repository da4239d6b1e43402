/* The figures by which runs can be compared. A new metric is a row at the end of the table in
 * metric.c. Each counter of a run is a metric too, under a name with COUNTER_PREFIX. */
#pragma once

#include "base/error.h"
#include "model/quantity.h"
#include "model/run.h"

#define COUNTER_PREFIX "counter:"

struct metric {
    const char *name;
    const char *unit;
    /* Its value in each sample, or none if the run did not record it. NULL reads `figure`. */
    struct numbers (*samples)(struct arena *arena, const struct metric *metric,
                              const struct run *run);
    /* Optional: the one value that a run gives for all its samples together, or NaN. */
    double (*stated)(const struct metric *metric, const struct run *run);
    const char *figure;          /* one of the run's sample figures, or NULL for its time */
    const char *aliases;         /* optional: other names for it, separated by spaces */
    const char *percentile;      /* of a latency: its name among the run's */
    enum io_direction direction; /* optional: only runs that move data that way have it */
    bool higher_is_better;
    bool is_counter;
};
DEFINE_LIST(metric_list, const struct metric *);

/* Ends with an empty entry. */
extern const struct metric metric_table[];
/* Time. It is the metric of a claim that names none, and the main metric of most runs. */
#define DEFAULT_METRIC (&metric_table[0])

/* By its name or an alias, or NULL. Any counter's name is known, and makes a metric in `arena`. */
const struct metric *metric_find(struct arena *arena, const char *name);
/* The same, but it explains a failure. */
const struct metric *metric_parse(struct arena *arena, const char *name, const char *field,
                                  enum error_kind kind, struct error *error);
/* Of the table. */
struct strings metric_names(struct arena *arena);
/* A counter with the unit and the better direction that the run's tool gave it. */
const struct metric *metric_as_in(struct arena *arena, const struct metric *metric,
                                  const struct run *run);

/* Those that have a value in the run: from the table, and then an imported run's counters. */
struct metric_list metrics_of_run(struct arena *arena, const struct run *run);

/* What a run is judged by unless a request names a metric. That is time, but an imported result
 * that has none, such as a size, goes by the first metric that it has. */
const struct metric *metric_main(struct arena *arena, const struct run *run);
/* Whether it has a value in its main metric. */
bool run_has_result(const struct run *run);

/* Adds the names of the run's metrics that the list lacks, until it has 500. */
void metric_names_add(struct arena *arena, struct strings *names, const struct run *run);

/* The metrics that a request asks for. */
struct metric_choice {
    const char *name;        /* as a reply shows it */
    struct metric_list list; /* empty for all */
    bool all;
    bool main; /* none was named, so each run goes by its main metric */
};

struct metric_choice metric_choice_of(struct arena *arena, const struct metric *metric);
/* The choice of a request that names no metric. */
struct metric_choice metric_choice_main(struct arena *arena);
/* For that choice, lists and names the main metrics of the runs. Any other stays as it is. */
struct metric_choice metric_choice_among(struct arena *arena, struct metric_choice choice,
                                         const struct run *const *runs, size_t count);
/* The choice's list, or all that the run has. The latter leaves out those that only repeat another,
 * as read_iops repeats iops. */
struct metric_list metrics_chosen(struct arena *arena, struct metric_choice choice,
                                  const struct run *run);
/* Whether the two read the same figure. Accepts NULL. */
bool metric_is_like(const struct metric *metric, const struct metric *other);
/* Whether it can only repeat another. */
bool metric_is_repeat(const struct metric *metric);
enum better metric_better(const struct metric *metric);
/* "WHO has METRIC", where `who` starts with "no". It adds how to record the metric, if it can. */
const char *metric_absence(struct arena *arena, const struct metric *metric, const char *who);

/* The list may be the run's own, so it must not be changed. */
struct numbers metric_samples(struct arena *arena, const struct metric *metric,
                              const struct run *run);
/* Whether the run has samples of it, or had until they were dropped. */
bool metric_is_sampled(const struct metric *metric, const struct run *run);
/* What the run states for all its samples together, or NaN. */
double metric_stated(const struct metric *metric, const struct run *run);
/* The median of the samples, or else what the run states. */
double metric_median(const struct metric *metric, const struct run *run);
struct estimate metric_estimate(const struct metric *metric, const struct run *run);
/* Its figures are NaN when the list has no such metric. */
struct estimate estimate_named(struct estimates metrics, const char *name);
/* Sets the run's `metrics`. */
void run_add_metrics(struct arena *arena, void *run);
/* Of each metric and each counter that has samples. */
struct estimates metrics_from_samples(struct arena *arena, const struct run *run);
