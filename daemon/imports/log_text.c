/* Takes out of a file what a terminal or a CI service added to a tool's output. */
#include "imports/log_text.h"

#include <ctype.h>
#include <string.h>

#define ESCAPE '\x1b'
#define NO_BREAK_SPACE "\xC2\xA0"
#define DIGITS "0123456789"

/* The length of the control sequence at `at`, as ECMA-48 defines them. */
static size_t length_of_sequence(const char *at)
{
    size_t length = 2;
    if (at[1] == ']') { /* a window's title or a link */
        length += strcspn(at + length, "\a\x1b\n");
        return length + (at[length] == '\a');
    }
    bool has_parameters = at[1] == '[';
    length = 1 + has_parameters;
    while (at[length] >= ' ' && at[length] < (has_parameters ? '@' : '0'))
        length++;
    return length + (at[length] >= '0' && at[length] <= '~');
}

/* In `shape`, 9 stands for any digit. Gives where the match ends, or NULL. Accepts NULL. */
static const char *skip_shape(const char *at, const char *shape)
{
    for (; at && *shape; at++, shape++)
        if (*shape == '9' ? !isdigit((unsigned char)*at) : *at != *shape)
            return NULL;
    return at;
}

static const char *skip_clock(const char *at)
{
    at = skip_shape(at, "99:99:99");
    return at && *at == '.' ? at + 1 + strspn(at + 1, DIGITS) : at;
}

/* 2025-01-02T03:04:05.678Z, or the same with an offset. */
static const char *skip_timestamp(const char *at)
{
    at = skip_clock(skip_shape(at, "9999-99-99T"));
    if (at && (*at == '+' || *at == '-'))
        return skip_shape(at + 1, "99:99");
    return skip_shape(at, "Z");
}

/* `gh run view --log` puts the job and the step before the time, each with a tab. */
static const char *skip_job_and_step(const char *at)
{
    for (int i = 0; at && i < 2; i++)
        at = skip_shape(at + strcspn(at, "\t\n"), "\t");
    const char *after_mark = skip_shape(at, UTF8_BYTE_ORDER_MARK);
    return after_mark ? after_mark : at;
}

/* Gives the line without the time that GitHub Actions, Azure, GitLab or Jenkins put before it. */
static const char *skip_prefix(const char *line)
{
    const char *end;
    if (*line == '[') {
        end = skip_timestamp(line + 1);
        end = skip_shape(end ? end : skip_clock(line + 1), "]");
    } else if (!(end = skip_timestamp(line))) {
        end = skip_timestamp(skip_job_and_step(line));
    }
    if (!end || !strchr(" \n", *end))
        return line;
    /* GitLab adds the number of the stream, and O or E. */
    const char *stream = skip_shape(end, " 99");
    if (stream && (*stream == 'O' || *stream == 'E') && strchr(" +\n", stream[1]))
        end = stream + 1;
    return end + (*end == ' ' || *end == '+');
}

char *log_text_clean(struct arena *arena, const char *text)
{
    char *clean = ARENA_NEW(arena, char, strlen(text) + 1);
    char *out = clean;
    /* Text that is copied from a web page has no-break spaces. In JSON they can only be in names.
     */
    const char *start = text + string_count_spaces(text);
    bool is_json =
        *start == '{' || (*start == '[' && start[1 + string_count_spaces(start + 1)] == '{');
    while (*text) {
        if (*text == ESCAPE) {
            text += length_of_sequence(text);
        } else if (*text == '\r') {
            text += strspn(text, "\r");
            text += *text == '\n';
            *out++ = '\n';
        } else if (!is_json && *text == NO_BREAK_SPACE[0] &&
                   string_starts_with(text, NO_BREAK_SPACE)) {
            text += strlen(NO_BREAK_SPACE);
            *out++ = ' ';
        } else {
            *out++ = *text++;
        }
    }
    out = clean;
    for (const char *line = clean; *line;) {
        const char *after = skip_prefix(line);
        /* Google Benchmark writes its date on a line of its own, and no time before the next. */
        bool is_date = *after == '\n' && after > line && after[-1] != ' ' && after[1] &&
                       skip_prefix(after + 1) == after + 1;
        line = is_date ? line : after;
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        memmove(out, line, length);
        out += length;
        line += length;
    }
    *out = '\0';
    return clean;
}
