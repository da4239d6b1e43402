/* A load on the daemon's side, and the settings that both sides read. */
#pragma once

#include "workloads/workload.h"

/* The shared settings that make a case a load when they are not at their default. */
#define LOAD_SETTINGS " duration max_passes steady_state submitters rate chunk_mix distribution"

#define USUAL_CHUNK (256 * KIB)

/* Empty without `chunk_mix`. */
struct weighted_sizes load_chunk_mix(struct arena *arena, const struct bench_case *bench);
/* 0 for any other distribution. */
double load_zipf_theta(const struct bench_case *bench);

/* The time that a chunk takes up under `rate`. Both are 0 without one. */
struct pace {
    double ns_per_chunk;
    double ns_per_byte;
};

/* Of each of so many submitters. */
struct pace load_pace(const struct bench_case *bench, int64_t submitters);

/* For the table of a workload whose cases may be loads. */
unsigned load_adjust_traits(const struct bench_case *bench, unsigned traits);
struct conflict load_find_conflict(const struct bench_case *bench, unsigned traits);
/* Corrects the needs that the same work has when it is no load. */
struct workload_needs load_estimate(const struct bench_case *bench, unsigned traits,
                                    struct file_totals files, struct workload_needs needs);
int load_check_sample(const struct bench_case *bench, struct file_totals files,
                      const struct sample *sample, struct error *error);
