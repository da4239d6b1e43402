#include "base/json.h"

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

const char *json_get_text_or(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_get_text(object, key);
    return text ? text : fallback;
}

bool json_text_is(const json_t *object, const char *key, const char *expected)
{
    return string_is(json_get_text(object, key), expected);
}

bool json_is_deeper_than(const json_t *value, int levels)
{
    if (!levels)
        return json_is_array(value) || json_is_object(value);
    FOR_EACH_ITEM (item, i, value)
        if (json_is_deeper_than(item, levels - 1))
            return true;
    FOR_EACH_MEMBER (member, key, value)
        if (json_is_deeper_than(member, levels - 1))
            return true;
    return false;
}

json_t *json_printable(const char *text)
{
    if (!text)
        return json_null();
    LOCAL_TEXT(printable);
    text_add_printable(&printable, text);
    return json_string(text_get(&printable));
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_printable(text));
}

static int append_to_text(const char *bytes, size_t length, void *text)
{
    text_append(text, bytes, length);
    return 0;
}

void text_add_json(struct text *text, const json_t *value, size_t flags)
{
    /* jansson sets up a hash table for each call, which costs more than writing a small value. */
    if (json_is_null(value) || json_is_boolean(value))
        text_add(text, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    else /* 15 digits print 0.1 as 0.1, and are more than any measurement has. */
        json_dump_callback(value, append_to_text, text,
                           flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

char *json_dup_compact(const json_t *value)
{
    struct text text = {0};
    text_add_json(&text, value, JSON_COMPACT);
    return text_release(&text);
}

struct value value_from_json(struct arena *arena, const json_t *json)
{
    if (json_is_array(json)) {
        struct values list = {.items = ARENA_NEW(arena, struct value, json_array_size(json))};
        FOR_EACH_ITEM (item, i, json)
            list.items[list.count++] = value_from_json(arena, item);
        return value_of_list(list);
    }
    if (json_is_object(json)) {
        struct map map = {.items = ARENA_NEW(arena, struct map_entry, json_object_size(json))};
        FOR_EACH_MEMBER (member, name, json)
            map.items[map.count++] =
                (struct map_entry){arena_strdup(arena, name), value_from_json(arena, member)};
        return value_of_map(map);
    }
    if (json_is_real(json))
        return (struct value){.kind = VALUE_REAL, .real = json_real_value(json)};
    if (json_is_integer(json))
        return value_of_integer(json_integer_value(json));
    if (json_is_boolean(json))
        return value_of_flag(json_is_true(json));
    return value_of_text(arena_strdup(arena, json_string_value(json)));
}

json_t *value_to_json(struct value value)
{
    json_t *json = value.kind == VALUE_LIST      ? json_array()
                   : value.kind == VALUE_MAP     ? json_object()
                   : value.kind == VALUE_TEXT    ? json_string(value.text)
                   : value.kind == VALUE_REAL    ? json_real(value.real)
                   : value.kind == VALUE_INTEGER ? json_integer(value.integer)
                   : value.kind == VALUE_FLAG    ? json_boolean(value.flag)
                                                 : NULL;
    FOR_EACH (item, value_list(value))
        json_array_append_new(json, value_to_json(*item));
    FOR_EACH (entry, value_map(value))
        json_object_set_new(json, entry->name, value_to_json(entry->value));
    return json ? json : json_printable(value_text(value));
}

json_t *strings_to_json(struct strings list)
{
    json_t *array = json_array();
    FOR_EACH (item, list)
        json_array_append_new(array, json_printable(*item));
    return array;
}

void text_add_value(struct text *text, struct value value, bool sorted)
{
    json_auto_t *json = value_to_json(value);
    text_add_json(text, json, JSON_COMPACT | (sorted ? JSON_SORT_KEYS : 0));
}
