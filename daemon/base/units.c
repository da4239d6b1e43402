#include "base/units.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct unit {
    const char *names[4]; /* the first is the one that we write */
    int64_t factor;
};

/* Every list ends with the unit of 1. The first unit of these two is read, but never written. */
static const struct unit size_units[] = {
    {{"TB"}, 1000000000000},         {{"TiB", "t", "ti"}, TIB},
    {{"GiB", "g", "gi"}, GIB},       {{"GB"}, 1000000000},
    {{"MiB", "m", "mi"}, MIB},       {{"MB"}, 1000000},
    {{"KiB", "k", "ki"}, KIB},       {{"KB"}, 1000},
    {{"B", "", "byte", "bytes"}, 1},
};

static const struct unit duration_units[] = {
    {{"d", "day", "days"}, DAY},
    {{"h", "hour", "hours"}, HOUR},
    {{"m", "min", "minute", "minutes"}, MINUTE},
    {{"s", "sec", "second", "seconds"}, SECOND},
    {{"ms"}, MILLISECOND},
    {{"us", "\xC2\xB5s", "\xCE\xBCs"}, MICROSECOND},
    {{"ns"}, 1},
};

/* A number kept as digits over a power of ten, so that "1.1GB" is exactly 1,100,000,000. */
struct quantity {
    int64_t digits;
    int64_t divisor;
    char unit[16];
};

static const char *skip_spaces(const char *text)
{
    return text + string_count_spaces(text);
}

static const char *scan_quantity(const char **cursor, struct quantity *quantity)
{
    *quantity = (struct quantity){.divisor = 1};
    const char *at = skip_spaces(*cursor);
    bool fraction = false;
    bool any_digit = false;
    if (*at == '-')
        return "is negative";
    for (; isdigit((unsigned char)*at) || (*at == '.' && !fraction); at++) {
        fraction |= *at == '.';
        if (*at == '.')
            continue;
        any_digit = true;
        quantity->digits = saturating_sum(saturating_product(quantity->digits, 10), *at - '0');
        quantity->divisor = saturating_product(quantity->divisor, fraction ? 10 : 1);
        if (quantity->digits == INT64_MAX || quantity->divisor == INT64_MAX)
            return "has too many digits";
    }
    if (*at == ',')
        return "has a comma, which may mark decimals, thousands or a list; write 1.5, 1500 or a "
               "JSON list";
    if (!any_digit)
        return "does not start with a number";
    at = skip_spaces(at);
    for (size_t length = 0; *at && !isdigit((unsigned char)*at) && skip_spaces(at) == at; at++)
        if (length < sizeof quantity->unit - 1)
            quantity->unit[length++] = *at;
    *cursor = skip_spaces(at);
    return NULL;
}

static int64_t factor_of(const struct unit *unit, const char *name)
{
    do {
        for (size_t i = 0; i < COUNT_OF(unit->names) && unit->names[i]; i++)
            if (strcasecmp(unit->names[i], name) == 0)
                return unit->factor;
    } while (unit++->factor > 1);
    return 0;
}

static int64_t value_of(const struct quantity *quantity, int64_t factor)
{
    double fraction = (double)(quantity->digits % quantity->divisor) / (double)quantity->divisor;
    return saturating_sum(saturating_product(quantity->digits / quantity->divisor, factor),
                          llround(fraction * (double)factor));
}

#define AMBIGUOUS_POINT "has a point that may mark decimals or thousands; leave it out"

const char *units_parse_size(const char *text, int64_t *bytes)
{
    struct quantity quantity;
    const char *problem = scan_quantity(&text, &quantity);
    if (problem)
        return problem;
    int64_t factor = factor_of(size_units, quantity.unit);
    if (!factor || *text)
        return "is not a size; write a number and one of B, KiB, MiB, GiB, TiB, KB, MB, GB, TB";
    if (factor == 1 && quantity.digits % quantity.divisor)
        return "is not a whole number of bytes";
    if (factor == 1 && quantity.divisor == 1000 && quantity.digits && quantity.digits < 1000000)
        return AMBIGUOUS_POINT;
    *bytes = value_of(&quantity, factor);
    if (quantity.digits && !*bytes)
        return "is less than a byte";
    return *bytes == INT64_MAX ? "is too large" : NULL;
}

const char *units_parse_duration(const char *text, int64_t *nanoseconds)
{
    *nanoseconds = 0;
    for (bool first = true; first || *text; first = false) {
        struct quantity quantity;
        const char *problem = scan_quantity(&text, &quantity);
        if (problem)
            return problem;
        bool bare_seconds = first && !*text && !quantity.unit[0];
        int64_t factor = bare_seconds ? SECOND : factor_of(duration_units, quantity.unit);
        if (!factor)
            return "is not a duration; write a number and one of ns, us, ms, s, m, h, d";
        *nanoseconds = saturating_sum(*nanoseconds, value_of(&quantity, factor));
    }
    return *nanoseconds == INT64_MAX ? "is too long" : NULL;
}

const char *units_parse_integer(const char *text, int64_t *value)
{
    text = skip_spaces(text);
    bool negative = *text == '-';
    text += negative;
    struct quantity quantity;
    const char *problem = scan_quantity(&text, &quantity);
    if (problem)
        return problem;
    if (*text || quantity.unit[0] || quantity.digits % quantity.divisor)
        return "is not a whole number";
    if (quantity.divisor == 1000)
        return AMBIGUOUS_POINT;
    *value = quantity.digits / quantity.divisor * (negative ? -1 : 1);
    return NULL;
}

