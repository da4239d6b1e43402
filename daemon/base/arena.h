/* Memory that is freed all at once. Each request, job or other task has an arena, and the structs,
 * lists and strings that it makes live there. They can then point to each other freely, and no
 * failure needs its own clean-up. A zeroed arena is empty and ready. It belongs to one thread at a
 * time. */
#pragma once

#include "base/text.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left; /* bytes from `next` on */
};

/* Frees everything, and leaves the arena ready for use. */
void arena_fini(struct arena *arena);
/* Declares an empty arena that is freed at the end of its block. */
#define LOCAL_ARENA(name) __attribute__((cleanup(arena_fini))) struct arena name = {0}
/* The memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* These two give NULL for NULL. The second makes the copy as text_add_printable() does. */
char *arena_strdup(struct arena *arena, const char *string);
char *arena_printable(struct arena *arena, const char *string);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Moves the text into the arena, and leaves `text` empty. */
char *arena_take_text(struct arena *arena, struct text *text);
