/* What `read` and `write` share in the worker.
 *
 * A transfer is one file in one pass, read or written. Strategies only move bytes; where the bytes
 * are, which chunk comes when, and the proof that all moved are decided here.
 *
 * A strategy calls begin, then place and arrived for each position (in any order, from any thread),
 * then end. Positions are multiples of the chunk size; with sequential access they are offsets. */
#pragma once

#include "worker/work.h"

#define TRANSFER_FILE_MODE 0644

/* What holds for every transfer of a case. */
struct io_options {
    /* From the settings. */
    bool writes;
    bool random;
    bool reuse;
    bool concat;
    bool keep;
    bool decode;
    bool timed;         /* each chunk's latency is recorded */
    int64_t sync_every; /* so many chunks of a file; 0 for never */
    bool syncs_files;
    bool syncs_data_only;
    bool writes_are_syncs;

    /* A strategy's plan may set these, and change style.huge_from. */
    bool maps_files;
    bool reads_ahead;    /* asks the kernel for more of that than usual */
    bool reserves_space; /* for a file, before it is written */
    bool writes_behind;  /* starts the write-back of what it has written so far */

    int open_flags;
    struct buffer_style style;
    char *pattern;       /* of a chunk, from which each that is written is made */
    struct buffer *held; /* one per operation; NULL when buffers are not kept */

    /* Of the whole pages that a checked iteration wrote directly. */
    int64_t written_pages;
    int64_t resident_pages;
};

static inline struct io_options *io_options_of(const struct work *work)
{
    return work->workload_state;
}

struct transfer {
    struct work *work;
    const struct io_options *io;
    const struct file *file;
    int64_t operation;
    int fd;
    bool shared;             /* it will have several calls in progress at once */
    int64_t shuffled_chunks; /* 0 for sequential access */
    struct buffer mapping;   /* of the file, when the work maps its files */
    struct buffer whole;
    struct buffer *pieces; /* one per chunk, when they are joined at the end */
    /* For a strategy that shares the chunks out between lanes. */
    int64_t next_position;
    int64_t bytes_left;
};

struct chunk {
    int64_t position;
    int64_t offset;
    int64_t length;
    int64_t filled;
    int64_t began_ns;
    char *data;
};

void transfer_begin(struct transfer *transfer, struct work *work, int64_t operation);
struct chunk transfer_place(struct transfer *transfer, struct lane *lane, int64_t position);
/* How much to ask of the kernel, for the rest of the chunk. */
unsigned transfer_request_size(const struct transfer *transfer, const struct chunk *chunk);
/* Takes a call's result (bytes, or a negative errno) and says whether the chunk is now whole. */
bool transfer_advance(const struct transfer *transfer, struct chunk *chunk, int64_t result);
/* After the chunk's fsync, if it has one. */
void transfer_arrived(struct transfer *transfer, struct lane *lane, const struct chunk *chunk);
void transfer_end(struct transfer *transfer, struct lane *lane);

/* Takes an open's result (a descriptor, or a negative errno). */
void transfer_opened(struct transfer *transfer, int result);
/* Direct I/O writes whole blocks, so a file may need cutting to its size before the last fsync. */
bool transfer_overshoots(const struct transfer *transfer);
/* Whether a sync follows this chunk, and whether one comes before the close. */
bool transfer_syncs_after(const struct transfer *transfer, const struct chunk *chunk);
bool transfer_needs_last_sync(const struct transfer *transfer);
/* Every sync goes between these two. The first gives `began_ns` for the second. */
int64_t transfer_sync_begins(const struct transfer *transfer);
void transfer_synced(const struct transfer *transfer, int64_t began_ns, int64_t result);

/* Takes the result of any other call: 0, or a negative errno. */
static inline void transfer_check(const struct transfer *transfer, const char *call, int64_t result)
{
    protocol_check(result, call, transfer->file->path);
}

/* A transfer's calls in their blocking forms. When the work maps its files, copies take the place
 * of reads and writes. */

void blocking_open(struct transfer *transfer);
void blocking_move(struct transfer *transfer, struct chunk *chunk);
/* Cuts a written file to its size if need be. */
void blocking_trim(const struct transfer *transfer);
/* Also trims the file, and syncs it if that is due. */
void blocking_close(struct transfer *transfer);
void blocking_whole_file(struct work *work, struct lane *lane, int64_t operation);

/* Ends with NULL. */
extern const struct strategy *const disk_strategies[];
extern const struct strategy disk_async, disk_stream, disk_io_uring, disk_aio, disk_iocp;

/* Loads use these too. */
struct buffer_style disk_buffer_style(const struct work *work);
/* The flags for direct and for synchronous I/O. */
int disk_open_flags(const struct bench_case *bench);
/* Passes on an open's result, but fails on a negative errno. */
int disk_check_open(const struct work *work, const struct file *file, int result);
/* Makes the work's files the new ones of a write: one for each operation. */
void disk_name_new_files(struct work *work);
void disk_remove_new_files(const struct work *work);

void disk_set_up(struct work *work);
void disk_prepare(struct work *work);
void disk_settle(struct work *work);
/* Chunks in one iteration; an empty file counts as one. */
int64_t disk_count_chunks(const struct work *work);
/* The plan of a strategy that has one chunk in each lane. */
void disk_plan_lane_per_chunk(struct work *work);

/* Reads up to BATCH_FILES consecutive operations of one chunk each in one system call: an io_uring
 * chain of open, read and close for each, on descriptors that never enter the process's table. */
enum { BATCH_FILES = 64 };
bool batch_available(void);
void batch_read(struct work *work, struct lane *lanes, int64_t first, int64_t count);
