/* A command such as fio --name=test --rw=read, in a log beside fio's output. */
#include "imports/fio.h"
#include "imports/report_text.h"

#include <string.h>

struct strings fio_command_read(struct arena *arena, const char *line, char **rest, size_t *number)
{
    const char *start = line;
    while ((start = strstr(start, "fio ")) && start > line && !strchr(" /$#", start[-1]))
        start++;
    if (!start || !strchr("-\\", start[3 + strspn(start + 3, " ")]))
        return (struct strings){0};
    LOCAL_TEXT(command);
    text_add(&command, start);
    while (*rest && command.data[command.length - 1] == '\\') {
        command.data[command.length - 1] = ' ';
        const char *next = strsep(rest, "\n");
        text_add(&command, next + (*next == '>')); /* the shell's prompt */
        ++*number;
    }
    return report_words(arena, command.data);
}

static bool is_key(const char *word, const char *key)
{
    return *key && strcspn(word, "=") == strlen(key) && string_starts_with(word, key);
}

/* Options before the first --name are those of all jobs. */
bool fio_command_apply(struct strings command, struct fio_job *job)
{
    const char *options[FIO_OPTION_COUNT] = {0};
    bool applies = true;
    size_t sections = 0;
    for (size_t i = 1; i < command.count; i++) {
        const char *word = command.items[i] + strspn(command.items[i], "-");
        if (word == command.items[i])
            continue;
        const char *next = i + 1 < command.count ? command.items[i + 1] : "-";
        const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : *next == '-' ? "" : next;
        if (is_key(word, "name")) {
            sections += string_is(value, job->name);
            applies = string_is(value, job->name) || (string_is(value, "global") && !sections);
        }
        for (size_t option = 0; option < FIO_OPTION_COUNT && applies; option++)
            if (is_key(word, fio_option_names[option][0]) ||
                is_key(word, fio_option_names[option][1]))
                options[option] = value;
    }
    /* A variable of the shell has a value that the log does not show. */
    for (size_t option = 0; option < FIO_PLACE; option++)
        if (options[option] && strpbrk(options[option], "$`"))
            return false;
    if (sections == 1)
        memcpy((void *)job->options, (const void *)options, sizeof options);
    return sections == 1;
}
