/* One submitter: it keeps its queue full, or feeds it at the rate, and accounts for what ends. */

#include "base/clock.h"
#include "base/random.h"
#include "workloads/disk/pattern.h"
#include "workloads/disk/transfer.h"
#include "workloads/load/load.h"

#include <string.h>

/* A sleep ends about this late at worst, which would count as latency. */
#define SPIN (150 * MICROSECOND)
/* The check of a timed case is kept small, since what it writes fills a drive's cache. */
#define CHECKED_BYTES (32 * MIB)

enum { DRAWS_OF_TIMED_WORK = 1000 };

void submitter_init(struct submitter *submitter, struct work *work, int64_t number)
{
    struct load *load = load_of(work);
    int64_t each = load->layout.chunk_count / work->lane_count;
    int64_t extra = load->layout.chunk_count % work->lane_count;
    submitter->work = work;
    submitter->load = load;
    submitter->number = number;
    submitter->random = random_from_system();
    submitter->order = chunk_order_make(work->bench, number * each + smaller(number, extra),
                                        each + (number < extra), random_from_system());
    submitter->slots = xcalloc((size_t)load->depth, sizeof *submitter->slots);
    submitter->idle = xcalloc((size_t)load->depth, sizeof(struct slot *));
    submitter->ended = xcalloc((size_t)load->depth, sizeof(struct slot *));
    submitter->next_chunk = NONE;
    submitter->proof = work->checking ? proof_create(work) : NULL;
    int64_t size = load->layout.largest_chunk;
    for (int64_t i = 0; i < load->depth; i++) {
        submitter->slots[i].buffer =
            memset(buffer_allocate(&load->style, size).data, 1, (size_t)size);
        submitter->slots[i].number = i;
        submitter->idle[submitter->idle_count++] = &submitter->slots[i];
    }
}

static int64_t read_clock(const struct submitter *submitter)
{
    return submitter->load->timed ? clock_steady_ns() : 0;
}

static bool draws_a_write(struct submitter *submitter)
{
    int64_t percent = submitter->load->read_percent;
    if (percent == 0 || percent == 100)
        return !percent;
    if (!submitter->draws_left) {
        submitter->draws_left = smaller(submitter->turns_left, DRAWS_OF_TIMED_WORK);
        submitter->reads_left = (submitter->draws_left * percent + 50) / 100;
    }
    bool reads = random_below(&submitter->random, submitter->draws_left--) < submitter->reads_left;
    submitter->reads_left -= reads;
    return !reads;
}

static void start_move(struct submitter *submitter, struct slot *slot)
{
    int64_t missing = slot->place.length - slot->moved;
    int64_t alignment = submitter->work->alignment;
    slot->call = slot->writes ? CALL_WRITE : CALL_READ;
    slot->asked = smaller(alignment > 1 ? round_up(missing, alignment) : missing, LARGEST_CALL);
    submitter->load->queue_type->start(submitter->queue, slot);
}

static void set_due_time(struct submitter *submitter, int64_t chunk_bytes)
{
    const struct load *load = submitter->load;
    submitter->paced_ns += load->pace.ns_per_chunk + load->pace.ns_per_byte * (double)chunk_bytes;
    submitter->due_ns = load->recording.began_ns + (int64_t)submitter->paced_ns;
}

/* Returns the slot, or NULL when the chunk has to wait for another. */
static struct slot *start_chunk(struct submitter *submitter, int64_t now)
{
    const struct load *load = submitter->load;
    if (submitter->next_chunk == NONE)
        submitter->next_chunk = chunk_order_next(&submitter->order);
    if (submitter->proof && proof_is_busy(submitter->proof, submitter->next_chunk))
        return NULL;
    struct slot *slot = submitter->idle[--submitter->idle_count];
    slot->chunk = submitter->next_chunk;
    slot->place = layout_find(&load->layout, slot->chunk, submitter->last_file);
    slot->file = &load->files[slot->place.file];
    slot->writes = draws_a_write(submitter);
    slot->moved = 0;
    submitter->last_file = slot->place.file;
    submitter->next_chunk = NONE;
    submitter->turns_left--;
    /* Before a checked read too, so that stale memory cannot pass for it. */
    if (slot->writes || submitter->proof) {
        pattern_scramble(slot->buffer, load->pattern, slot->place.length,
                         random_next(&submitter->random));
        now = read_clock(submitter);
    }
    if (submitter->proof)
        proof_chunk_begins(submitter->proof, slot);
    slot->began_ns = submitter->due_ns ? submitter->due_ns : now;
    slot->sync_began_ns = now;
    if (submitter->due_ns)
        set_due_time(submitter, slot->place.length);
    start_move(submitter, slot);
    return slot;
}

