#include "model/quantity.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *parse_plain(char *text, const char *unit, double *value)
{
    char *end;
    *value = strtod(text, &end);
    const char *rest = string_trim(end);
    if (string_is(rest, "k") || string_is(rest, "K") || string_is(rest, "M"))
        *value *= *rest == 'M' ? 1e6 : 1e3;
    else if (*rest && !string_is(rest, unit))
        end = text;
    return end != text && isfinite(*value) ? NULL : "is no number such as 2.5, 50000 or 50k";
}

const char *quantity_parse(const char *text, const char *unit, double *value)
{
    LOCAL_ARENA(arena);
    char *own = arena_strdup(&arena, text);
    bool is_rate = string_is(unit, UNIT_BYTES_PER_SECOND) || string_is(unit, UNIT_PER_SECOND);
    if (is_rate && string_ends_with(own, "/s"))
        own[strlen(own) - strlen("/s")] = '\0';
    own = string_trim(own);
    bool is_time = string_is(unit, UNIT_NS);
    if (!is_time && !string_is(unit, UNIT_BYTES) && !string_is(unit, UNIT_BYTES_PER_SECOND))
        return parse_plain(own, unit, value);
    /* A bare number is seconds elsewhere in a spec, but nanoseconds in a run, so it is not guessed.
     */
    if (is_time && !own[strspn(own, "0123456789.")] && strtod(own, NULL) != 0)
        return "needs a unit, as in \"10ms\" or \"500ns\"";
    int64_t whole = 0;
    const char *problem = (is_time ? units_parse_duration : units_parse_size)(own, &whole);
    *value = (double)whole;
    return problem;
}

struct short_text quantity_text(double value, const char *unit)
{
    if (isnan(value))
        return short_printf("-");
    if (string_is(unit, UNIT_NS))
        return units_duration(value);
    if (string_is(unit, UNIT_BYTES))
        return units_size(value);
    if (string_is(unit, UNIT_BYTES_PER_SECOND))
        return units_rate(value);
    struct short_text number =
        value == rint(value) ? short_printf("%.15g", value) : units_figure(value);
    if (string_is(unit, UNIT_PER_SECOND))
        return short_printf("%s/s", number.text);
    /* A unit that would not fit whole is left to the metric's name. */
    bool fits = *unit && strlen(number.text) + strlen(unit) + 1 < sizeof number.text;
    return fits ? short_printf("%s%s%s", number.text, *unit == '%' ? "" : " ", unit) : number;
}
