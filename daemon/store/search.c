#include "store/search.h"

#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* Unicode's folding leaves these Turkish letters alone, and so does SQLite's index of titles. */
enum { CAPITAL_I_WITH_DOT = 0x130, SMALL_I_WITHOUT_DOT = 0x131 };

static locale_t unicode;

static void load_locale(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* NULL when it is not UTF-8. Going through the capital makes both forms of sigma the same. */
static wchar_t *fold(struct arena *arena, const char *text)
{
    size_t room = strlen(text) + 1;
    wchar_t *letters = ARENA_NEW(arena, wchar_t, room);
    if (mbstowcs(letters, text, room) == (size_t)-1)
        return NULL;
    for (wchar_t *letter = letters; *letter; letter++)
        if (*letter != CAPITAL_I_WITH_DOT && *letter != SMALL_I_WITHOUT_DOT)
            *letter = (wchar_t)towlower(towupper((wint_t)*letter));
    return letters;
}

bool search_finds(const char *text, const char *part)
{
    if (strcasestr(text, part))
        return true;
    if (utf8_count_characters(part) == strlen(part))
        return false; /* it is ASCII, so that was all */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    LOCAL_ARENA(arena);
    locale_t former = uselocale(unicode);
    const wchar_t *folded_text = fold(&arena, text);
    const wchar_t *folded_part = fold(&arena, part);
    uselocale(former);
    return folded_text && folded_part && wcsstr(folded_text, folded_part);
}