/* Returns the time, which it reads anew after anything slow. */
static int64_t end_chunk(struct submitter *submitter, struct slot *slot, int64_t now)
{
    struct recorder *recorder = &submitter->recorder;
    int64_t latency = now - slot->began_ns;
    if (now >= recorder->interval_ends_ns) {
        recorder_advance(recorder, now);
        now = clock_steady_ns();
    }
    struct counts *counts = &recorder->counts[slot->writes ? WRITES : READS];
    counts->bytes += slot->moved;
    counts->chunks++;
    if (submitter->load->timed)
        histogram_add(&counts->latencies, latency, 1);
    submitter->lane->bytes += slot->moved;
    submitter->lane->chunks++;
    if (submitter->proof)
        proof_chunk_ends(submitter->proof, slot, submitter->lane);
    submitter->idle[submitter->idle_count++] = slot;
    return now;
}

/* Takes the result of a slot's call. Returns whether its chunk is done, or else starts its next. */
static bool take_result(struct submitter *submitter, struct slot *slot, int64_t now)
{
    const struct load *load = submitter->load;
    const struct file *file = &load->layout.files[slot->place.file];
    bool synced = slot->call >= CALL_FSYNC;
    if (slot->result == -EINTR) {
        load->queue_type->start(submitter->queue, slot);
        return false;
    }
    protocol_check(slot->result, synced ? "sync" : slot->writes ? "write" : "read", file->path);
    if (load->timed && (synced || (slot->writes && load->writes_are_syncs)))
        latency_record(LATENCY_OF_SYNC, now - slot->sync_began_ns);
    if (synced)
        return true;
    slot->moved += slot->result;
    if (!slot->result || slot->moved > slot->place.length)
        work_fail_resized(file);
    if (slot->moved < slot->place.length) {
        start_move(submitter, slot);
        return false;
    }
    if (!slot->writes || ++submitter->unsynced_writes != load->sync_every)
        return true;
    submitter->unsynced_writes = 0;
    slot->call = load->sync_call;
    slot->sync_began_ns = now;
    load->queue_type->start(submitter->queue, slot);
    return false;
}

/* A thread that gets no processor until the time is up still moves one chunk. */
static bool has_more(const struct submitter *submitter, int64_t now)
{
    int64_t ends_ns = submitter->load->ends_ns;
    return submitter->turns_left && (now < ends_ns || submitter->turns_left == submitter->turns) &&
           submitter->due_ns < ends_ns && !(ends_ns != INT64_MAX && submitter->work->stopping);
}

/* How long it may sleep and still be awake at that time. */
static int64_t time_to_sleep(const struct submitter *submitter, int64_t now, int64_t until_ns)
{
    return larger(0, until_ns - now - (submitter->load->spins ? SPIN : 0));
}

static int64_t wait_until(const struct submitter *submitter, int64_t now, int64_t until_ns)
{
    int64_t sleep = time_to_sleep(submitter, now, until_ns);
    if (sleep)
        self_sleep_until(now + sleep);
    while (now < until_ns)
        now = clock_steady_ns();
    return now;
}

/* Otherwise only the first round of a cold case would come from the disk. */
static int64_t evict_between_rounds(const struct submitter *submitter, int64_t now)
{
    const struct work *work = submitter->work;
    if (submitter->order.turn || work->bench->cache != CACHE_COLD || !work->bench->duration_ns ||
        !submitter->turns_left)
        return now;
    load_evict(work, submitter->order.first, submitter->order.count);
    return clock_steady_ns();
}

static void run_blocking(struct submitter *submitter)
{
    submitter->deepest = 1;
    for (int64_t now = read_clock(submitter); has_more(submitter, now);) {
        if (now < submitter->due_ns)
            now = wait_until(submitter, now, submitter->due_ns);
        struct slot *slot = start_chunk(submitter, now);
        do
            now = read_clock(submitter);
        while (!take_result(submitter, slot, now));
        now = evict_between_rounds(submitter, end_chunk(submitter, slot, now));
    }
}

/* A disk would sit idle while a whole batch is made ready. So it gets the first chunk at once, and
 * the rest in batches that double, which keeps the system calls few. A read's latency includes its
 * wait for those calls, so that IOPS times latency gives the depth, as with fio. Returns the time.
 */
