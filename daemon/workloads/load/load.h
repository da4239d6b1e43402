/* A load is reading and writing as a storage test does it: on files that stay open, for a time or
 * at a rate, from several submitters. Each submitter is a thread with its own part of the chunks
 * and a queue, which is the only thing that a strategy supplies. */
#pragma once

#include "workloads/load/chunks.h"
#include "workloads/load/recorder.h"
#include "workloads/load/workload.h"

struct open_file {
    int fd;
    int64_t size;
    char *mapping; /* NULL unless the queue maps files */
};

/* One chunk in progress. */
struct slot {
    enum call_kind call;
    int64_t number; /* among its submitter's */
    bool writes;
    int64_t chunk;
    struct location place;
    const struct open_file *file;
    char *buffer;
    int64_t moved;
    int64_t asked;  /* bytes, in the present call; they start at `moved` */
    int64_t result; /* of that call: a count, or a negative errno */
    int64_t began_ns;
    int64_t sync_began_ns;
};

/* The slot's present call, for a queue of the kernel's. Its tag is the slot's number. */
static inline struct aio_call slot_call(const struct slot *slot)
{
    struct aio_call call = {slot->call, slot->file->fd, .tag = slot->number};
    if (slot->call < CALL_FSYNC) {
        call.data = slot->buffer + slot->moved;
        call.length = slot->asked;
        call.offset = slot->place.offset + slot->moved;
    }
    return call;
}

#define QUEUE_NO_WAIT 0
#define QUEUE_WAIT_FOR_EVER INT64_MAX

/* A queue belongs to the thread that opened it. */
struct queue_type {
    /* Optional, for a queue that has more than one call in progress. */
    void *(*open)(const struct work *work);
    /* Without `finish`, this makes the call and sets its result. */
    void (*start)(void *queue, struct slot *slot);
    /* Sends what was started. */
    void (*send)(void *queue);
    /* The same, and then it waits up to `wait_ns` for a call to end. Lists those that have
     * ended, and returns their count. */
    int64_t (*finish)(void *queue, int64_t wait_ns, struct slot **ended);
    bool maps_files;
};

extern const struct queue_type blocking_queue, mapping_queue, io_uring_queue, aio_load_queue;

struct load {
    const struct queue_type *queue_type;
    int64_t depth; /* of each queue */
    bool timed;    /* each chunk's latency is recorded */
    bool makes_files;
    int64_t read_percent;
    int64_t passes;
    int64_t sync_every; /* 0 without syncs between chunks */
    bool syncs_at_end;
    bool writes_are_syncs;
    enum call_kind sync_call;
    struct pace pace; /* of each submitter */
    bool spins;       /* each thread has a processor, so it can wait without sleeping */

    struct layout layout;
    struct open_file *files;
    struct buffer_style style;
    char *pattern; /* random bytes, as long as the largest chunk */
    struct submitter *submitters;
    struct recording recording;
    bool measuring;  /* the warm-up is over */
    int64_t ends_ns; /* of a timed iteration; otherwise INT64_MAX */
};

struct submitter {
    struct work *work;
    struct load *load;
    int64_t number;
    struct chunk_order order;
    uint64_t random;
    struct slot *slots;
    struct slot **idle;
    struct slot **ended;
    int64_t idle_count;
    int64_t deepest;

    /* Of the present iteration. */
    void *queue;
    struct lane *lane;
    int64_t turns;
    int64_t turns_left;
    int64_t next_chunk; /* NONE until it is drawn */
    int64_t last_file;
    int64_t draws_left; /* until the reads among them are exactly `read_percent` */
    int64_t reads_left;
    int64_t unsynced_writes;
    int64_t due_ns; /* of the next chunk, under a rate */
    double paced_ns;
    int64_t finished_ns; /* under a rate; it may wake up later */

    struct proof *proof; /* only in the checked iteration */
    struct recorder recorder;
};

static inline struct load *load_of(const struct work *work)
{
    return work->workload_state;
}

void submitter_init(struct submitter *submitter, struct work *work, int64_t number);
/* The task of one submitter in one iteration. */
void submitter_run(struct work *work, struct lane *lane, int64_t number);

/* files.c */
void load_open_files(const struct work *work);
void load_close_files(const struct work *work);
/* Takes these chunks out of the page cache. */
void load_evict(const struct work *work, int64_t first_chunk, int64_t count);

/* proof.c: the checked iteration. A failed proof ends the process. */
struct proof *proof_create(const struct work *work);
/* Whether the chunk must wait, because another call on it could change what it should hold. */
bool proof_is_busy(const struct proof *proof, int64_t chunk);
void proof_chunk_begins(struct proof *proof, const struct slot *slot);
void proof_chunk_ends(struct proof *proof, const struct slot *slot, struct lane *lane);
/* Warns of what the proofs of all submitters saw. */
void proof_report(struct work *work);

/* The variant of `read` and `write` that runs a load, and all of `mixed`. */
extern const struct native_workload load_native;
extern const struct strategy *const load_strategies[];
void load_set_up(struct work *work);
void load_prepare(struct work *work);
void load_reset(struct work *work);
void load_settle(struct work *work);
void load_report(const struct work *work, struct sample *sample);
#define LOAD_HOOKS                                                                                 \
    .strategies = load_strategies, .set_up = load_set_up, .prepare = load_prepare,                 \
    .reset = load_reset, .settle = load_settle, .report = load_report
/* Runs one iteration on the threads that a strategy planned. */
void load_iterate(struct work *work);
