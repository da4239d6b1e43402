/* A case is one combination of settings: what is measured, and how. */
#pragma once

#include "model/record.h"

/* In each of these enums, 0 means that the setting does not apply to the case. */
enum cache_mode { CACHE_WARM = 1, CACHE_COLD, CACHE_DIRECT };
enum access_order { ACCESS_SEQUENTIAL = 1, ACCESS_RANDOM };
enum fsync_mode { FSYNC_NONE = 1, FSYNC_FILE, FSYNC_CHUNK };
enum buffer_mode { BUFFER_KEEP = 1, BUFFER_FREE, BUFFER_CONCAT, BUFFER_CONCAT_FREE, BUFFER_REUSE };
enum encoding { ENCODING_NONE = 1, ENCODING_UTF8 };
/* The words that some settings take in place of a number. The number is then 0. */
enum concurrency_word { CONCURRENCY_UNBOUNDED = 1 };
enum pool_word { POOL_MATCH = 1 };
enum chunk_word { CHUNK_WHOLE = 1, CHUNK_AUTO };

/* The fields are the settings that several workloads share, and are 0 where they do not apply. A
 * workload reads its own settings from the map, into a struct of its own. */
struct bench_case {
    struct map settings; /* all of them, in stored form; empty for an imported run */
    const char *workload;
    const char *runtime;
    const char *strategy;
    const char *target;
    const char *corpus;
    struct integers file_sizes;
    int64_t copies;
    int64_t passes;
    int64_t concurrency;
    int64_t pool_size;
    int64_t chunk_size;
    int64_t buffer_offset;
    int64_t warmup_iterations;
    int64_t warmup_ns;
    enum concurrency_word concurrency_word;
    enum pool_word pool_word;
    enum chunk_word chunk_word;
    enum access_order access;
    enum fsync_mode fsync;
    enum buffer_mode buffer;
    enum encoding encoding;
    enum cache_mode cache;
    bool huge_pages;
    bool latency;
};

extern const struct record_type bench_case_type;
extern const char *const cache_mode_names[];

/* Of one pass over a case's files. Sums stop at INT64_MAX. */
struct file_totals {
    int64_t count;
    int64_t bytes;
    int64_t largest;
};

/* Of the files that `file_sizes` and `copies` describe. */
struct file_totals case_file_totals(const struct bench_case *bench);

/* A case of a job, with its names. */
struct planned_case {
    struct bench_case bench;
    const char *label;
    const char *unsupported; /* why no machine could run it, or NULL */
    const char *series_key;
    const char *name;
    const char *work;
    const char *title;
};
DEFINE_LIST(planned_cases, struct planned_case);

extern const struct record_type planned_case_type;
