#include "base/timestamp.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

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

static int read_milliseconds(const char **at)
{
    int milliseconds = 0;
    if (**at != '.')
        return 0;
    for (int weight = 100; isdigit((unsigned char)*++*at); weight /= 10)
        milliseconds += (**at - '0') * weight;
    return milliseconds;
}

/* Minutes east. A space stands for +, which an address turns into one. */
static bool read_zone(const char **at, int *minutes)
{
    *minutes = 0;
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
        milliseconds = read_milliseconds(&text);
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
