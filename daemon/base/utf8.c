#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

size_t utf8_sequence_length(const char *bytes, size_t available)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)bytes;
    if (at[0] < 0x80)
        return 1;
    size_t length = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
    if (at[0] < 0xC0 || at[0] > 0xF4 || length > available)
        return 0;
    uint32_t point = at[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (at[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < lowest[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

static bool starts_with_32_ascii_bytes(const char *bytes)
{
    uint64_t words[4];
    memcpy(words, bytes, sizeof words);
    return !((words[0] | words[1] | words[2] | words[3]) & UINT64_C(0x8080808080808080));
}

bool utf8_is_valid(const char *bytes, size_t length)
{
    while (length) {
        size_t step = length >= 32 && starts_with_32_ascii_bytes(bytes)
                          ? 32
                          : utf8_sequence_length(bytes, length);
        if (!step)
            return false;
        bytes += step;
        length -= step;
    }
    return true;
}

bool utf8_is_control(const char *bytes)
{
    const unsigned char *at = (const unsigned char *)bytes;
    return at[0] < 0x20 || at[0] == 0x7F || (at[0] == 0xC2 && at[1] < 0xA0);
}

size_t utf8_count_characters(const char *string)
{
    size_t count = 0;
    for (; *string; string++)
        count += ((unsigned char)*string & 0xC0) != 0x80;
    return count;
}
