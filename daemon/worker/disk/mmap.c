/* Maps each file and consumes every byte, `concurrency` files at a time. With `keep` and `free` the
 * mapping is the buffer and its bytes are summed; the other modes copy chunks out of it. */

#include "worker/crew.h"
#include "worker/protocol.h"
#include "worker/read/transfer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static struct buffer map_file(struct transfer *transfer)
{
    struct buffer mapping = {.mapped = transfer->file->size};
    transfer_open(transfer);
    if (mapping.mapped)
        mapping.base = mmap(NULL, (size_t)mapping.mapped, PROT_READ, MAP_SHARED, transfer->fd, 0);
    if (mapping.base == MAP_FAILED && errno == ENOMEM)
        protocol_fail("unsupported", "out of mappings (vm.max_map_count); use buffer \"free\"");
    if (mapping.base == MAP_FAILED)
        protocol_fail_call("map", transfer->file->path, errno);
    transfer_close(transfer);
    mapping.data = mapping.base;
    return mapping;
}

static void consume(const char *data, int64_t length)
{
    uint64_t sums[8] = {0};
    int64_t at = 0;
    for (; at + (int64_t)sizeof sums <= length; at += sizeof sums) {
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            uint64_t word;
            memcpy(&word, data + at + i * sizeof word, sizeof word);
            sums[i] += word;
        }
    }
    for (; at < length; at++)
        sums[0] += (unsigned char)data[at];
    /* Makes the sums count as used, so that the compiler keeps the loads. */
    __asm__ volatile("" : : "m"(sums));
}

static void read_in_place(struct work *work, struct lane *lane, int64_t operation)
{
    struct transfer transfer;
    transfer_begin_bare(&transfer, work, operation);
    transfer.whole = map_file(&transfer);
    int64_t size = transfer.whole.mapped;
    consume(transfer.whole.data, size);
    transfer_arrived(&transfer, lane,
                     &(struct chunk){.length = size, .filled = size, .data = transfer.whole.data});
    transfer_end(&transfer, lane);
}

static void read_by_copying(struct work *work, struct lane *lane, int64_t operation)
{
    struct transfer transfer;
    transfer_begin(&transfer, work, operation);
    struct buffer mapping = map_file(&transfer);
    for (int64_t offset = 0; offset < mapping.mapped; offset += work->chunk_size) {
        struct chunk chunk = transfer_place(&transfer, lane, offset);
        memcpy(chunk.data, mapping.data + offset, (size_t)chunk.length);
        chunk.filled = chunk.length;
        transfer_arrived(&transfer, lane, &chunk);
    }
    buffer_release(&mapping);
    transfer_end(&transfer, lane);
}

static void start(struct work *work)
{
    bool in_place = json_text_is(work->settings, "buffer", "keep") ||
                    json_text_is(work->settings, "buffer", "free");
    work->strategy_state =
        crew_create_for_tasks(work, work->operations, in_place ? read_in_place : read_by_copying);
}

static void iterate(struct work *work)
{
    crew_run(work->strategy_state);
}

const struct strategy read_mmap = {.workload = &read_workload,
                                   .plan = crew_plan_per_operation,
                                   .start = start,
                                   .iterate = iterate};
