#include "base/shape.h"

#include "base/random.h"
#include "base/timestamp.h"

#include <stdio.h>
#include <string.h>

/* A count may be a time, and must leave room for sums. */
#define LARGEST_COUNT TIMESTAMP_LAST_MS

static bool is_one(const json_t *value, const char *type)
{
    if (string_starts_with(type, "text"))
        return json_is_string(value);
    if (string_starts_with(type, "id"))
        return id_is_valid(json_string_value(value));
    if (string_starts_with(type, "count"))
        return json_is_integer(value) && json_integer_value(value) >= 0 &&
               json_integer_value(value) <= LARGEST_COUNT;
    if (string_starts_with(type, "number"))
        return json_is_number(value);
    return string_starts_with(type, "object") ? json_is_object(value) : json_is_array(value);
}

static bool fits(const json_t *value, const char *type)
{
    size_t length = strcspn(type, "? ");
    if (!value || json_is_null(value))
        return type[length] == '?';
    if (type[length - 1] != 's')
        return is_one(value, type);
    FOR_EACH_ITEM (item, i, value)
        if (!is_one(item, type))
            return false;
    return json_is_array(value);
}

struct short_text shape_flaw(const json_t *object, const char *shape)
{
    struct short_text name = {""};
    while (*shape) {
        size_t length = strcspn(shape, ":");
        if (!fits(json_object_getn(object, shape, length), shape + length + 1)) {
            snprintf(name.text, sizeof name.text, "%.*s", (int)length, shape);
            break;
        }
        shape += strcspn(shape, " ");
        shape += *shape == ' ';
    }
    return name;
}
