/* Maps each file and moves every byte, `concurrency` files at a time. A sequential read with `keep`
 * or `free` has the mapping as its buffer and sums its bytes; all else copies chunks. */

#include "base/clock.h"
#include "worker/thread_team.h"
#include "workloads/disk/blocking.h"

#include <string.h>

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
    blocking_open(&transfer);
    transfer.whole = transfer.mapping;
    transfer.mapping = (struct buffer){0};
    blocking_close(&transfer);
    int64_t size = transfer.whole.mapped;
    struct chunk all = {.length = size,
                        .filled = size,
                        .data = transfer.whole.data,
                        .began_ns = size && io_options_of(work)->timed ? clock_steady_ns() : 0};
    consume(all.data, size);
    transfer_arrived(&transfer, lane, &all);
    transfer_end(&transfer, lane);
}

static void plan(struct work *work)
{
    thread_team_plan_per_operation(work);
    work->maps_files = true;
}

static void start(struct work *work)
{
    const struct io_options *io_options = io_options_of(work);
    bool in_place =
        !io_options->writes && !io_options->random && !io_options->reuse && !io_options->concat;
    work->strategy_state = thread_team_create_for_tasks(
        work, work->operations, in_place ? read_in_place : blocking_whole_file);
}

static void iterate(struct work *work)
{
    thread_team_run(work->strategy_state);
}

DISK_STRATEGY(mmap, .plan = plan, .start = start, .iterate = iterate);