static int64_t fill_queue(struct submitter *submitter, int64_t now)
{
    int64_t started = 0;
    int64_t send_at = submitter->work->bench->cache == CACHE_DIRECT ? 1 : INT64_MAX;
    while (submitter->idle_count && has_more(submitter, now) && submitter->due_ns <= now &&
           start_chunk(submitter, now)) {
        now = evict_between_rounds(submitter, now);
        if (++started < send_at || !submitter->idle_count)
            continue;
        submitter->load->queue_type->send(submitter->queue);
        send_at *= 2;
    }
    return now;
}

static void run_queued(struct submitter *submitter)
{
    const struct load *load = submitter->load;
    static _Thread_local void *queue;
    submitter->queue = queue = queue ? queue : load->queue_type->open(submitter->work);
    for (int64_t now = read_clock(submitter);;) {
        now = fill_queue(submitter, now);
        int64_t in_flight = load->depth - submitter->idle_count;
        submitter->deepest = larger(submitter->deepest, in_flight);
        if (!in_flight && !has_more(submitter, now))
            return;
        if (!in_flight) {
            now = wait_until(submitter, now, submitter->due_ns);
            continue;
        }
        bool next_is_due_first =
            submitter->due_ns && submitter->idle_count && has_more(submitter, now);
        int64_t count = load->queue_type->finish(
            queue,
            next_is_due_first ? time_to_sleep(submitter, now, submitter->due_ns)
                              : QUEUE_WAIT_FOR_EVER,
            submitter->ended);
        int64_t ended_ns = now = read_clock(submitter);
        for (int64_t i = 0; i < count; i++)
            if (take_result(submitter, submitter->ended[i], ended_ns))
                now = larger(now, end_chunk(submitter, submitter->ended[i], ended_ns));
    }
}

static void sync_own_files(const struct submitter *submitter)
{
    const struct load *load = submitter->load;
    const struct chunk_order *order = &submitter->order;
    int64_t last = layout_find(&load->layout, order->first + order->count - 1, 0).file;
    for (int64_t file = layout_find(&load->layout, order->first, 0).file; file <= last; file++) {
        struct slot slot = {load->sync_call, .file = &load->files[file]};
        int64_t began_ns = read_clock(submitter);
        blocking_queue.start(NULL, &slot);
        protocol_check(slot.result, "sync", load->layout.files[file].path);
        if (load->timed)
            latency_record(LATENCY_OF_SYNC, clock_steady_ns() - began_ns);
    }
}

static int64_t count_turns(const struct submitter *submitter)
{
    const struct work *work = submitter->work;
    const struct load *load = submitter->load;
    if (!work->bench->duration_ns)
        return submitter->order.count * load->passes;
    if (work->warming || work->request->in_background)
        return INT64_MAX;
    if (!work->checking)
        return work->bench->max_passes ? submitter->order.count * work->bench->max_passes
                                       : INT64_MAX;
    int64_t affordable = CHECKED_BYTES / work->lane_count / load->layout.largest_chunk;
    return larger(2 * load->depth, smaller(affordable, submitter->order.count));
}

/* The last chunk's share of the time is part of the rate. */
static void wait_out_last_turn(struct submitter *submitter, int64_t offset_ns)
{
    int64_t now = clock_steady_ns();
    int64_t ends_ns = submitter->load->ends_ns;
    if (!submitter->turns_left)
        ends_ns = smaller(ends_ns, submitter->due_ns - offset_ns);
    submitter->finished_ns = submitter->work->stopping ? now : larger(now, ends_ns);
    wait_until(submitter, now, submitter->finished_ns);
}

void submitter_run(struct work *work, struct lane *lane, int64_t number)
{
    struct load *load = load_of(work);
    struct submitter *submitter = &load->submitters[number];
    submitter->lane = lane;
    submitter->turns_left = submitter->turns = count_turns(submitter);
    submitter->draws_left = submitter->unsynced_writes = submitter->due_ns = 0;
    recorder_begin(&submitter->recorder, &load->recording);
    double step_ns =
        load->pace.ns_per_chunk + load->pace.ns_per_byte * (double)load->layout.largest_chunk;
    /* The submitters take turns, so that together they keep an even beat. */
    double offset_ns = step_ns * (double)number / (double)work->lane_count;
    if (step_ns > 0) {
        self_use_exact_timers();
        submitter->paced_ns = offset_ns;
        submitter->due_ns = load->recording.began_ns + (int64_t)offset_ns;
    }

    (load->queue_type->finish ? run_queued : run_blocking)(submitter);
    /* A ramp goes straight on into the sample. */
    if (load->syncs_at_end && !(work->warming && work->bench->duration_ns))
        sync_own_files(submitter);
    if (step_ns > 0)
        wait_out_last_turn(submitter, (int64_t)offset_ns);
}
