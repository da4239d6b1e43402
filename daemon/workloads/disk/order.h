/* `access: random`: a permutation of a file's chunks that needs no table. */
#pragma once

#include <stdint.h>

/* Which of `count` chunks comes at `turn`. Each step is a bijection on the numbers of so many bits,
 * and repeating them until the result is in range keeps it one. */
static inline int64_t order_shuffled(int64_t turn, int64_t count, uint64_t key)
{
    int bits = 64 - __builtin_clzll((uint64_t)(count - 1) | 1);
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    uint64_t x = (uint64_t)turn;
    do {
        x = (x + key) * UINT64_C(0x9E3779B97F4A7C15) & mask;
        x ^= x >> (bits + 1) / 2;
        x = (x + (key >> 32)) * UINT64_C(0xBF58476D1CE4E5B9) & mask;
        x ^= x >> (bits + 1) / 2;
    } while (x >= (uint64_t)count);
    return (int64_t)x;
}
