#include "base/arena.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

/* With a block for each allocation, AddressSanitizer sees every overflow. */
#if defined(__SANITIZE_ADDRESS__)
#define BLOCK_SIZE 0
#else
#define BLOCK_SIZE (8 * KIB)
#endif

struct arena_block {
    struct arena_block *next;
    int64_t bytes[];
};

void arena_fini(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}

static void *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = xcalloc(1, sizeof *block + size);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size = (size_t)larger(1, saturating_product((int64_t)count, (int64_t)size));
    if (size > BLOCK_SIZE / 4)
        return add_block(arena, size);
    size = (size_t)round_up((int64_t)size, sizeof(int64_t));
    if (size > arena->left) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->left = BLOCK_SIZE;
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

char *arena_strdup(struct arena *arena, const char *string)
{
    size_t size = string ? strlen(string) + 1 : 0;
    return string ? memcpy(arena_alloc(arena, size, 1), string, size) : NULL;
}

char *arena_take_text(struct arena *arena, struct text *text)
{
    char *string = arena_strdup(arena, text_get(text));
    text_fini(text);
    return string;
}

char *arena_printable(struct arena *arena, const char *string)
{
    if (!string)
        return NULL;
    struct text text = {0};
    text_add_printable(&text, string);
    return arena_take_text(arena, &text);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    return arena_take_text(arena, &text);
}
