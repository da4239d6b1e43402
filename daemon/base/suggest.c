#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

enum { LONGEST_WORD = 48, LONGEST_LIST = 24 };
/* Enough for all settings, and little enough for the count of the rest to fit an error. */
enum { MAX_LIST_BYTES = 700 };

/* Insertions, deletions, substitutions and swaps of neighbours. */
static int64_t edit_distance(const char *a, int64_t a_length, const char *b, int64_t b_length)
{
    int64_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int64_t i = 0; i <= LONGEST_WORD; i++)
        cost[i][0] = cost[0][i] = i;
    for (int64_t i = 1; i <= a_length; i++) {
        for (int64_t j = 1; j <= b_length; j++) {
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *suggest_nearest(const char *word, struct strings known)
{
    LOCAL_ARENA(arena);
    word = string_lower(arena_strdup(&arena, word));
    int64_t length = (int64_t)strlen(word);
    const char *best = NULL;
    int64_t best_cost = INT64_MAX;
    FOR_EACH (candidate, known) {
        int64_t candidate_length = (int64_t)strlen(*candidate);
        if (length > LONGEST_WORD || candidate_length > LONGEST_WORD)
            continue;
        const char *lowered = string_lower(arena_strdup(&arena, *candidate));
        int64_t distance = edit_distance(word, length, lowered, candidate_length);
        bool overlaps = smaller(length, candidate_length) >= 4 &&
                        (strstr(lowered, word) || strstr(word, lowered));
        /* Other tools put a prefix before our words, as in libaio. Such a match ranks above
         * any candidate that is two or more edits away. */
        bool has_prefix = candidate_length >= 3 && string_ends_with(word, lowered);
        int64_t cost = has_prefix || distance <= 1 ? distance : LONGEST_WORD + distance;
        if ((has_prefix || overlaps || distance <= larger(1, length / 3)) && cost < best_cost) {
            best = *candidate;
            best_cost = cost;
        }
    }
    return best;
}

int suggest_error(struct error *error, enum error_kind kind, const char *field, const char *word,
                  const char *what, struct strings known)
{
    LOCAL_ARENA(arena);
    const char *nearest = suggest_nearest(word, known);
    const char *hint = nearest ? arena_printf(&arena, "; did you mean \"%s\"?", nearest) : ".";
    if (known.count && (!nearest || known.count <= LONGEST_LIST))
        hint = arena_printf(&arena, "%s Known: %s.", hint,
                            strings_join_some(&arena, known, ", ", MAX_LIST_BYTES));
    return error_at(error, kind, field, "\"%.80s\" is not %s%s", word, what, hint);
}
