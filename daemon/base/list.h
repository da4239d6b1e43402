/* Arrays that grow, and an index by name, both in an arena. A zeroed one is empty and ready. */
#pragma once

#include "base/text.h"

/* A copy of a list shares its items, so only one of the two may be added to. */
#define DEFINE_LIST(name, type)                                                                    \
    struct name {                                                                                  \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* `item` points to each item in turn. */
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(*(list).items) *(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

/* Appends an item and gives a pointer to it, which is valid until the list grows again. */
#define LIST_ADD(arena, list, ...)                                                                 \
    ({                                                                                             \
        __typeof__(*(list)->items) added_item = __VA_ARGS__;                                       \
        __typeof__(list) grown_list = (list);                                                      \
        grown_list->items = list_make_room(arena, grown_list->items, grown_list->count,            \
                                           &grown_list->capacity, sizeof(__typeof__(added_item))); \
        grown_list->items[grown_list->count] = added_item;                                         \
        &grown_list->items[grown_list->count++];                                                   \
    })

#define LIST_SORT(list, order)                                                                     \
    list_sort((list)->items, (list)->count, sizeof(__typeof__(*(list)->items)), order)

void *list_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
void list_sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *));

DEFINE_LIST(strings, const char *);
DEFINE_LIST(integers, int64_t);
DEFINE_LIST(numbers, double);

/* A list of the arguments, which lasts to the end of the block. */
#define STRINGS(...)                                                                               \
    ((struct strings){.items = (const char *[]){__VA_ARGS__},                                      \
                      .count = COUNT_OF(((const char *[]){__VA_ARGS__}))})
/* The strings are not copied. */
void strings_append(struct arena *arena, struct strings *list, struct strings more);
bool strings_has(struct strings list, const char *string);
/* Does nothing when the list has the string already. The string is not copied. */
void strings_add_once(struct arena *arena, struct strings *list, const char *string);
/* The same for a formatted sentence, which is made printable. */
void strings_add_note(struct arena *arena, struct strings *list, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* The words of a string that separates them by spaces. Accepts NULL. */
struct strings strings_from_words(struct arena *arena, const char *words);
char *strings_join(struct arena *arena, struct strings list, const char *separator);
/* For a message: joins those that fit `max_bytes`, and at least one, and counts the rest. */
char *strings_join_some(struct arena *arena, struct strings list, const char *separator,
                        size_t max_bytes);
/* A usual limit for that. */
enum { A_FEW_NAMES = 200 };
void strings_sort(struct strings *list);

/* A hash table from names to pointers, for lists that are too long to search. */
struct index {
    struct index_slot *slots;
    size_t count;
    size_t capacity;
};

/* NULL when the name has no entry. */
void *index_get(const struct index *index, const char *name);
/* The name is not copied. */
void index_set(struct arena *arena, struct index *index, const char *name, const void *pointer);
