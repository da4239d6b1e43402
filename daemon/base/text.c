#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Bytes in the character at `bytes`, or 0 when none starts there. `available` is at least 1. */
static size_t utf8_sequence_length(const char *bytes, size_t available)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)bytes;
    if (at[0] < 0x80)
        return 1;
    size_t length = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
    if (at[0] < 0xC0 || at[0] > 0xF4 || length > available)
        return 0;
    uint32_t point = at[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (at[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < lowest[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

static bool starts_with_32_ascii_bytes(const char *bytes)
{
    uint64_t words[4];
    memcpy(words, bytes, sizeof words);
    return !((words[0] | words[1] | words[2] | words[3]) & UINT64_C(0x8080808080808080));
}

bool utf8_is_valid(const char *bytes, size_t length)
{
    for (size_t step = 1; length && step; bytes += step, length -= step) {
        bool ascii = length >= 32 && starts_with_32_ascii_bytes(bytes);
        step = ascii ? 32 : utf8_sequence_length(bytes, length);
    }
    return !length;
}

static bool utf8_is_control(const char *bytes)
{
    const unsigned char *at = (const unsigned char *)bytes;
    return at[0] < 0x20 || at[0] == 0x7F || (at[0] == 0xC2 && at[1] < 0xA0);
}

bool string_has_control(const char *string)
{
    while (*string && !utf8_is_control(string))
        string++;
    return *string;
}

size_t utf8_count_characters(const char *string)
{
    size_t count = 0;
    for (; *string; string++)
        count += ((unsigned char)*string & 0xC0) != 0x80;
    return count;
}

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
    TEXT_ADD_FORMATTED(text, format);
}

void text_add_item(struct text *text, const char *separator, const char *item)
{
    text_add(text, text->length ? separator : "");
    text_add(text, item);
}

void text_add_printable(struct text *text, const char *string)
{
    const char *end = string + strlen(string);
    const char *pending = string; /* the start of what is fine but not added yet */
    while (string < end) {
        size_t length = utf8_sequence_length(string, (size_t)(end - string));
        if (!length || utf8_is_control(string)) {
            text_append(text, pending, (size_t)(string - pending));
            text_add(text, length ? " " : "\xEF\xBF\xBD");
            pending = string + (length ? length : 1);
        }
        string += length ? length : 1;
    }
    text_add(text, pending);
}

void text_add_shell_word(struct text *text, const char *word)
{
    text_add(text, "'");
    for (; *word; word++)
        text_add(text, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    text_add(text, "'");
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

char *xasprintf(const char *format, ...)
{
    struct text text = {0};
    TEXT_ADD_FORMATTED(&text, format);
    return text_release(&text);
}

char *arena_strdup(struct arena *arena, const char *string)
{
    size_t size = string ? strlen(string) + 1 : 0;
    return string ? memcpy(arena_alloc(arena, size, 1), string, size) : NULL;
}

char *arena_take_text(struct arena *arena, struct text *text)
{
    char *string = arena_strdup(arena, text_get(text));
    text_fini(text);
    return string;
}

char *arena_printable(struct arena *arena, const char *string)
{
    if (!string)
        return NULL;
    struct text text = {0};
    text_add_printable(&text, string);
    return arena_take_text(arena, &text);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct text text = {0};
    TEXT_ADD_FORMATTED(&text, format);
    return arena_take_text(arena, &text);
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
