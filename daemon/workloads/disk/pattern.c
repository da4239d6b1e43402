#include "workloads/disk/pattern.h"

#include "model/content.h"

#include <string.h>

/* Every 64-bit processor has registers of this width. */
typedef uint64_t words __attribute__((vector_size(16)));

void pattern_fill(int64_t start, char *data, int64_t length)
{
    content_fill(content_of_file(0, 0, false), start, data, (size_t)length);
}

void pattern_scramble(char *restrict data, const char *restrict pattern, int64_t length,
                      uint64_t key)
{
    int64_t at = 0;
#pragma GCC unroll 4
    for (; at + (int64_t)sizeof(words) <= length; at += sizeof(words)) {
        words block;
        memcpy(&block, pattern + at, sizeof block);
        block ^= key;
        memcpy(data + at, &block, sizeof block);
    }
    for (; at < length; at++)
        data[at] = (char)(pattern[at] ^ ((const char *)&key)[at % (int64_t)sizeof key]);
}
