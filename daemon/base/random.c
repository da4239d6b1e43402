#include "base/random.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

void random_shuffle(size_t *items, size_t count, uint64_t *state)
{
    for (; count > 1; count--) {
        size_t pick = random_next(state) % count;
        size_t last = items[count - 1];
        items[count - 1] = items[pick];
        items[pick] = last;
    }
}

uint64_t random_from_system(void)
{
    uint64_t bits;
    if (uv_random(NULL, NULL, &bits, sizeof bits, 0, NULL))
        abort();
    return bits;
}

struct id id_generate(void)
{
    static const char alphabet[] = "0123456789abcdefghjkmnpqrstvwxyz";
    struct id id = {0};
    uint64_t bits = random_from_system();
    for (int i = 0; i < ID_LENGTH; i++, bits >>= 5)
        id.text[i] = alphabet[bits & 31];
    return id;
}

struct id id_from(const char *text)
{
    struct id id = {0};
    if (text && strlen(text) <= ID_LENGTH)
        memcpy(id.text, text, strlen(text) + 1);
    return id;
}

bool id_is_valid(const char *text)
{
    return text && strlen(text) == ID_LENGTH &&
           strspn(text, "0123456789abcdefghijklmnopqrstuvwxyz") == ID_LENGTH;
}
