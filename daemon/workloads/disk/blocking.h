/* A transfer's calls in their blocking forms. When the work maps its files, copies take the place
 * of reads and writes. */
#pragma once

#include "workloads/disk/transfer.h"

void blocking_open(struct transfer *transfer);
void blocking_move(struct transfer *transfer, struct chunk *chunk);
/* Places, moves and accounts for the chunks at these positions. */
void blocking_move_range(struct transfer *transfer, struct lane *lane, int64_t from, int64_t to);
/* Cuts a written file to its size if need be. */
void blocking_trim(const struct transfer *transfer);
/* With that, and the file's fsync if it has one. */
void blocking_close(struct transfer *transfer);
void blocking_whole_file(struct work *work, struct lane *lane, int64_t operation);
