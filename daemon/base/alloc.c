#include "base/alloc.h"

#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*exhaustion_handler)(void);

void alloc_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

static void *checked(void *memory)
{
    if (memory)
        return memory;
    if (exhaustion_handler)
        exhaustion_handler();
    fputs("benchd: out of memory\n", stderr);
    abort();
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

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

struct arena_release {
    struct arena_release *next;
    void (*call)(void *);
    void *shared;
};

void arena_on_fini(struct arena *arena, void (*release)(void *), void *shared)
{
    struct arena_release *added = ARENA_NEW(arena, struct arena_release, 1);
    *added = (struct arena_release){arena->releases, release, shared};
    arena->releases = added;
}

void arena_fini(struct arena *arena)
{
    for (const struct arena_release *release = arena->releases; release; release = release->next)
        release->call(release->shared);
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
