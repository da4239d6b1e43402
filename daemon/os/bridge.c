/* BRIDGE */

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

static struct strings strings_of(struct arena *arena, const json_t *array)
{
    struct strings list = {0};
    FOR_EACH_ITEM (item, i, array)
        LIST_ADD(arena, &list, json_string_value(item));
    return list;
}

char *command_dup_output(json_t *arguments, const char *input, int64_t timeout_ns,
                         const struct cancel_token *cancel, struct error *error)
{
    struct arena arena = {0};
    char *output =
        command_output(&arena, strings_of(&arena, arguments), input, timeout_ns, cancel, error);
    output = output ? xstrdup(output) : NULL;
    arena_fini(&arena);
    json_decref(arguments);
    return output;
}
