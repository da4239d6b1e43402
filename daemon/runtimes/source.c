#include "runtimes/source.h"

#include "base/assets.h"

#include <ctype.h>
#include <string.h>

#define RECORD struct excerpt
RECORD_TYPE(excerpt_type, "Excerpt", "A function or a short file of benchd's source.") = {
    FIELD(file, 0),
    FIELD(line, 0, "Where it starts."),
    FIELD(code, VERBATIM),
    {0},
};

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* The formatters of C, Go and Python start a function in the first column, and nothing else with
 * such a name there. A declaration in C ends with a semicolon. */
static bool defines(const char *line, const char *call)
{
    size_t length = strcspn(line, "\n");
    const char *name = isalpha((unsigned char)*line) ? strstr(line, call) : NULL;
    return name && name > line && name < line + length && strchr(" *", name[-1]) &&
           line[length - 1] != ';';
}

/* It ends after its closing brace, or in Python before the next thing in the first column. */
static const char *end_of_function(const char *line)
{
    const char *end = line = next_line(line);
    for (; *line && strchr(" \t\n{)", *line); line = next_line(line))
        end = *line == '\n' ? end : next_line(line);
    return *line == '}' ? next_line(line) : end;
}

static bool add_function(struct arena *arena, struct excerpts *excerpts, const struct asset *file,
                         const char *name)
{
    const char *call = arena_printf(arena, "%s(", name);
    const char *line = file->data;
    int64_t number = 1;
    for (; *line && !defines(line, call); line = next_line(line))
        number++;
    if (*line)
        LIST_ADD(arena, excerpts,
                 {file->path, number,
                  arena_printf(arena, "%.*s", (int)(end_of_function(line) - line), line)});
    return *line;
}

struct excerpts source_excerpts(struct arena *arena, const char *source)
{
    struct excerpts excerpts = {0};
    struct strings words = strings_from_words(arena, source);
    FOR_EACH (word, words) {
        char *names = arena_printf(arena, "daemon/%s", *word);
        const struct asset *file = asset_find(strsep(&names, ":"));
        if (!file)
            return (struct excerpts){0};
        if (!names)
            LIST_ADD(arena, &excerpts, {file->path, 1, file->data});
        for (const char *name; (name = strsep(&names, ","));)
            if (!add_function(arena, &excerpts, file, name))
                return (struct excerpts){0};
    }
    return excerpts;
}
