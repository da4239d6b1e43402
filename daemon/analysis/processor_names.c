#include "analysis/processor_names.h"

#include "analysis/groups.h"

#include <ctype.h>
#include <string.h>

/* The package follows the benchmark's own name, after a space. */
static const char *without_processors(struct arena *arena, const char *name)
{
    size_t end = strcspn(name, " ");
    size_t digits = end;
    while (digits && isdigit((unsigned char)name[digits - 1]))
        digits--;
    if (digits == end || !digits || name[digits - 1] != '-')
        return name;
    return arena_printf(arena, "%.*s%s", (int)digits - 1, name, name + end);
}

static struct groups names_from_go(struct arena *arena, struct run_pointers runs)
{
    struct groups names = {0};
    FOR_EACH (run, runs)
        if (string_is((*run)->source, "go"))
            groups_add(arena, &names, (*run)->name, 0);
    return names;
}

struct index processor_names_match(struct arena *arena, struct run_pointers base,
                                   struct run_pointers other)
{
    struct groups base_names = names_from_go(arena, base);
    struct groups other_names = names_from_go(arena, other);
    /* On one processor Go adds no number, so a whole name may equal another's shortened one. */
    struct groups spellings = {0};
    for (size_t i = 0; i < base_names.list.count; i++) {
        const char *name = base_names.list.items[i]->name;
        if (groups_find(&other_names, name).count)
            continue;
        const char *shortened = without_processors(arena, name);
        groups_add(arena, &spellings, name, i);
        if (shortened != name)
            groups_add(arena, &spellings, shortened, i);
    }
    struct groups claims = {0};
    for (size_t i = 0; i < other_names.list.count; i++) {
        const char *name = other_names.list.items[i]->name;
        struct integers found = groups_find(&spellings, name);
        if (!found.count)
            found = groups_find(&spellings, without_processors(arena, name));
        if (found.count == 1 && base_names.list.count && !groups_find(&base_names, name).count)
            groups_add(arena, &claims, base_names.list.items[found.items[0]]->name, i);
    }
    struct index matches = {0};
    FOR_EACH (claim, claims.list)
        if ((*claim)->positions.count == 1)
            index_set(arena, &matches, other_names.list.items[(*claim)->positions.items[0]]->name,
                      (*claim)->name);
    return matches;
}
