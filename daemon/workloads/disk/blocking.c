/* Transfers by blocking calls or through mappings, and the strategies that are made of them. */

#include "base/clock.h"
#include "workloads/disk/transfer.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Enough for the disk to have work, and little enough to be under way long before the fsync. */
#define WRITE_BEHIND (4 * MIB)

static void map_file(struct transfer *transfer)
{
    int64_t size = transfer->file->size;
    if (transfer->io->writes)
        transfer_check(transfer, "size", or_errno(ftruncate(transfer->fd, size)));
    void *base = mmap(NULL, (size_t)size, transfer->io->writes ? PROT_READ | PROT_WRITE : PROT_READ,
                      MAP_SHARED, transfer->fd, 0);
    if (base == MAP_FAILED && errno == ENOMEM)
        protocol_fail(RUN_UNSUPPORTED, "out of mappings (vm.max_map_count); use buffer \"free\"");
    if (base == MAP_FAILED)
        protocol_fail_call("map", transfer->file->path, errno);
    if (transfer->io->random)
        posix_madvise(base, (size_t)size, POSIX_MADV_RANDOM);
    transfer->mapping = (struct buffer){.data = base, .base = base, .mapped = size};
}

void blocking_open(struct transfer *transfer)
{
    int flags = transfer->io->open_flags | (transfer->shared ? files_shared_flag : 0);
    int fd = open(transfer->file->path, flags, TRANSFER_FILE_MODE);
    transfer_opened(transfer, (int)or_errno(fd));
    if (transfer->io->maps_files && transfer->file->size)
        map_file(transfer);
    if (transfer->io->reads_ahead && transfer->file->size > transfer->work->chunk_size)
        files_expect_reads(fd, READS_SEQUENTIAL);
    if (transfer->io->reserves_space && transfer->file->size > transfer->work->chunk_size)
        files_reserve_space(fd, transfer->file->size);
}

static void blocking_sync(const struct transfer *transfer)
{
    int64_t began_ns = transfer_sync_begins(transfer);
    if (transfer->mapping.data)
        transfer_check(
            transfer, "sync",
            or_errno(files_flush_mapping(transfer->mapping.data, transfer->mapping.mapped)));
    transfer_synced(transfer, began_ns,
                    or_errno(files_sync(transfer->fd, transfer->io->syncs_data_only)));
}

void blocking_move(struct transfer *transfer, struct chunk *chunk)
{
    bool writes = transfer->io->writes;
    if (transfer->mapping.data) {
        char *in_file = transfer->mapping.data + chunk->offset;
        memcpy(writes ? in_file : chunk->data, writes ? chunk->data : in_file,
               (size_t)chunk->length);
        chunk->filled = chunk->length;
    }
    while (chunk->filled < chunk->length) {
        char *data = chunk->data + chunk->filled;
        size_t size = transfer_request_size(transfer, chunk);
        off_t offset = chunk->offset + chunk->filled;
        transfer_advance(transfer, chunk,
                         or_errno(writes ? pwrite(transfer->fd, data, size, offset)
                                         : pread(transfer->fd, data, size, offset)));
    }
    if (transfer_syncs_after(transfer, chunk))
        blocking_sync(transfer);
    int64_t end = chunk->offset + chunk->length;
    if (transfer->io->writes_behind && end % WRITE_BEHIND == 0 && end < transfer->file->size)
        files_start_writeback(transfer->fd, end - WRITE_BEHIND, WRITE_BEHIND);
}

/* Places, moves and accounts for the chunks at these positions. */
static void move_range(struct transfer *transfer, struct lane *lane, int64_t from, int64_t to)
{
    for (int64_t position = from; position < to; position += transfer->work->chunk_size) {
        struct chunk chunk = transfer_place(transfer, lane, position);
        blocking_move(transfer, &chunk);
        transfer_arrived(transfer, lane, &chunk);
    }
}

void blocking_trim(const struct transfer *transfer)
{
    if (transfer_overshoots(transfer))
        transfer_check(transfer, "size", or_errno(ftruncate(transfer->fd, transfer->file->size)));
}

