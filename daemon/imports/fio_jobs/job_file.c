/* fio's job files: sections in brackets, each with one option to a line. */
#include "imports/fio_jobs/internal.h"

#include <string.h>

bool job_file_recognise(const char *text)
{
    for (const char *line = text; *line; line += strcspn(line, "\n")) {
        line += string_count_spaces(line);
        size_t name = strcspn(line, "]\n");
        /* A shell's prompt may be in brackets too: [me@host ~]$ */
        if (*line == '[' && !(line[name] == ']' && memchr(line, '@', name) && line[name + 1] &&
                              strchr("$#", line[name + 1])))
            return true;
    }
    return false;
}

static int refuse_line(const struct translation *translation, size_t number, const char *line,
                       const char *problem)
{
    return error_set(translation->error, ERROR_MALFORMED,
                     "Line %zu of the job file, \"%.80s\", %s.", number, line, problem);
}

int job_file_read(const struct translation *translation, char *text, struct sections *sections)
{
    struct section *section = NULL;
    size_t number = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        number++;
        line[strcspn(line, ";#")] = '\0';
        line = string_trim(line);
        char *end = *line == '[' ? strchr(line, ']') : NULL;
        if (!*line)
            continue;
        if (end && end[1] && strchr(end, '='))
            return refuse_line(translation, number, line,
                               "has several lines in one; send the file with curl --data-binary, "
                               "since -d drops line ends");
        if (*line == '[' && (!end || end[1] || end == line + 1))
            return refuse_line(translation, number, line, "is not a name in brackets");
        if (end) {
            *end = '\0';
            section = LIST_ADD(translation->arena, sections, {.name = string_trim(line + 1)});
        } else if (string_starts_with(line, "include ")) {
            return error_at(translation->error, ERROR_INVALID, "include",
                            "include cannot be honoured, since benchd opens no file that a job "
                            "names; put that file's lines in its place.");
        } else if (!section) {
            return refuse_line(translation, number, line, "comes before the first [section]");
        } else {
            const char *name = string_trim(strsep(&line, "="));
            LIST_ADD(translation->arena, &section->options,
                     {name, line ? string_trim(line) : NULL});
        }
    }
    return 0;
}
