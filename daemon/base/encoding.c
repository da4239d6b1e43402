#include "base/encoding.h"

#include <iconv.h>
#include <string.h>

static bool add_from_utf16(struct text *out, const char *bytes, size_t length)
{
    /* Every file that we read has ASCII letters, so without a zero, curl -d has dropped them. */
    if (!memchr(bytes, '\0', length))
        return length == 2;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    /* Two bytes of UTF-16 make at most three of UTF-8. */
    size_t room = length / 2 * 3;
    LOCAL_ARENA(arena);
    char *converted = arena_alloc(&arena, room, 1);
    char *from = (char *)bytes;
    char *to = converted;
    bool sound = iconv(converter, &from, &length, &to, &room) != (size_t)-1;
    text_append(out, converted, (size_t)(to - converted));
    iconv_close(converter);
    return sound;
}

int encoding_add_utf8(struct text *out, const char *bytes, size_t length, const char *subject,
                      struct error *error)
{
    size_t mark = length >= 3 && !memcmp(bytes, UTF8_BYTE_ORDER_MARK, 3) ? 3 : 0;
    if (length < 2 || (memcmp(bytes, "\xFF\xFE", 2) != 0 && memcmp(bytes, "\xFE\xFF", 2) != 0))
        text_append(out, bytes + mark, length - mark);
    else if (!add_from_utf16(out, bytes, length))
        return error_set(error, ERROR_MALFORMED,
                         "%s is UTF-16 with bytes missing. With curl, send it by --data-binary "
                         "@FILE, since -d drops some.",
                         subject);
    size_t before_zero = strlen(text_get(out));
    if (before_zero == out->length)
        return 0;
    return error_set(error, ERROR_MALFORMED,
                     "%s has a zero byte in line %zu, so it is compressed, damaged, or UTF-16 "
                     "without a byte-order mark. Use UTF-8 text.",
                     subject, string_line_at(text_get(out), before_zero));
}

int encoding_each_line(const struct text *bytes, const char *path, line_reader *read, void *context,
                       struct error *error)
{
    LOCAL_TEXT(content);
    if (encoding_add_utf8(&content, text_get(bytes), bytes->length, path, error))
        return -1;
    const char *line_end = strchr(text_get(&content), '\n') ? "\n" : "\r";
    char *rest = content.data;
    for (int number = 1; rest; number++) {
        char *line = string_trim(strsep(&rest, line_end));
        if (!*line || *line == '#')
            continue;
        if (!utf8_is_valid(line, strlen(line)))
            error_set(error, ERROR_INVALID, "this is not UTF-8 text; save the file as that");
        else if (!read(context, line, number, error))
            continue;
        return error_set(error, error->kind, "%s, line %d: %s", path, number, error->detail);
    }
    return 0;
}
