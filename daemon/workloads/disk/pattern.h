/* The data that cases write. No file system or drive can compress it or find repeats in it. */
#pragma once

#include <stdint.h>

/* Random bytes, which are the same in every process. */
void pattern_fill(int64_t start, char *data, int64_t length);
/* Copies a pattern with each of its words changed by the key, so that copies with other keys have
 * nothing in common with it. That is far cheaper than new random bytes. */
void pattern_scramble(char *restrict data, const char *restrict pattern, int64_t length,
                      uint64_t key);