void blocking_close(struct transfer *transfer)
{
    if (transfer->mapping.data)
        buffer_release(&transfer->mapping);
    blocking_trim(transfer);
    if (transfer_needs_last_sync(transfer))
        blocking_sync(transfer);
    transfer_check(transfer, "close", or_errno(close(transfer->fd)));
}

void blocking_whole_file(struct work *work, struct lane *lane, int64_t operation)
{
    struct transfer transfer;
    transfer_begin(&transfer, work, operation);
    blocking_open(&transfer);
    move_range(&transfer, lane, 0, transfer.file->size);
    blocking_close(&transfer);
    transfer_end(&transfer, lane);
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

/* The mapping is the buffer, so the transfer needs no memory of its own. */
static void read_in_place(struct work *work, struct lane *lane, int64_t operation)
{
    struct transfer transfer = {work, io_options_of(work), work_file(work, operation), operation,
                                .fd = -1};
    blocking_open(&transfer);
    transfer.whole = transfer.mapping;
    transfer.mapping = (struct buffer){0};
    blocking_close(&transfer);
    int64_t size = transfer.whole.mapped;
    struct chunk all = {.length = size, .filled = size, .data = transfer.whole.data};
    if (size && transfer.io->timed)
        all.began_ns = clock_steady_ns();
    consume(all.data, size);
    transfer_arrived(&transfer, lane, &all);
    transfer_end(&transfer, lane);
}

static void plan_mapping(struct work *work)
{
    struct io_options *io = io_options_of(work);
    io->maps_files = true;
    bool in_place = !io->writes && !io->random && !io->reuse && !io->concat;
    work_plan_lane_per_operation(work);
    thread_team_start_tasks(work, work->operations, in_place ? read_in_place : blocking_whole_file);
}

/* Maps each file and moves every byte, `concurrency` files at a time. A sequential read with `keep`
 * or `free` has the mapping as its buffer and sums its bytes; all else copies chunks. */
static const struct strategy disk_mmap = {
    .name = "mmap", .plan = plan_mapping, .iterate = thread_team_iterate};

/* `threads` and `tuned`: blocking calls on a team of threads. They take small files in batches and
 * large ones in slices, on demand, so that all end together. */

/* Long enough for read-ahead to work and for threads to keep out of each other's page tables. */
#define LONGEST_SLICE (8 * MIB)

enum { FILES_PER_TURN = 16 };

struct split {
    struct work *work;
    int64_t threads;
    bool whole_files; /* none is split */
    /* NULL without batches. With them each thread has BATCH_FILES lanes, and here the most files
     * that it had in one batch of this iteration. */
    int64_t *deepest;
    pthread_mutex_t lock;
    int64_t next_operation;
    struct transfer *current; /* has slices left to hand out */
};

/* A slice of a shared file, or else a run of whole files. */
struct share {
    struct transfer *transfer;
    int64_t from;
    int64_t to;
};

static bool next_is_small(const struct split *split)
{
    return split->whole_files ||
           work_file(split->work, split->next_operation)->size <= split->work->chunk_size;
}

static struct share take_small_files(struct split *split)
{
    /* Batches shrink towards the end, so that no thread is left with a long one. */
    int64_t left = split->work->operations - split->next_operation;
    int64_t most =
        smaller(divide_up(left, split->threads), split->deepest ? BATCH_FILES : FILES_PER_TURN);
    int64_t first = split->next_operation;
    for (int64_t bytes = 0; most && bytes < MIB && next_is_small(split); most--)
        bytes += work_file(split->work, split->next_operation++)->size;
    return (struct share){.from = first, .to = split->next_operation};
}

static struct share take_slice(struct split *split)
{
    if (!split->current) {
        split->current = xmalloc(sizeof *split->current);
        transfer_begin(split->current, split->work, split->next_operation++);
        split->current->shared = split->threads > 1;
        blocking_open(split->current);
    }
    struct share share = {split->current, .from = split->current->next_position};
    int64_t size = share.transfer->file->size;
    int64_t even_share = smaller(divide_up(size, split->threads), LONGEST_SLICE);
    share.to = smaller(share.from + round_up(even_share, split->work->chunk_size), size);
    share.transfer->next_position = share.to;
    if (share.to == size)
        split->current = NULL;
    return share;
}

static void move_shares(struct work *work, int64_t thread)
{
    struct split *split = work->strategy_state;
    struct lane *lane = &work->lanes[split->deepest ? thread * BATCH_FILES : thread];
    for (;;) {
        pthread_mutex_lock(&split->lock);
        bool slices =
            split->current || (split->next_operation < work->operations && !next_is_small(split));
        struct share share = slices ? take_slice(split) : take_small_files(split);
        pthread_mutex_unlock(&split->lock);
        int64_t length = share.to - share.from;
        if (!length)
            return;
        if (share.transfer) {
            move_range(share.transfer, lane, share.from, share.to);
            if (!__atomic_sub_fetch(&share.transfer->bytes_left, length, __ATOMIC_SEQ_CST)) {
                blocking_close(share.transfer);
                transfer_end(share.transfer, lane);
                free(share.transfer);
            }
        } else if (split->deepest) {
            split->deepest[thread] = larger(split->deepest[thread], length);
            batch_read(work, lane, share.from, length);
        } else {
            for (int64_t operation = share.from; operation < share.to; operation++)
                blocking_whole_file(work, lane, operation);
        }
    }
}

static struct split *make_split(struct work *work, int64_t threads)
{
    struct split *split = work->strategy_state = xcalloc(1, sizeof *split);
    *split = (struct split){.work = work, .threads = threads, .lock = PTHREAD_MUTEX_INITIALIZER};
    thread_team_start(threads, move_shares);
    return split;
}

static void iterate_threads(struct work *work)
{
    struct split *split = work->strategy_state;
    split->next_operation = 0;
    thread_team_iterate(work);

    int64_t in_flight = 0;
    for (int64_t thread = 0; split->deepest && thread < split->threads; thread++) {
        in_flight += split->deepest[thread];
        split->deepest[thread] = 0;
    }
    work->concurrency_reached = larger(work->concurrency_reached, in_flight);
}

static void plan_threads(struct work *work)
{
    disk_plan_lane_per_chunk(work);
    thread_team_limit_lanes(work);
    make_split(work, work->lane_count);
}

static const struct strategy disk_threads = {
    .name = "threads", .plan = plan_threads, .iterate = iterate_threads};

/* `tuned` is the fastest way known here to do the same reading or writing. It is planned from the
 * sizes, the cache mode and the processors, never from trial runs, so that every sample of a run
 * does the same thing.
 *
 * Reading cached data into new memory is mostly page faults: huge pages remove nearly all of them,
 * and threads share the rest. Small files are mostly system calls, which io_uring batches. */

/* Rough costs, only ever compared with the cost of waking a thread. */
enum {
    FILE_COST_NS = 2500,
    CHUNK_COST_NS = 300,
    COPIED_BYTES_PER_NS = 8,
    FAULTED_BYTES_PER_NS = 2,
    WORTH_A_THREAD_NS = 50000,
};

enum {
    STORAGE_THREADS = 16, /* waiting for a disk needs depth, not processors */
    WORTH_A_BATCH = 8,    /* files */
    WORTH_A_MAPPING = 64, /* chunks per file */
};

#define CACHE_SIZED_CHUNK (256 * KIB)
#define STORAGE_CHUNK MIB
#define LARGEST_MAPPED_CHUNK (16 * KIB)
#define LARGEST_BATCHED_FILE (16 * KIB)

/* Whether no call waits for the disk, except a file's fsync. */
static bool is_cached(const struct work *work)
{
    return work->bench->cache == CACHE_WARM && !case_syncs_chunks(work->bench);
}

static int64_t choose_threads(const struct work *work, bool batched)
{
    const struct io_options *io = io_options_of(work);
    int64_t processors = machine_count_processors();
    /* Read-ahead keeps the disk busy for a file, and more readers of it only get in its way. */
    if (io->reads_ahead && !batched)
        return larger(smaller(work->operations, STORAGE_THREADS), io->reuse ? 1 : processors);
    /* A batch is deep enough for a disk by itself. */
    if ((!is_cached(work) && !batched) || io->syncs_files)
        return larger(processors, STORAGE_THREADS);
    int64_t cost =
        work->operations * FILE_COST_NS + disk_count_chunks(work) * CHUNK_COST_NS +
        work->bytes / (io->reuse && !io->writes ? COPIED_BYTES_PER_NS : FAULTED_BYTES_PER_NS);
    return clamp(cost / WORTH_A_THREAD_NS, 1, processors);
}

static void choose_memory(struct work *work)
{
    struct io_options *io = io_options_of(work);
    bool fixed_chunks = work->bench->chunk_size || work->bench->chunk_word;
    /* A huge page pays from a quarter full, but kept buffers would pile the empty parts up. */
    int64_t huge_from = buffer_huge_from(USUAL_HUGE_PAGE / 4 * (io->keep ? 3 : 1));
    int64_t largest = io->reuse && fixed_chunks ? work->chunk_size : work->largest_file;
    bool huge =
        largest >= huge_from && !(io->reuse && is_cached(work)) && !memory_huge_pages_obstacle();
    io->style.huge_from = huge ? huge_from : 0;
    /* Whole huge pages, so that two threads never race to clear the same one. */
    int64_t chunk = huge ? memory_huge_page_size() : CACHE_SIZED_CHUNK;
    if (io->reuse)
        chunk = is_cached(work) && !io->writes ? CACHE_SIZED_CHUNK : STORAGE_CHUNK;
    if (!fixed_chunks)
        work->chunk_size = smaller(work->chunk_size, chunk);
    /* For small chunks the call costs more than the copy, and a mapping needs none. */
    io->maps_files = is_cached(work) && !io->writes && work->chunk_size <= LARGEST_MAPPED_CHUNK &&
                     disk_count_chunks(work) >= WORTH_A_MAPPING * work->operations;
}

static void report_choices(struct work *work, const struct split *split)
{
    const struct io_options *io = io_options_of(work);
    const char *by_calls = split->threads > 1 ? "threads" : "sync";
    const char *mechanism = split->deepest ? "io_uring" : io->maps_files ? "mmap" : by_calls;
    work_choose(work, "mechanism", value_of_text(mechanism));
    work_choose(work, "threads", value_of_integer(split->threads));
    work_choose(work, "chunk_size", value_of_integer(work->chunk_size));
    work_choose(work, "huge_pages", value_of_flag(io->style.huge_from));
    if (split->deepest)
        work_choose(work, "batch_files", value_of_integer(BATCH_FILES));
    if (io->reads_ahead)
        work_choose(work, "read_ahead", value_of_flag(true));
    if (io->reserves_space)
        work_choose(work, "fallocate", value_of_flag(true));
    if (io->writes_behind)
        work_choose(work, "write_behind", value_of_flag(true));
}

static void plan_tuned(struct work *work)
{
    struct io_options *io = io_options_of(work);
    choose_memory(work);
    io->reads_ahead = !io->random && work->bench->cache == CACHE_COLD;
    /* The page cache takes one writer per file at a time. Direct writes go side by side, but only
     * into space that the file has already. */
    bool whole_files = (io->writes && is_cached(work)) || (io->reads_ahead && io->reuse);
    io->reserves_space = io->writes && !is_cached(work);
    io->writes_behind = io->writes && whole_files && !io->random && io->syncs_files;
    bool batched = !io->writes &&
                   work->largest_file <= smaller(work->chunk_size, LARGEST_BATCHED_FILE) &&
                   work->operations >= WORTH_A_BATCH && batch_available();
    int64_t threads = smaller(choose_threads(work, batched),
                              whole_files ? work->operations : disk_count_chunks(work));

    struct split *split = make_split(work, threads);
    split->whole_files = whole_files;
    split->deepest = batched ? xcalloc((size_t)threads, sizeof *split->deepest) : NULL;
    work->lane_count = batched ? threads * BATCH_FILES : threads;
    report_choices(work, split);
    if (work->lane_count <= 1)
        work->strategy = &sync_strategy;
}

static const struct strategy disk_tuned = {
    .name = "tuned", .plan = plan_tuned, .iterate = iterate_threads};

const struct strategy *const disk_strategies[] = {
    &sync_strategy, &disk_async, &disk_stream, &disk_threads, &disk_mmap,
    &disk_io_uring, &disk_aio,   &disk_iocp,   &disk_tuned,   NULL};
