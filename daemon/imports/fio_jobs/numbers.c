/* Numbers as fio reads them, which is not as a spec does: 4k is 4096, and 4KiB is 4000. */
#include "imports/fio_jobs/internal.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIZES = 64 };

/* Leaves `suffix` at what follows the digits. */
static const char *read_digits(const char *text, int64_t *number, const char **suffix)
{
    if (strchr(text, '$'))
        return "uses a variable, whose value only your own machine knows; write the value itself";
    if (*text == '(' || strpbrk(text, "*^"))
        return "is arithmetic, which benchd does not work out; write its result";
    if (!isdigit((unsigned char)*text))
        return "is not a number";
    char *end;
    *number = strtoll(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    *suffix = end;
    return *end == '.' ? "has a fraction, which fio does not take; use a smaller unit" : NULL;
}

const char *fio_parse_number(const char *text, int64_t kb_base, int64_t *number)
{
    static const char prefixes[] = "kmgtp";
    const char *suffix;
    const char *problem = read_digits(text, number, &suffix);
    if (problem)
        return problem;
    const char *prefix = *suffix ? strchr(prefixes, tolower((unsigned char)*suffix)) : NULL;
    suffix += prefix != NULL;
    bool other_base = prefix && tolower((unsigned char)*suffix) == 'i';
    suffix += other_base;
    if (*suffix && strcasecmp(suffix, "b") != 0)
        return "has a unit that fio does not have";
    for (const char *step = prefixes; prefix && step <= prefix; step++)
        *number = saturating_product(*number, (kb_base == KIB) != other_base ? KIB : 1000);
    return *number > 1024 * TIB ? "is too large" : NULL;
}

const char *fio_parse_time(const char *text, int64_t *nanoseconds)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"", SECOND},        {"s", SECOND},        {"sec", SECOND},
                 {"m", MINUTE},       {"min", MINUTE},      {"h", HOUR},
                 {"d", DAY},          {"ms", MILLISECOND},  {"msec", MILLISECOND},
                 {"us", MICROSECOND}, {"usec", MICROSECOND}};
    const char *suffix;
    const char *problem = read_digits(text, nanoseconds, &suffix);
    for (size_t i = 0; !problem && i < COUNT_OF(units); i++) {
        if (strcasecmp(suffix, units[i].name) != 0)
            continue;
        *nanoseconds = saturating_product(*nanoseconds, units[i].ns);
        return *nanoseconds > 365 * DAY ? "is too long" : NULL;
    }
    return problem ? problem : "has a unit of time that fio does not have";
}

static void add_weight(struct arena *arena, struct map *mix, int64_t size, int64_t weight)
{
    const char *name = arena_strdup(arena, units_size_exact(size).text);
    if (weight)
        map_set(arena, mix, name, value_of_integer(map_get(*mix, name).integer + weight));
}

const char *fio_parse_split(struct arena *arena, const char *text, int64_t kb_base, struct map *mix)
{
    int64_t sizes[MOST_SIZES];
    int64_t percents[MOST_SIZES];
    size_t count = 0;
    int64_t blanks = 0;
    int64_t left = 100;
    for (char *rest = arena_strdup(arena, text), *part; (part = strsep(&rest, ":")) && *part;
         count++) {
        if (count == MOST_SIZES)
            return "has more than 64 sizes";
        const char *problem = fio_parse_number(strsep(&part, "/"), kb_base, &sizes[count]);
        percents[count] = 0;
        if (!problem && part && *part)
            problem = fio_parse_number(part, kb_base, &percents[count]);
        if (problem || !sizes[count])
            return problem ? problem : "has a size of 0";
        blanks += !percents[count];
        left -= percents[count];
    }
    if (left < 0 || (left && !blanks && count > 1))
        return "has percentages that do not add up to 100";
    /* Those without a percentage share the rest. Scaling the others keeps the weights whole. */
    int64_t scale = blanks && left % blanks ? blanks : 1;
    *mix = (struct map){0};
    for (size_t i = 0; i < count; i++)
        add_weight(arena, mix, sizes[i],
                   percents[i] ? percents[i] * scale : left * scale / larger(1, blanks));
    return NULL;
}

/* fio takes every multiple of the lower size with the same chance. */
const char *fio_parse_range(struct arena *arena, const char *text, int64_t kb_base, struct map *mix)
{
    char *second = arena_strdup(arena, text);
    const char *first = strsep(&second, "-:");
    int64_t ends[2];
    const char *problem = fio_parse_number(first, kb_base, &ends[0]);
    problem = problem ? problem : fio_parse_number(second ? second : first, kb_base, &ends[1]);
    if (problem)
        return problem;
    int64_t low = smaller(ends[0], ends[1]);
    int64_t high = larger(ends[0], ends[1]);
    if (!low || high / low > MOST_SIZES)
        return "has more than 64 sizes; give the ones that matter with bssplit";
    *mix = (struct map){0};
    for (int64_t size = low; size <= high; size += low)
        add_weight(arena, mix, size, 1);
    return NULL;
}
