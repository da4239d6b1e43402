/* Seeded randomness that is the same on every machine, and unguessable ids. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* SplitMix64's finaliser: a bijection in which every input bit affects every output bit. */
static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
    return x ^ x >> 31;
}

static inline uint64_t random_next(uint64_t *state)
{
    return random_mix(*state += UINT64_C(0x9E3779B97F4A7C15));
}

/* From 0 to `count` - 1. */
static inline int64_t random_below(uint64_t *state, int64_t count)
{
    return (int64_t)((__uint128_t)random_next(state) * (uint64_t)count >> 64);
}

/* Which of `count` things comes at `turn` in a shuffled order, without a table. Each step is a
 * bijection on the numbers of so many bits, and repeating them until the result is in range keeps
 * it one. */
static inline int64_t random_place(int64_t turn, int64_t count, uint64_t key)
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

void random_shuffle(size_t *items, size_t count, uint64_t *state);
uint64_t random_from_system(void);

#define ID_LENGTH 12

struct id {
    char text[ID_LENGTH + 1];
};

/* 60 random bits, in an alphabet without look-alikes. */
struct id id_generate(void);
/* Text that is too long to be an id gives the empty id, which matches nothing. */
struct id id_from(const char *text);
/* Whether it has the length of an id, and only digits and small letters. Accepts NULL. */
bool id_is_valid(const char *text);
