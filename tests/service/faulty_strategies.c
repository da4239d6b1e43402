/* The real harness with strategies that cheat or crash, under the names of the real ones. */

#include "cmd/registry.h"
#include "workloads/disk/blocking.h"

#include <stdlib.h>

extern const struct strategy read_sync;

enum fault { SKIPS, PRETENDS, CORRUPTS, REPEATS, SKIPS_WHEN_TIMED };

static void move_with_fault(struct work *work, int64_t operation, enum fault fault)
{
    struct transfer transfer;
    transfer_begin(&transfer, work, operation);
    blocking_open(&transfer);
    for (int64_t offset = 0; offset < transfer.file->size; offset += work->chunk_size) {
        bool hit =
            operation == work->operations - 1 && offset == transfer.file->size - work->chunk_size;
        if (hit && (fault == SKIPS || (fault == SKIPS_WHEN_TIMED && !work->checking)))
            continue;
        struct chunk chunk =
            transfer_place(&transfer, work->lanes, hit && fault == REPEATS ? 0 : offset);
        if (hit && fault == CORRUPTS && io_options_of(work)->writes)
            chunk.data[chunk.length - 1] ^= 1;
        if (hit && fault == PRETENDS)
            chunk.filled = chunk.length;
        else
            blocking_move(&transfer, &chunk);
        if (hit && fault == CORRUPTS)
            chunk.data[chunk.length - 1] ^= 4;
        transfer_arrived(&transfer, work->lanes, &chunk);
    }
    blocking_close(&transfer);
    transfer_end(&transfer, work->lanes);
}

#define FAULTY(name, fault)                                                                        \
    static void name##_iterate(struct work *work)                                                  \
    {                                                                                              \
        for (int64_t operation = 0; operation < work->operations; operation++)                     \
            move_with_fault(work, operation, fault);                                               \
    }                                                                                              \
    static const struct strategy name = {.workload = &disk_workload, .iterate = name##_iterate}

FAULTY(skips, SKIPS);
FAULTY(pretends, PRETENDS);
FAULTY(corrupts, CORRUPTS);
FAULTY(repeats, REPEATS);
FAULTY(skips_when_timed, SKIPS_WHEN_TIMED);

static void crash(struct work *work)
{
    (void)work;
    abort();
}

static const struct strategy crashes = {.workload = &disk_workload, .iterate = crash};

const struct registry_entry registry[] = {
    {"read", "sync", &read_sync},
    {"read", "async", &skips},
    {"read", "stream", &pretends},
    {"read", "threads", &corrupts},
    {"read", "io_uring", &repeats},
    {"read", "mmap", &skips_when_timed},
    {"read", "tuned", &crashes},
    {"write", "async", &skips},
    {"write", "stream", &pretends},
    {"write", "threads", &corrupts},
    {"write", "io_uring", &repeats},
    {"write", "mmap", &skips_when_timed},
    {0},
};
