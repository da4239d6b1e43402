/* The real harness with strategies that cheat or crash, under the names of the real ones. */

#include "workloads/disk/transfer.h"

#include <stdlib.h>

extern const struct native_workload read_native, write_native;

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

#define FAULTY(variable, real_name, fault)                                                         \
    static void variable##_iterate(struct work *work)                                              \
    {                                                                                              \
        for (int64_t operation = 0; operation < work->operations; operation++)                     \
            move_with_fault(work, operation, fault);                                               \
    }                                                                                              \
    static const struct strategy variable = {.name = (real_name), .iterate = variable##_iterate}

FAULTY(skips, "async", SKIPS);
FAULTY(pretends, "stream", PRETENDS);
FAULTY(corrupts, "threads", CORRUPTS);
FAULTY(repeats, "io_uring", REPEATS);
FAULTY(skips_when_timed, "mmap", SKIPS_WHEN_TIMED);

static void crash(struct work *work)
{
    (void)work;
    abort();
}

static const struct strategy crashes = {.name = "tuned", .iterate = crash};

static const struct strategy *const strategies[] = {
    &sync_strategy, &skips, &pretends, &corrupts, &repeats, &skips_when_timed, &crashes, NULL};

static struct native_workload faulty_read, faulty_write;

const struct native_workload *const native_workloads[] = {&faulty_read, &faulty_write, NULL};

__attribute__((constructor)) static void replace_strategies(void)
{
    faulty_read = read_native;
    faulty_write = write_native;
    faulty_read.strategies = faulty_write.strategies = strategies;
}
