/* What a test file holds: a pure function of its size, its index and the offset, so that any chunk
 * can be checked alone and in any order. docs/worker-protocol.md defines it for other runtimes.
 * Files on disk outlive releases, so the function must never change. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct content {
    uint32_t size_key;
    uint32_t index_key;
    bool text; /* printable ASCII rather than any byte */
};

struct content content_of_file(int64_t size, int64_t index, bool text);
void content_fill(struct content content, int64_t offset, char *out, size_t length);
/* The file offset of the first wrong byte, or -1. */
int64_t content_find_mismatch(struct content content, int64_t offset, const char *bytes,
                              size_t length);
