/* Shorthands over jansson. The getters accept NULL and a missing key. */
#pragma once

#include "base/value.h"

#include <jansson.h>

/* Unlike jansson's own loops, these declare their variables. `break` does not leave them. */
#define FOR_EACH_ITEM(item, index, array)                                                          \
    for (size_t index = 0; (index) < json_array_size(array); (index)++)                            \
        for (json_t * (item) = json_array_get((array), (index)); (item); (item) = NULL)
#define FOR_EACH_MEMBER(member, key, object)                                                       \
    for (const char *(key) = json_object_iter_key(json_object_iter((json_t *)(object))); (key);    \
         (key) = json_object_iter_key(                                                             \
             json_object_iter_next((json_t *)(object), json_object_key_to_iter(key))))             \
        for (json_t * (member) = json_object_iter_value(json_object_key_to_iter(key)); (member);   \
             (member) = NULL)

const char *json_get_text(const json_t *object, const char *key);
/* `fallback` when the member is not a string. */
const char *json_get_text_or(const json_t *object, const char *key, const char *fallback);
bool json_text_is(const json_t *object, const char *key, const char *expected);
bool json_is_deeper_than(const json_t *value, int levels);

/* Null for NULL; otherwise made printable, since jansson drops what is not UTF-8. */
json_t *json_printable(const char *text);
void json_set_text(json_t *object, const char *key, const char *text);

void text_add_json(struct text *text, const json_t *value, size_t flags);
char *json_dup_compact(const json_t *value);

/* Between JSON and values. Reading copies everything into the arena, and accepts NULL. */
struct value value_from_json(struct arena *arena, const json_t *json);
json_t *value_to_json(struct value value);
json_t *strings_to_json(struct strings list);
