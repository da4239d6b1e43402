/* Reads cron expressions, and finds the times at which they come true. */
#include "hub/scheduler.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* The 29th of February on a given weekday can be 40 years off. */
enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, HORIZON_DAYS = 41 * 366, NAME_LENGTH = 3 };

static const struct cron_field {
    const char *label;
    int min;
    int max;
    int longest_step;
    const char *names; /* from `min` on */
} fields[CRON_FIELDS] = {
    {"minute", 0, 59, 60, ""},
    {"hour", 0, 23, 24, ""},
    {"day of month", 1, 31, 31, ""},
    {"month", 1, 12, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {"day of week", 0, 7, 7, "sunmontuewedthufrisat"},
};

static const char *const shorthands[][2] = {{"@hourly", "0 * * * *"},   {"@daily", "0 0 * * *"},
                                            {"@midnight", "0 0 * * *"}, {"@weekly", "0 0 * * 0"},
                                            {"@monthly", "0 0 1 * *"},  {"@yearly", "0 0 1 1 *"},
                                            {"@annually", "0 0 1 1 *"}};

/* -1 unless it is digits, and few enough for an int. */
static int read_number(const char *text)
{
    size_t length = strlen(text);
    bool valid = length && length <= 9 && strspn(text, "0123456789") == length;
    return valid ? (int)strtol(text, NULL, 10) : -1;
}

static int read_value(const struct cron_field *field, const char *text)
{
    for (size_t at = 0; field->names[at] && strlen(text) == NAME_LENGTH; at += NAME_LENGTH)
        if (strncasecmp(text, field->names + at, NAME_LENGTH) == 0)
            return field->min + (int)(at / NAME_LENGTH);
    int value = read_number(text);
    return value >= field->min && value <= field->max ? value : -1;
}

/* Adds the bits of a value, a range or a star, with an optional step. Messages quote `word`. */
static int add_term(const struct cron_field *field, const char *word, char *term, uint64_t *bits,
                    struct error *error)
{
    char *to = strsep(&term, "/");
    const char *from = strsep(&to, "-");
    bool star = string_is(from, "*") && !to;
    int step = term ? read_number(term) : 1;
    int first = star ? field->min : read_value(field, from);
    int last = to ? read_value(field, to) : star || term ? field->max : first;
    if (field == &fields[CRON_WEEKDAY] && to && last == 0 && first > 0)
        last = field->max; /* fri-sun */
    if (first < 0 || first > last || step < 1)
        return error_at(
            error, ERROR_INVALID, "cron",
            "cron: \"%.40s\" is no %s. Use %d to %d, a rising range, a list, * or */STEP.", word,
            field->label, field->min, field->max);
    /* cron would take a longer step, and then come more often than its author meant. */
    if (step > field->longest_step)
        return error_at(error, ERROR_INVALID, "cron",
                        "cron: a step counts within its field, so in the %s \"%.40s\" it can be at "
                        "most %d. For a longer pause give interval, such as \"90m\", and no cron.",
                        field->label, word, field->longest_step);
    for (int value = first; value <= last; value += step)
        *bits |= UINT64_C(1) << value;
    return 0;
}

static bool allows(const struct cron *cron, int field, int value)
{
    return cron->allowed[field] >> value & 1;
}

int cron_parse(const char *text, struct cron *cron, struct error *error)
{
    LOCAL_ARENA(arena);
    *cron = (struct cron){0};
    char *line = string_trim(arena_strdup(&arena, text));
    for (size_t i = 0; i < COUNT_OF(shorthands); i++)
        if (strcasecmp(line, shorthands[i][0]) == 0)
            line = arena_strdup(&arena, shorthands[i][1]);
    struct strings words = {0};
    for (const char *word; (word = strtok_r(line, " \t", &line));)
        LIST_ADD(&arena, &words, word);
    if (words.count != CRON_FIELDS)
        return error_at(error, ERROR_INVALID, "cron",
                        "cron needs five fields (minute, hour, day of month, month, day of week), "
                        "such as \"30 2 * * mon-fri\", or a word such as @daily.");
    for (int i = 0; i < CRON_FIELDS; i++)
        for (char *rest = arena_strdup(&arena, words.items[i]); rest;)
            if (add_term(&fields[i], words.items[i], strsep(&rest, ","), &cron->allowed[i], error))
                return -1;
    cron->either_day = *words.items[CRON_DAY] != '*' && *words.items[CRON_WEEKDAY] != '*';
    cron->allowed[CRON_WEEKDAY] |= cron->allowed[CRON_WEEKDAY] >> fields[CRON_WEEKDAY].max;
    if (cron_next(cron, 0, false) == INT64_MAX)
        return error_at(error, ERROR_INVALID, "cron", "cron: no month has that day.");
    return 0;
}

int64_t cron_next(const struct cron *cron, int64_t unix_ms, bool local)
{
    /* The search steps through local dates and times, which it counts as if they were UTC. */
    time_t now = (time_t)(unix_ms / 1000);
    struct tm time;
    (local ? localtime_r : gmtime_r)(&now, &time);
    time_t start = timegm(&time);
    for (time_t wall = start, unit = MINUTE_S; wall < start + (time_t)HORIZON_DAYS * DAY_S;) {
        wall += unit - wall % unit;
        gmtime_r(&wall, &time);
        bool day = allows(cron, CRON_DAY, time.tm_mday);
        bool weekday = allows(cron, CRON_WEEKDAY, time.tm_wday);
        bool date = allows(cron, CRON_MONTH, time.tm_mon + 1) &&
                    (cron->either_day ? day || weekday : day && weekday);
        unit = allows(cron, CRON_HOUR, time.tm_hour) ? MINUTE_S : HOUR_S;
        if (!date)
            unit = DAY_S;
        if (unit != MINUTE_S || !allows(cron, CRON_MINUTE, time.tm_min))
            continue;
        time.tm_isdst = -1;
        time_t moment = local ? mktime(&time) : wall;
        if (moment > now)
            return (int64_t)moment * 1000;
    }
    return INT64_MAX;
}
