/* Allocation that ends the process when memory runs out, so that callers need no failure path.
 * Everything acknowledged is in the database by then, and a restart resumes from it. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef PRINTF_FORMAT
#define PRINTF_FORMAT printf
#endif
#define PRINTF_LIKE(format_index, first) __attribute__((format(PRINTF_FORMAT, format_index, first)))

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));

/* By default benchd prints a line and aborts. `handler` replaces that, and must not return. */
void alloc_on_exhaustion(void (*handler)(void));

/* An arena is memory that is freed all at once. Each request, job or other task has an arena, and
 * the structs, lists and strings that it makes live there. They can then point to each other
 * freely, and no failure needs its own clean-up. A zeroed arena is empty and ready. It belongs to
 * one thread at a time. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left; /* bytes from `next` on */
    struct arena_release *releases;
};

/* Frees everything, and leaves the arena ready for use. */
void arena_fini(struct arena *arena);
/* Has arena_fini() call `release`, for shared memory that the arena's data points into. */
void arena_on_fini(struct arena *arena, void (*release)(void *), void *shared);
/* Declares an empty arena that is freed at the end of its block. */
#define LOCAL_ARENA(name) __attribute__((cleanup(arena_fini))) struct arena name = {0}
/* The memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
