/* Proves that the right bytes were read and written. A failed proof ends the process. */
#pragma once

#include "worker/work.h"

#define READ_BACK_BLOCK MIB
/* A larger chunk is longer than any file system or drive looks back for repeats. */
#define LARGEST_SCRAMBLED_CHUNK (4 * MIB)

/* Summed over all chunks in the lanes' `coverage`, these leave a known total only if every byte of
 * every operation moved exactly once in each pass. */
uint64_t proof_of_chunk(int64_t operation, int64_t offset, int64_t length);
void proof_check_coverage(const struct work *work, int64_t operations, int64_t passes);

/* Before a read. It leaves no byte right, so that stale memory cannot pass for a read. */
void proof_spoil(const struct file *file, int64_t offset, char *data, int64_t length);
void proof_check_content(const struct file *file, int64_t offset, const char *data, int64_t length);
_Noreturn void proof_fail_at(const struct file *file, int64_t offset);

/* Makes what is written at this place from the pattern, with a stamp in each page that says where
 * it belongs. Without `pattern`, the chunk is too large to scramble and `data` holds the pattern.
 */
void proof_make_chunk(const struct work *work, int64_t operation, int64_t offset, char *data,
                      const char *pattern, int64_t length);
/* The files' sizes, and in the checked iteration every byte, read back. */
void proof_check_written(const struct work *work);
