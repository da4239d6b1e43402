/* What shows that a transfer did its work. A failed proof ends the process. */
#pragma once

#include "worker/work.h"

/* Summed over all chunks, these leave a known total only if every byte of every operation moved
 * exactly once. */
uint64_t proof_of_chunk(int64_t operation, int64_t offset, int64_t length);
void proof_check_coverage(const struct work *work);

/* Reading. Spoiling leaves no byte right, so that stale memory cannot pass for a read. */
void proof_spoil(const struct file *file, int64_t offset, char *data, int64_t length);
void proof_check_content(const struct file *file, int64_t offset, const char *data, int64_t length);

/* Writing. Every chunk holds the same incompressible pattern, with a stamp in each page that says
 * where it belongs. So no two pages are alike, and a chunk in the wrong place shows. */
void proof_fill_pattern(char *data, int64_t length);
void proof_stamp(int64_t operation, int64_t offset, char *data, int64_t length);
/* The files' sizes, and in the checked iteration every byte, read back. */
void proof_check_written(const struct work *work);
