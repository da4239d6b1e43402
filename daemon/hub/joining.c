#include "hub/joining.h"

#include "hub/join_request.h"

/* BRIDGE */
const char *joining_parse_name(struct arena *arena, struct value input, struct error *error)
{
    json_t *json = value_to_json(input);
    json_t *parsed = join_request_parse_name(json, error);
    const char *name = arena_strdup(arena, json_string_value(parsed));
    json_decref(parsed);
    json_decref(json);
    return name;
}
