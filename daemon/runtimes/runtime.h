/* The kinds of program that execute cases. Code outside a runtime's folder asks this table, and
 * never tests a name. */
#pragma once

#include "workloads/workload.h"

struct runtime_workload {
    const char *workload;
    const struct strategy_info *strategies; /* ends with an empty entry */
};

/* Its paths are relative to the directory that holds benchd-worker. */
struct runtime_type {
    const char *name;
    const char *title; /* as its makers write it */
    unsigned traits;
    /* Ends with an empty entry. NULL for the native strategies, which each workload lists. */
    const struct runtime_workload *workloads;

    const char *program;       /* NULL for one that is looked for on PATH */
    const char *commands;      /* its names there, separated by spaces */
    const char *flags;         /* optional; separated by spaces */
    const char *profile_flags; /* optional: make it name its functions for perf */
    const char *script;        /* optional */
    const char *packages;      /* optional: a folder whose changes may change what it can run */
    /* Only for a kind of which --runtime may name other programs: the characters that their answer
     * to --version may start with. */
    const char *version_starts;

    const char *missing_help;  /* optional: what to do when the program is not there */
    const char *out_of_memory; /* optional: what the program prints when it dies of that */
    int64_t start_ns;          /* about how long it takes to start */
};

/* In the order of list.def. Ends with NULL. The first one starts the others. */
extern const struct runtime_type *const runtime_types[];

/* A name that is not a type's own is taken to come from --runtime, and to be a Node.js. */
const struct runtime_type *runtime_type_of(const char *name);
/* `kinds` is as in struct offers. */
const struct runtime_type *runtime_type_among(struct map kinds, const char *name);
const struct runtime_type *case_runtime(const struct bench_case *bench);
/* Ends with an empty entry. */
const struct strategy_info *runtime_strategies(const struct runtime_type *runtime,
                                               const struct workload_type *workload);
/* The distinct names of one runtime's strategies for one workload. NULL stands for all. */
struct strings strategy_names(struct arena *arena, const struct runtime_type *runtime,
                              const struct workload_type *workload);

/* NULL when the case's runtime has no such strategy for its workload. */
const struct strategy_info *case_strategy(const struct bench_case *bench);
unsigned case_traits(const struct bench_case *bench);
