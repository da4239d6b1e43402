/* A growing string, which is empty when zeroed, and helpers for C strings and UTF-8. */
#pragma once

#include "base/alloc.h"

struct text {
    char *data;
    size_t length;
    size_t capacity;
};

void text_append(struct text *text, const void *bytes, size_t length);
/* NULL adds nothing. */
void text_add(struct text *text, const char *string);
void text_addf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_addv(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* In a function like printf(): adds what its `format` and the arguments after it give. */
#define TEXT_ADD_FORMATTED(text, format)                                                           \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_addv(text, format, arguments);                                                        \
        va_end(arguments);                                                                         \
    })
/* Adds `separator` first unless the text is empty. */
void text_add_item(struct text *text, const char *separator, const char *item);
/* Adds text from outside as valid UTF-8 on one line, with nothing that could steer a terminal. */
void text_add_printable(struct text *text, const char *string);
/* Quoted, so that a shell reads it as one word. */
void text_add_shell_word(struct text *text, const char *word);
/* Never NULL. */
const char *text_get(const struct text *text);
/* Hands the string to the caller and leaves the text empty. */
char *text_release(struct text *text);
void text_fini(struct text *text);
/* Declares an empty text that is freed at the end of its block. */
#define LOCAL_TEXT(name) __attribute__((cleanup(text_fini))) struct text name = {0}

char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
/* These two give NULL for NULL. The second makes the copy as text_add_printable() does. */
char *arena_strdup(struct arena *arena, const char *string);
char *arena_printable(struct arena *arena, const char *string);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Moves the text into the arena, and leaves `text` empty. */
char *arena_take_text(struct arena *arena, struct text *text);

/* NULL equals only NULL. */
bool string_is(const char *a, const char *b);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
/* In place, and only the ASCII letters. */
char *string_lower(char *string);
/* The bytes of white space at its start. */
size_t string_count_spaces(const char *string);
/* Cuts white space from both ends, in place. */
char *string_trim(char *string);
/* Counting from 1. */
size_t string_line_at(const char *string, size_t position);

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* As RFC 3629 defines it: no overlong forms, no surrogates, nothing past U+10FFFF. */
bool utf8_is_valid(const char *bytes, size_t length);
/* Whether valid UTF-8 has a C0 or C1 control character. */
bool string_has_control(const char *string);
size_t utf8_count_characters(const char *string);
