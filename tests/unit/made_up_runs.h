/* Runs with known samples, for the tests of the analysis. */
#pragma once

#include "analysis/matrix.h"

/* What these functions make lives here until the tests end. */
extern struct arena test_arena;

#define RUNS(...)                                                                                  \
    ((struct runs){.items = (struct run[]){__VA_ARGS__},                                           \
                   .count = COUNT_OF(((struct run[]){__VA_ARGS__}))})

/* A run of job "j1" on machine "m1" that is done. Its samples lie 1 ns apart around the median. */
struct run made_up_run(const char *name, double median, size_t samples);
/* The same with ten samples, for the one case of a spec. It has the names that the plan gives. */
struct run made_up_case(const char *spec, double median);
struct run run_in(const char *job_id, const char *machine, struct run run);
struct run run_that_failed(struct run run);
struct map parsed_spec(const char *spec);

/* The samples of time, read as if more were better. */
extern const struct metric score_metric;
extern const struct history_source no_history;

#define ONLY(metric) metric_choice_of(&test_arena, metric)

const char *joined(struct strings list);
/* As a client would get it. */
const char *reply_of(const struct record_type *type, const void *record);
