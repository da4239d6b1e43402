/* Data whose names are not known in advance, such as a user's `meta`, the value of any setting or
 * the conditions of an imported run. Whatever has fixed names is a struct instead. */
#pragma once

#include "base/list.h"

enum value_kind {
    VALUE_NULL,
    VALUE_FLAG,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_MAP,
};

DEFINE_LIST(values, struct value);
/* Keeps the order in which its names were first set. */
DEFINE_LIST(map, struct map_entry);

/* A zeroed value is null. */
struct value {
    enum value_kind kind;
    union {
        bool flag;
        int64_t integer;
        double real;
        const char *text;
        struct values list;
        struct map map;
    };
};

struct map_entry {
    const char *name;
    struct value value;
};

/* None of these copies what it is given. A NULL text and a NaN give null. */
struct value value_of_flag(bool flag);
struct value value_of_integer(int64_t integer);
/* An integer where the number is whole. */
struct value value_of_number(double number);
struct value value_of_text(const char *text);
struct value value_of_list(struct values list);
struct value value_of_map(struct map map);

/* For a value of another kind these give NULL, NaN, or an empty list or map. */
const char *value_text(struct value value);
double value_number(struct value value);
struct values value_list(struct value value);
struct map value_map(struct value value);

/* The order of a map's names does not count. */
bool value_equal(struct value a, struct value b);
bool values_has(struct values list, struct value value);

/* NULL when the map does not have the name. */
struct value *map_find(struct map map, const char *name);
/* Null when the map does not have the name. */
struct value map_get(struct map map, const char *name);
const char *map_get_text(struct map map, const char *name);
/* The name is not copied. */
void map_set(struct arena *arena, struct map *map, const char *name, struct value value);
/* Sets every entry of `from`. Given an empty map, it makes a copy that can be changed. */
void map_update(struct arena *arena, struct map *map, struct map from);
void map_remove(struct map *map, const char *name);
struct strings map_names(struct arena *arena, struct map map);

/* Appends the value as compact JSON. With `sorted`, equal values give equal text. */
void text_add_value(struct text *text, struct value value, bool sorted);
