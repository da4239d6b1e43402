/* A benchmark's `parameters`, which become environment variables. */
#include "spec/settings.h"

#include <string.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

enum { LONGEST_NAME = 100 };

/* A shell or the loader would take these for code, or benchd sets them itself. */
static const char *const reserved[] = {"PATH", "HOME",   "TMPDIR",     "IFS",
                                       "ENV",  "PS4",    "BASH*",      "SHELLOPTS",
                                       "LD_*", "CDPATH", "GCONV_PATH", "BENCHD_*"};

static const char *find_flaw(const char *name, const char *text, const struct setting *setting)
{
    size_t length = strspn(name, NAME_LETTERS);
    if (!length || name[length] || length > LONGEST_NAME || (*name >= '0' && *name <= '9'))
        return "is no name for a variable; use up to 100 letters, digits and _, and no digit first";
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        size_t fixed = strcspn(reserved[i], "*");
        if (strncmp(reserved[i], name, fixed) == 0 && (reserved[i][fixed] || !name[fixed]))
            return "would change how commands are started; choose another name";
    }
    if (!text)
        return "must be text, a number, true or false, or a list of those";
    if ((int64_t)utf8_count_characters(text) > setting->max)
        return "has a value of more than 1000 characters";
    return string_has_control(text) ? "holds a control character, such as a line break" : NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct map_entry *)a)->name, ((const struct map_entry *)b)->name);
}

struct value variables_parse(struct arena *arena, const struct setting *setting, struct value input,
                             const char *field, struct error *error)
{
    if (input.kind != VALUE_MAP || input.map.count > SPEC_MAX_META_KEYS) {
        error_at(error, ERROR_INVALID, field,
                 "%s must be an object of at most %d variables, such as {\"SIZE\": 1000}.", field,
                 SPEC_MAX_META_KEYS);
        return (struct value){0};
    }
    struct map variables = {0};
    FOR_EACH (entry, input.map) {
        const char *text = entry->value.kind == VALUE_FLAG ? (entry->value.flag ? "true" : "false")
                                                           : scalar_text(arena, entry->value);
        const char *flaw = find_flaw(entry->name, text, setting);
        if (flaw) {
            error_at(error, ERROR_INVALID, field, "%s: \"%.100s\" %s.", field,
                     arena_printable(arena, entry->name), flaw);
            return (struct value){0};
        }
        LIST_ADD(arena, &variables, {entry->name, value_of_text(text)});
    }
    LIST_SORT(&variables, by_name);
    return value_of_map(variables);
}

static void expand(struct arena *arena, struct values *all, struct value input)
{
    struct map object = value_map(input);
    FOR_EACH (entry, object) {
        struct values choices = value_list(entry->value);
        if (!choices.count || choices.items[0].kind == VALUE_LIST ||
            object.count > SPEC_MAX_META_KEYS)
            continue;
        for (size_t i = 0; i < choices.count && all->count <= SPEC_MAX_CASES; i++) {
            struct map one = {0};
            map_update(arena, &one, object);
            map_set(arena, &one, entry->name, choices.items[i]);
            expand(arena, all, value_of_map(one));
        }
        return;
    }
    LIST_ADD(arena, all, input);
}

struct values variables_expand(struct arena *arena, struct values inputs)
{
    struct values all = {0};
    FOR_EACH (input, inputs)
        expand(arena, &all, *input);
    return all;
}
