/* A transfer is one file in one pass, read or written. Strategies only move bytes; where the bytes
 * are, which chunk comes when, and the proof that all moved are decided here.
 *
 * A strategy calls begin, then place and arrived for each position (in any order, from any thread),
 * then end. Positions are the multiples of the chunk size; with sequential access they are offsets.
 */
#pragma once

#include "workloads/disk/io_options.h"

#define TRANSFER_FILE_MODE 0644

struct transfer {
    struct work *work;
    const struct file *file;
    int64_t operation;
    int fd;
    int64_t shuffled_chunks; /* 0 for sequential access */
    struct buffer mapping;   /* of the file, when the work maps its files */
    struct buffer whole;
    struct buffer *pieces; /* one per chunk, when they are joined at the end */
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
/* For a strategy that brings the whole file's memory itself, in `whole`. */
void transfer_begin_bare(struct transfer *transfer, struct work *work, int64_t operation);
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
/* Direct I/O writes whole blocks, so a file may have to be cut to its size before the last fsync.
 */
bool transfer_overshoots(const struct transfer *transfer);
/* Whether an fsync comes before the close. */
bool transfer_needs_last_sync(const struct transfer *transfer);
/* Takes the result of any other call: 0, or a negative errno. */
void transfer_check(const struct transfer *transfer, const char *call, int64_t result);
