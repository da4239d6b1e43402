#include "base/error.h"

#include "base/numbers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int error_at(struct error *error, enum error_kind kind, const char *field, const char *format, ...)
{
    /* Built aside, because the arguments may point into the error that is being reworded. */
    struct error next = {.kind = kind};
    snprintf(next.field, sizeof next.field, "%s", field);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.detail, sizeof next.detail, format, arguments);
    va_end(arguments);
    *error = next;
    return -1;
}

int error_from_errno(struct error *error, const char *format, ...)
{
    int cause = errno;
    char action[sizeof error->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    return error_set(error, cause == ENOSPC || cause == EDQUOT ? ERROR_NO_SPACE : ERROR_SYSTEM,
                     "%s: %s", action, strerror(cause));
}

enum { LONGEST_WORD = 48, LONGEST_LIST = 24 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static int64_t edit_distance(const char *a, int64_t a_length, const char *b, int64_t b_length)
{
    int64_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int64_t i = 0; i <= a_length; i++) {
        for (int64_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *suggest_nearest(const char *word, struct strings known)
{
    int64_t length = (int64_t)strlen(word);
    const char *best = NULL;
    int64_t best_distance = INT64_MAX;
    FOR_EACH (item, known) {
        const char *candidate = *item;
        int64_t candidate_length = (int64_t)strlen(candidate);
        if (length > LONGEST_WORD || candidate_length > LONGEST_WORD)
            continue;
        int64_t distance = edit_distance(word, length, candidate, candidate_length);
        bool overlaps = smaller(length, candidate_length) >= 4 &&
                        (strcasestr(candidate, word) || strcasestr(word, candidate));
        if ((overlaps || distance <= larger(1, length / 3)) && distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

int suggest_error(struct error *error, enum error_kind kind, const char *field, const char *word,
                  const char *what, struct strings known)
{
    LOCAL_TEXT(message);
    text_addf(&message, "\"%.80s\" is not %s", word, what);
    const char *nearest = suggest_nearest(word, known);
    if (nearest)
        text_addf(&message, "; did you mean \"%s\"?", nearest);
    else
        text_add(&message, ".");
    if (known.count && (!nearest || known.count <= LONGEST_LIST)) {
        FOR_EACH (item, known)
            text_addf(&message, "%s%s", item == known.items ? " Known: " : ", ", *item);
        text_add(&message, ".");
    }
    return error_at(error, kind, field, "%s", text_get(&message));
}

/* The variable is inherited by programs whose output goes elsewhere, so it is compared. */
static bool writes_to_journal(void)
{
    struct stat status;
    char identity[48];
    if (fstat(STDERR_FILENO, &status))
        return false;
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)status.st_dev,
             (uintmax_t)status.st_ino);
    return string_is(getenv("JOURNAL_STREAM"), identity);
}

void log_write(enum log_priority priority, const char *format, ...)
{
    LOCAL_TEXT(message);
    LOCAL_TEXT(line);
    va_list arguments;
    va_start(arguments, format);
    text_addv(&message, format, arguments);
    va_end(arguments);
    text_add_printable(&line, text_get(&message));
    if (writes_to_journal())
        fprintf(stderr, "<%d>%s\n", priority, text_get(&line));
    else
        fprintf(stderr, "benchd: %s\n", text_get(&line));
}
