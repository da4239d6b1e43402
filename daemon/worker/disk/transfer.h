/* The `read` workload. A transfer is one file in one pass. Strategies only move bytes; where the
 * bytes go, what happens to them afterwards and the proof that all arrived are decided here.
 *
 * A strategy calls begin, then place and arrived for each chunk (in any order, from any thread),
 * then end. Chunks start at multiples of the chunk size. */
#pragma once

#include "worker/buffer.h"
#include "worker/work.h"

extern const struct workload read_workload;

struct transfer {
    struct work *work;
    const struct file *file;
    int64_t operation;
    int fd;
    struct buffer whole;
    struct buffer *pieces; /* one per chunk, when they are joined at the end */
};

struct chunk {
    int64_t offset;
    int64_t length;
    int64_t filled;
    char *data;
};

void transfer_begin(struct transfer *transfer, struct work *work, int64_t operation);
/* For a strategy that brings the whole file's memory itself, in `whole`. */
void transfer_begin_bare(struct transfer *transfer, struct work *work, int64_t operation);
struct chunk transfer_place(struct transfer *transfer, struct lane *lane, int64_t offset);
/* How much to ask the kernel for, to fill the rest of the chunk. */
unsigned transfer_request_size(const struct transfer *transfer, const struct chunk *chunk);
/* Takes a read's result (bytes, or a negative errno) and says whether the chunk is now full. */
bool transfer_advance(const struct transfer *transfer, struct chunk *chunk, int64_t result);
void transfer_arrived(struct transfer *transfer, struct lane *lane, const struct chunk *chunk);
void transfer_end(struct transfer *transfer, struct lane *lane);

int transfer_open_flags(const struct work *work);
/* Takes an open's result (a descriptor, or a negative errno). */
void transfer_opened(struct transfer *transfer, int result);

/* The blocking forms. */
void transfer_open(struct transfer *transfer);
void transfer_fill(struct transfer *transfer, struct chunk *chunk);
void transfer_read_range(struct transfer *transfer, struct lane *lane, int64_t from, int64_t to);
void transfer_close(struct transfer *transfer);
void transfer_whole_file(struct work *work, struct lane *lane, int64_t operation);
