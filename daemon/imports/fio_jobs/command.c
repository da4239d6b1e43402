/* fio's command lines, as they are pasted from a terminal, a script or a web page. Nothing here is
 * ever run by a shell. */
#include "imports/fio_jobs/internal.h"

#include <string.h>

/* Web pages turn two hyphens into a dash, and straight quotes into curled ones. */
static char *straighten(struct arena *arena, const char *text)
{
    static const char *const marks[][2] = {{"–", "-"},  {"—", "-"},  {"−", "-"}, {"‑", "-"},
                                           {"“", "\""}, {"”", "\""}, {"‘", "'"}, {"’", "'"}};
    struct text out = {0};
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(marks) && !string_starts_with(text, marks[i][0]))
            i++;
        text_append(&out, i < COUNT_OF(marks) ? marks[i][1] : text, 1);
        text += i < COUNT_OF(marks) ? strlen(marks[i][0]) : 1;
    }
    return arena_take_text(arena, &out);
}

/* Skips blanks, and whatever continues a command on the next line. */
static const char *skip_gap(const char *at)
{
    for (;;) {
        at += strspn(at, " \t");
        bool continued = *at == '\\' && strchr(" \t\n-", at[1]);
        const char *next = at + continued + strspn(at + continued, " \t\n");
        if (continued)
            at = next + (*next == '>' && next[-1] == '\n'); /* the shell's prompt */
        else if (*at == '\n' && *next == '-')               /* the backslash was lost */
            at = next;
        else
            return at;
    }
}

static const char *read_word(struct arena *arena, const char **at)
{
    struct text word = {0};
    char quote = 0;
    for (; **at && **at != '\n'; ++*at) {
        char letter = **at;
        if (!quote && (strchr(" \t;|&<>", letter) || (letter == '\\' && skip_gap(*at) != *at)))
            break;
        if (quote ? letter == quote : letter == '"' || letter == '\'')
            quote = (char)(quote ? 0 : letter);
        else
            text_append(&word, *at, 1);
    }
    return arena_take_text(arena, &word);
}

/* The words of the next command, without its redirections and its comment. */
static struct strings read_words(struct arena *arena, const char **at)
{
    struct strings words = {0};
    while (*(*at = skip_gap(*at)) && !strchr("\n;|&", **at)) {
        /* At the start it may be root's prompt. */
        if (**at == '#' && (words.count || !(string_starts_with(*at, "# fio -") ||
                                             string_starts_with(*at, "# sudo ")))) {
            *at += strcspn(*at, "\n");
            break;
        }
        size_t descriptor = strspn(*at, "12");
        bool redirects = (*at)[descriptor] == '>' || **at == '<';
        if (redirects)
            *at = skip_gap(*at + descriptor + strspn(*at + descriptor, "<>&"));
        const char *word = read_word(arena, at);
        if (!redirects)
            LIST_ADD(arena, &words, word);
    }
    *at += **at != '\0';
    return words;
}

/* The position of the first argument, or the count of words for another program's command. */
static size_t find_arguments(struct strings words)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_fio = string_is(word, "fio") || string_is(word, "fio.exe") ||
                      string_ends_with(word, "/fio") || string_ends_with(word, "$fio") ||
                      string_ends_with(word, "#fio");
        bool installs =
            i && (string_is(words.items[i - 1], "install") || string_is(words.items[i - 1], "-y"));
        if (is_fio && !installs)
            return i + 1;
    }
    return words.count && *words.items[0] == '-' ? 0 : words.count;
}

/* Each --name starts a section, and what comes before the first is global. */
static int read_arguments(const struct translation *translation, struct strings words, size_t first,
                          struct sections *sections)
{
    struct arena *arena = translation->arena;
    struct section *section = LIST_ADD(arena, sections, {GLOBAL_SECTION, .starts_command = true});
    bool named = false;
    for (size_t i = first; i < words.count; i++) {
        if (*words.items[i] != '-')
            return error_set(translation->error, ERROR_MALFORMED,
                             "\"%.80s\" in the command is not an option. If it is a job file, send "
                             "that file itself.",
                             words.items[i]);
        char *rest = arena_strdup(arena, words.items[i] + strspn(words.items[i], "-"));
        struct given_option option = {.name = fio_option_complete(arena, strsep(&rest, "="))};
        bool takes_next = !rest && i + 1 < words.count && *words.items[i + 1] != '-' &&
                          !fio_option_is_switch(option.name);
        option.value = takes_next ? words.items[++i] : rest;
        if (string_is(option.name, "name") && option.value) {
            section = LIST_ADD(arena, sections, {.name = option.value});
            named |= !string_is(option.value, GLOBAL_SECTION);
        } else {
            LIST_ADD(arena, &section->options, option);
        }
    }
    if (!named)
        LIST_ADD(arena, sections, {.name = "fio"});
    return 0;
}

int command_read(const struct translation *translation, char *text, struct sections *sections)
{
    bool has_others = false;
    for (const char *at = straighten(translation->arena, text); *at;) {
        struct strings words = read_words(translation->arena, &at);
        size_t first = find_arguments(words);
        if (first == words.count)
            has_others |= words.count > 0;
        else if (read_arguments(translation, words, first, sections))
            return -1;
    }
    if (has_others)
        TRANSLATION_NOTE(translation,
                         "only the commands that start fio were read, and the others are not run");
    return 0;
}
