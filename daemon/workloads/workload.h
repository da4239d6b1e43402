/* What the daemon needs to know about a workload. Code outside a workload's folder asks this table,
 * and never tests a name. worker/work.h has the side that runs in the worker. */
#pragma once

#include "model/sample.h"
#include "os/os.h"
#include "workloads/setting.h"

/* The traits of a case are those of its workload, its runtime and its strategy together. Rules
 * about settings test these. */
enum trait {
    TRAIT_CONCURRENT = 1 << 0,   /* takes `concurrency` */
    TRAIT_POOLED = 1 << 1,       /* runs on libuv's thread pool */
    TRAIT_STREAMS = 1 << 2,      /* delivers small chunks, joined by default */
    TRAIT_SPLITS_FILES = 1 << 3, /* `concurrency` counts chunks, not files */
    TRAIT_MAPS_FILES = 1 << 4,
    TRAIT_CHOOSES = 1 << 5,       /* picks its own mechanism */
    TRAIT_COARSE_TIMERS = 1 << 6, /* waits are whole milliseconds */
    TRAIT_NATIVE = 1 << 7,        /* controls its own buffers and system calls */
    TRAIT_OWN_CODEC = 1 << 8,     /* compresses with its language's library, as a stream */
    TRAIT_READS_FILES = 1 << 9,   /* its files must exist beforehand, with their content */
    TRAIT_MAKES_FILES = 1 << 10,  /* it makes its files itself */
    TRAIT_QUEUES = 1 << 11,       /* hands its chunks to the kernel without waiting for each */
    TRAIT_CHANGES_FILES =
        1 << 12,          /* it writes into files of its job's own, which exist beforehand */
    TRAIT_LOAD = 1 << 13, /* workloads/load/ does the work */
    TRAIT_SYNCS_IF_ASKED = 1 << 14, /* `fsync` is `none` by default */
    TRAIT_NEVER_SYNCS = 1 << 15,
    TRAIT_RUNS_CODE = 1 << 16,  /* a project's commands do the work */
    TRAIT_CHUNKED = 1 << 17,    /* takes `chunk_size` even without `buffer` */
    TRAIT_OWN_CHUNKS = 1 << 18, /* its calls choose their own chunks, and bring their own buffers */
    TRAIT_MAY_CLONE = 1 << 19,  /* it lets the file system share blocks in place of copying them */
};

#define TRAITS_OF_QUEUE (TRAIT_CONCURRENT | TRAIT_SPLITS_FILES | TRAIT_QUEUES)
#define TRAITS_OF_EVENT_LOOP (TRAIT_CONCURRENT | TRAIT_POOLED)

struct strategy_info {
    const char *name;
    unsigned traits;
    const char *summary;
    /* The code that is timed, as words: a file under daemon/, or FILE:FUNCTION,FUNCTION. */
    const char *source;
};

/* The unit in which file systems commonly give out space. */
enum { OUTPUT_BLOCK = 4096 };

/* What one iteration of a case takes, at least. */
struct workload_needs {
    int64_t memory_bytes;
    int64_t output_bytes; /* what it writes to the target */
    int64_t output_space; /* what that takes up, in whole blocks */
    double guessed_ns;    /* on a modest machine with an SSD; it may be ten times off */
};

/* Why no machine could honour a case. It is zeroed when one could. */
struct conflict {
    const char *setting; /* the one to change */
    const char *reason;
};

enum block_sharing { BLOCKS_OWN, BLOCKS_UNKNOWN, BLOCKS_SHARED };

/* A worker's output, for its workload to check. */
struct output {
    const struct sample_request *request;
    int files_fd;  /* the request's paths are relative to this directory */
    int output_fd; /* its output directory */
    const struct cancel_token *cancel;
    enum block_sharing *sharing; /* a check of copies raises this */
};

struct workload_type {
    const char *name;
    unsigned traits;
    const char *shared_settings;        /* those of spec/settings.c that it takes, by name */
    const struct setting *own_settings; /* optional; ends with an empty entry */
    /* Ends with an empty entry. The first is the default. */
    const struct strategy_info *native_strategies;
    bool shows_memory_growth; /* reports show that in place of its throughput */
    bool shows_output_size;
    bool runs_on_devices;

    /* Optional: for a workload whose traits depend on a case's settings. */
    unsigned (*adjust_traits)(const struct bench_case *bench, unsigned traits);
    /* Optional: refuses a spec with a case that is past the workload's own limits. */
    int (*check_limits)(const struct bench_case *bench, struct file_totals files,
                        struct error *error);
    /* Optional. */
    struct conflict (*find_conflict)(const struct bench_case *bench, unsigned traits);
    struct workload_needs (*estimate)(const struct bench_case *bench, unsigned traits,
                                      struct file_totals files);
    /* Optional: adds what the runners need beside the case. */
    void (*complete_request)(struct sample_request *request);
    /* Fails unless the work that a sample reports is what the case asks for. */
    int (*check_sample)(const struct bench_case *bench, struct file_totals files,
                        const struct sample *sample, struct error *error);
    /* Optional: checks what the last iteration left. Returns the bytes that it wrote, or -1. */
    int64_t (*check_output)(const struct output *output, struct error *error);
    const char *load_source; /* optional: in place of a strategy's, for a case that is a load */
};

/* In the order of list.def. Ends with NULL. */
extern const struct workload_type *const workloads[];

/* NULL for an unknown name. */
const struct workload_type *workload_find(const char *name);
/* The first that has the trait. */
const struct workload_type *workload_with(enum trait trait);
struct strings workload_names(struct arena *arena);
bool workload_takes(const struct workload_type *workload, const struct setting *setting);

/* The rest is for the workloads themselves. */

/* Fills a workload's struct from the case. A choice becomes an enum with the position of its word,
 * a boolean a bool, and the rest int64_t. */
void workload_read_settings(const struct setting *own_settings, const struct bench_case *bench,
                            void *own);
/* Fails unless the sample reports `expected` of something for each of its iterations. */
int workload_check_count(const struct sample *sample, const char *name, int64_t reported,
                         int64_t expected, struct error *error);
/* Whether a file that a worker made is regular and has that size. After the checked iteration it
 * must also hold what the test file of that size and index does. Returns what is wrong, or NULL. */
const char *workload_check_file(const struct output *output, int directory_fd, const char *name,
                                int64_t size, int64_t index);
/* For a runner that is too slow to work out what test files hold. Fails unless `checksum` is the
 * sum of the CRC-32 of each file in each pass, modulo 2^32. */
int workload_check_checksum(const struct sample_request *request, int64_t checksum,
                            const struct cancel_token *cancel, struct error *error);
/* A check_sample for work in which each pass moves every byte of every file once. */
int workload_check_passes(const struct bench_case *bench, struct file_totals files,
                          const struct sample *sample, struct error *error);
