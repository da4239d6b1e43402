#include "model/content.h"

#include "base/numbers.h"

#include <string.h>

/* A fixed count lets the compiler vectorise the generator. */
enum { BLOCK_WORDS = 256, BLOCK_BYTES = BLOCK_WORDS * 4 };

/* 32-bit arithmetic only, which JavaScript does at full speed too. */
static inline uint32_t little_endian(uint32_t word)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(word) : word;
}

static inline uint32_t scramble(uint32_t x, uint32_t key)
{
    x = (x ^ x >> 16) * 0x7FEB352DU + key;
    x = (x ^ x >> 15) * 0x846CA68BU;
    return x ^ x >> 16;
}

struct content content_of_file(int64_t size, int64_t index, bool text)
{
    uint32_t size_key = scramble((uint32_t)size, (uint32_t)(size >> 32) + 1);
    return (struct content){size_key, scramble((uint32_t)index + 1, size_key), text};
}

static void generate_block(struct content content, int64_t block, uint32_t *words)
{
    int64_t first = block * BLOCK_WORDS;
    uint32_t start = (uint32_t)first + content.size_key;
    uint32_t key = content.index_key + (uint32_t)(first >> 32);
    uint32_t mask = content.text ? 0x3F3F3F3FU : 0xFFFFFFFFU;
    uint32_t base = content.text ? 0x30303030U : 0;
    for (uint32_t i = 0; i < BLOCK_WORDS; i++)
        words[i] = little_endian((scramble(start + i, key) & mask) + base);
}

void content_fill(struct content content, int64_t offset, char *out, size_t length)
{
    uint32_t words[BLOCK_WORDS];
    for (int64_t end = offset + (int64_t)length; offset < end;) {
        int64_t skip = offset % BLOCK_BYTES;
        int64_t count = smaller(BLOCK_BYTES - skip, end - offset);
        generate_block(content, offset / BLOCK_BYTES, words);
        memcpy(out, (char *)words + skip, (size_t)count);
        out += count;
        offset += count;
    }
}

int64_t content_find_mismatch(struct content content, int64_t offset, const char *bytes,
                              size_t length)
{
    char expected[4 * BLOCK_BYTES] = {0};
    for (size_t done = 0; done < length; done += sizeof expected) {
        size_t count = (size_t)smaller(sizeof expected, (int64_t)(length - done));
        content_fill(content, offset + (int64_t)done, expected, count);
        if (memcmp(expected, bytes + done, count) == 0)
            continue;
        for (size_t i = 0; i < count; i++)
            if (expected[i] != bytes[done + i])
                return offset + (int64_t)(done + i);
    }
    return -1;
}
