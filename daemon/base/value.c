#include "base/value.h"

#include <math.h>

enum { MAX_SEARCHED_NAMES = 64 };

struct value value_of_flag(bool flag)
{
    return (struct value){.kind = VALUE_FLAG, .flag = flag};
}

struct value value_of_integer(int64_t integer)
{
    return (struct value){.kind = VALUE_INTEGER, .integer = integer};
}

struct value value_of_number(double number)
{
    if (number == rint(number) && fabs(number) < 9e18)
        return value_of_integer((int64_t)number);
    return (struct value){.kind = isfinite(number) ? VALUE_REAL : VALUE_NULL, .real = number};
}

struct value value_of_text(const char *text)
{
    return (struct value){.kind = text ? VALUE_TEXT : VALUE_NULL, .text = text};
}

struct value value_of_list(struct values list)
{
    return (struct value){.kind = VALUE_LIST, .list = list};
}

struct value value_of_map(struct map map)
{
    return (struct value){.kind = VALUE_MAP, .map = map};
}

const char *value_text(struct value value)
{
    return value.kind == VALUE_TEXT ? value.text : NULL;
}

double value_number(struct value value)
{
    if (value.kind == VALUE_INTEGER)
        return (double)value.integer;
    return value.kind == VALUE_REAL ? value.real : NAN;
}

struct values value_list(struct value value)
{
    return value.kind == VALUE_LIST ? value.list : (struct values){0};
}

struct map value_map(struct value value)
{
    return value.kind == VALUE_MAP ? value.map : (struct map){0};
}

/* A map from an export may have any size, so a long one is indexed rather than searched. */
static bool maps_equal(struct map a, struct map b)
{
    LOCAL_ARENA(arena);
    struct index index = {0};
    for (size_t i = 0; b.count > MAX_SEARCHED_NAMES && i < b.count; i++)
        index_set(&arena, &index, b.items[i].name, &b.items[i].value);
    FOR_EACH (entry, a) {
        const struct value *other =
            index.count ? index_get(&index, entry->name) : map_find(b, entry->name);
        if (!other || !value_equal(entry->value, *other))
            return false;
    }
    return true;
}

bool value_equal(struct value a, struct value b)
{
    if (a.kind != b.kind || value_list(a).count != value_list(b).count ||
        value_map(a).count != value_map(b).count)
        return false;
    for (size_t i = 0; a.kind == VALUE_LIST && i < a.list.count; i++)
        if (!value_equal(a.list.items[i], b.list.items[i]))
            return false;
    return a.kind == VALUE_FLAG      ? a.flag == b.flag
           : a.kind == VALUE_INTEGER ? a.integer == b.integer
           : a.kind == VALUE_REAL    ? a.real == b.real
           : a.kind == VALUE_MAP     ? maps_equal(a.map, b.map)
                                     : string_is(value_text(a), value_text(b));
}

bool values_has(struct values list, struct value value)
{
    FOR_EACH (item, list)
        if (value_equal(*item, value))
            return true;
    return false;
}

struct value *map_find(struct map map, const char *name)
{
    FOR_EACH (entry, map)
        if (string_is(entry->name, name))
            return &entry->value;
    return NULL;
}

struct value map_get(struct map map, const char *name)
{
    const struct value *value = map_find(map, name);
    return value ? *value : (struct value){0};
}

const char *map_get_text(struct map map, const char *name)
{
    return value_text(map_get(map, name));
}

void map_set(struct arena *arena, struct map *map, const char *name, struct value value)
{
    struct value *present = map_find(*map, name);
    if (present)
        *present = value;
    else
        LIST_ADD(arena, map, {name, value});
}

void map_update(struct arena *arena, struct map *map, struct map from)
{
    FOR_EACH (entry, from)
        map_set(arena, map, entry->name, entry->value);
}

void map_remove(struct map *map, const char *name)
{
    size_t kept = 0;
    FOR_EACH (entry, *map)
        if (!string_is(entry->name, name))
            map->items[kept++] = *entry;
    map->count = kept;
}

struct strings map_names(struct arena *arena, struct map map)
{
    struct strings names = {0};
    FOR_EACH (entry, map)
        LIST_ADD(arena, &names, entry->name);
    return names;
}