struct short_text short_printf(const char *format, ...)
{
    struct short_text out;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

static struct short_text exact(int64_t value, const struct unit *units)
{
    while (units->factor > 1 && (!value || value % units->factor))
        units++;
    return short_printf("%" PRId64 "%s", value / units->factor, *units->names);
}

struct short_text units_size_exact(int64_t bytes)
{
    return exact(bytes, size_units + 1);
}

struct short_text units_duration_exact(int64_t nanoseconds)
{
    return nanoseconds ? exact(nanoseconds, duration_units + 1) : (struct short_text){"0s"};
}

struct short_text units_figure(double value)
{
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    bool tiny = value != 0 && fabs(value) < 0.1; /* it gets two significant digits */
    return short_printf(tiny ? "%.*g" : "%.*f", decimals, value);
}

static struct short_text rounded(double value, const struct unit *units, const char *suffix)
{
    while (units->factor > 1 && fabs(value) < (double)units->factor)
        units++;
    if (units->factor == 1 && (value == rint(value) || **units->names == 'B'))
        return short_printf("%.0f %s%s", value, *units->names, suffix);
    return short_printf("%s %s%s", units_figure(value / (double)units->factor).text, *units->names,
                        suffix);
}

static const struct unit binary_units[] = {
    {{"TiB"}, TIB}, {{"GiB"}, GIB}, {{"MiB"}, MIB}, {{"KiB"}, KIB}, {{"B"}, 1}};

struct short_text units_size(double bytes)
{
    return rounded(bytes, binary_units, "");
}

struct short_text units_rate(double bytes_per_second)
{
    return rounded(bytes_per_second, binary_units, "/s");
}

struct short_text units_duration(double nanoseconds)
{
    static const struct unit units[] = {
        {{"s"}, SECOND}, {{"ms"}, MILLISECOND}, {{"\xC2\xB5s"}, MICROSECOND}, {{"ns"}, 1}};
    return rounded(nanoseconds, units, "");
}

struct short_text units_time(int64_t unix_ms)
{
    struct short_text out;
    struct tm parts;
    time_t seconds = unix_ms / 1000;
    gmtime_r(&seconds, &parts);
    size_t length = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(out.text + length, sizeof out.text - length, ".%03dZ", (int)(unix_ms % 1000));
    return out;
}

/* Reads `lead`, if it is not 0, and so many digits. Leaves *at alone and gives -1 on failure. */
static int read_part(const char **at, char lead, int digits)
{
    const char *text = *at + (lead != 0);
    if ((lead && **at != lead) || strspn(text, "0123456789") < (size_t)digits)
        return -1;
    int value = 0;
    for (int i = 0; i < digits; i++)
        value = value * 10 + *text++ - '0';
    *at = text;
    return value;
}

/* Minutes east of UTC. A space counts as +, because that is how a URL decodes it. */
static bool read_zone(const char **at, int *minutes)
{
    if (**at == 'Z' || **at == 'z')
        return *at += 1;
    char sign = **at;
    int hours = sign && strchr("+- ", sign) ? read_part(at, sign, 2) : -1;
    if (hours < 0)
        return false;
    int rest = read_part(at, **at == ':' ? ':' : 0, 2);
    *minutes = (sign == '-' ? -1 : 1) * (hours * 60 + (rest < 0 ? 0 : rest));
    return true;
}

const char *timestamp_parse(const char *text, struct timestamp *moment)
{
    struct tm time = {0};
    int milliseconds = 0;
    int zone_minutes = 0;
    time.tm_year = read_part(&text, 0, 4) - 1900;
    time.tm_mon = read_part(&text, '-', 2) - 1;
    time.tm_mday = read_part(&text, '-', 2);
    moment->has_zone = false;
    if (*text && strchr("Tt ", *text)) {
        time.tm_hour = read_part(&text, *text, 2);
        time.tm_min = read_part(&text, ':', 2);
        time.tm_sec = *text == ':' ? read_part(&text, ':', 2) : 0;
        if (*text == '.')
            for (int weight = 100; isdigit((unsigned char)*++text); weight /= 10)
                milliseconds += (*text - '0') * weight;
        moment->has_zone = read_zone(&text, &zone_minutes);
    }
    struct tm given = time;
    moment->unix_ms = ((int64_t)timegm(&time) - zone_minutes * INT64_C(60)) * 1000 + milliseconds;
    bool exists =
        given.tm_year >= 70 && given.tm_mon == time.tm_mon && given.tm_mday == time.tm_mday &&
        given.tm_hour == time.tm_hour && given.tm_min == time.tm_min && zone_minutes > -24 * 60 &&
        zone_minutes < 24 * 60 && moment->unix_ms >= 0 && moment->unix_ms <= TIMESTAMP_LAST_MS;
    return exists && !*text ? NULL : "is no time such as 2026-03-01 or 2026-03-01T08:00:00Z";
}

struct short_text units_counter(const char *name, double value)
{
    if (string_ends_with(name, "_ns"))
        return units_duration(value);
    return string_ends_with(name, "_bytes") ? units_size(value) : short_printf("%.10g", value);
}
