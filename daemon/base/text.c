#include "base/text.h"

#include "base/utf8.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *reserve(struct text *text, size_t extra)
{
    size_t needed = text->length + extra + 1;
    if (!text->data || needed > text->capacity) {
        text->capacity = needed < 32 ? 64 : needed * 2;
        text->data = xrealloc(text->data, text->capacity);
    }
    return text->data + text->length;
}

void text_append(struct text *text, const void *bytes, size_t length)
{
    char *end = reserve(text, length);
    memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_add(struct text *text, const char *string)
{
    text_append(text, string ? string : "", string ? strlen(string) : 0);
}

void text_addv(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        return;
    vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_addf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_addv(text, format, arguments);
    va_end(arguments);
}

void text_add_item(struct text *text, const char *separator, const char *item)
{
    if (text->length)
        text_add(text, separator);
    text_add(text, item);
}

void text_add_printable(struct text *text, const char *string)
{
    for (size_t left = strlen(string); left;) {
        size_t length = utf8_sequence_length(string, left);
        if (!length)
            text_add(text, "\xEF\xBF\xBD");
        else if (utf8_is_control(string))
            text_add(text, " ");
        else
            text_append(text, string, length);
        length = length ? length : 1;
        string += length;
        left -= length;
    }
}

void text_add_shell_word(struct text *text, const char *word)
{
    text_add(text, "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_add(text, "'\\''");
        else
            text_append(text, word, 1);
    }
    text_add(text, "'");
}

void text_drop_front(struct text *text, size_t length)
{
    if (!length)
        return;
    text->length -= length;
    memmove(text->data, text->data + length, text->length + 1);
}

const char *text_get(const struct text *text)
{
    return text->data ? text->data : "";
}

char *text_release(struct text *text)
{
    char *string = text->data ? text->data : xstrdup("");
    *text = (struct text){0};
    return string;
}

void text_fini(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

bool string_is(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

char *string_lower(char *string)
{
    for (char *letter = string; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return string;
}

/* With the no-break, ideographic and zero-width spaces that come with pasted text. */
static size_t space_length(const char *string)
{
    static const char *const wide[] = {"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x8B", "\xE3\x80\x80"};
    for (size_t i = 0; (unsigned char)*string >= 0xC2 && i < COUNT_OF(wide); i++)
        if (string_starts_with(string, wide[i]))
            return strlen(wide[i]);
    return isspace((unsigned char)*string) != 0;
}

size_t string_count_spaces(const char *string)
{
    size_t count = 0;
    for (size_t length; (length = space_length(string + count));)
        count += length;
    return count;
}

char *string_trim(char *string)
{
    string += string_count_spaces(string);
    char *end = string;
    for (char *at = string; *at; at += string_count_spaces(at))
        end = ++at;
    *end = '\0';
    return string;
}

size_t string_line_at(const char *string, size_t position)
{
    size_t line = 1;
    for (size_t i = 0; i < position; i++)
        line += string[i] == '\n';
    return line;
}
