#include "base/encoding.h"

#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

static bool starts_with(const char *bytes, size_t length, const char *mark)
{
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static bool add_from_utf16(struct text *out, const char *bytes, size_t length)
{
    /* A file without one ASCII letter is none of ours: curl -d has dropped its zeros. */
    if (!memchr(bytes, '\0', length))
        return length == 2;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    bool sound = true;
    for (char *from = (char *)bytes; sound && length;) {
        char block[4096];
        char *to = block;
        size_t room = sizeof block;
        sound = iconv(converter, &from, &length, &to, &room) != (size_t)-1 || errno == E2BIG;
        text_append(out, block, sizeof block - room);
    }
    iconv_close(converter);
    return sound;
}

int encoding_add_utf8(struct text *out, const char *bytes, size_t length, const char *subject,
                      struct error *error)
{
    size_t mark = starts_with(bytes, length, UTF8_BYTE_ORDER_MARK) ? 3 : 0;
    if (!starts_with(bytes, length, "\xFF\xFE") && !starts_with(bytes, length, "\xFE\xFF"))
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
