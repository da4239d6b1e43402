#include "base/list.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

void *list_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count ? 2 * count : 1;
    void *larger = arena_alloc(arena, *capacity, size);
    return items ? memcpy(larger, items, count * size) : larger;
}

void list_sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *))
{
    if (count)
        qsort(items, count, size, order);
}

void strings_append(struct arena *arena, struct strings *list, struct strings more)
{
    FOR_EACH (string, more)
        LIST_ADD(arena, list, *string);
}

bool strings_has(struct strings list, const char *string)
{
    FOR_EACH (item, list)
        if (string_is(*item, string))
            return true;
    return false;
}

void strings_add_once(struct arena *arena, struct strings *list, const char *string)
{
    if (!strings_has(*list, string))
        LIST_ADD(arena, list, string);
}

void strings_add_note(struct arena *arena, struct strings *list, const char *format, ...)
{
    LOCAL_TEXT(note);
    TEXT_ADD_FORMATTED(&note, format);
    LOCAL_TEXT(printable);
    text_add_printable(&printable, text_get(&note));
    if (!strings_has(*list, text_get(&printable)))
        LIST_ADD(arena, list, arena_take_text(arena, &printable));
}

struct strings strings_from_words(struct arena *arena, const char *words)
{
    struct strings list = {0};
    char *rest = arena_strdup(arena, words);
    for (const char *word; rest && (word = strtok_r(rest, " ", &rest));)
        LIST_ADD(arena, &list, word);
    return list;
}

char *strings_join(struct arena *arena, struct strings list, const char *separator)
{
    struct text text = {0};
    FOR_EACH (item, list)
        text_addf(&text, "%s%s", item == list.items ? "" : separator, *item ? *item : "");
    return arena_take_text(arena, &text);
}

char *strings_join_some(struct arena *arena, struct strings list, const char *separator,
                        size_t max_bytes)
{
    struct strings shown = {.items = list.items};
    for (size_t length = 0; shown.count < list.count; shown.count++) {
        length += strlen(list.items[shown.count]) + strlen(separator);
        /* Counting a last one takes about as much room as naming it. */
        if (length > max_bytes && shown.count && shown.count + 1 < list.count)
            return arena_printf(arena, "%s%sand %zu more (%zu in all)",
                                strings_join(arena, shown, separator), separator,
                                list.count - shown.count, list.count);
    }
    return strings_join(arena, list, separator);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *list)
{
    LIST_SORT(list, by_bytes);
}

struct index_slot {
    const char *name;
    const void *pointer;
};

/* The slot with that name, or the free one where it belongs. At most half of the slots are used. */
static struct index_slot *find_slot(const struct index *index, const char *name)
{
    uint64_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = random_mix(hash + (unsigned char)*at);
    for (;; hash++) {
        struct index_slot *slot = &index->slots[hash % index->capacity];
        if (!slot->name || strcmp(slot->name, name) == 0)
            return slot;
    }
}

void *index_get(const struct index *index, const char *name)
{
    return index->capacity && name ? (void *)find_slot(index, name)->pointer : NULL;
}

void index_set(struct arena *arena, struct index *index, const char *name, const void *pointer)
{
    if (2 * index->count >= index->capacity) {
        struct index old = *index;
        index->capacity = old.capacity ? 2 * old.capacity : 8;
        index->slots = ARENA_NEW(arena, struct index_slot, index->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].name)
                *find_slot(index, old.slots[i].name) = old.slots[i];
    }
    struct index_slot *slot = find_slot(index, name);
    index->count += !slot->name;
    *slot = (struct index_slot){name, pointer};
}
