#include "analysis/counters.h"

#include "base/units.h"
#include "stats/metric.h"
#include "stats/rank_test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_FACTOR 1.4
/* Below these a counter may double and mean nothing. */
#define LEAST_COUNT 10
#define LEAST_BYTES 1e6
#define LEAST_SHARE_OF_TIME 0.1

enum { MAX_IN_A_SENTENCE = 4 };

static double factor_of(const json_t *move)
{
    return fabs(log((json_get_number(move, "to") + 1) / (json_get_number(move, "from") + 1)));
}

static int by_factor(const json_t *a, const json_t *b)
{
    return (factor_of(a) < factor_of(b)) - (factor_of(a) > factor_of(b));
}

/* With too few values to test, the size of the move has to do. */
static bool is_beyond_noise(const json_t *base, const json_t *other, const char *name)
{
    struct samples before =
        samples_from_json(json_object_get(json_object_get(base, "sample_figures"), name));
    struct samples after =
        samples_from_json(json_object_get(json_object_get(other, "sample_figures"), name));
    bool beyond = stats_smallest_p(before.count, after.count) >= STATS_ALPHA ||
                  stats_rank_test(before, after) < STATS_ALPHA;
    free(before.values);
    free(after.values);
    return beyond;
}

static void consider(json_t *moved, const json_t *base, const json_t *other, const char *name,
                     double from, double to)
{
    double time = fmax(metric_median(base, "time"), metric_median(other, "time"));
    double least = string_ends_with(name, "_ns")      ? LEAST_SHARE_OF_TIME * time
                   : string_ends_with(name, "_bytes") ? LEAST_BYTES
                                                      : LEAST_COUNT;
    if (fabs(to - from) >= least && fmax(from, to) >= LEAST_FACTOR * fmin(from, to) &&
        is_beyond_noise(base, other, name))
        json_array_append_new(moved, json_pack("{s:s, s:o, s:o}", "name", name, "from",
                                               json_figure(from), "to", json_figure(to)));
}

json_t *counters_that_moved(const json_t *base, const json_t *other)
{
    json_t *moved = json_array();
    json_t *before = json_object_get(base, "counters");
    const char *name;
    json_t *value;
    json_object_foreach (before, name, value)
        consider(moved, base, other, name, json_get_number(before, name),
                 json_get_number(json_object_get(other, "counters"), name));
    consider(moved, base, other, "peak_rss_bytes", json_get_number(base, "peak_rss_bytes"),
             json_get_number(other, "peak_rss_bytes"));
    json_sort(moved, by_factor);
    return moved;
}

static void add_figure(struct text *out, const char *name, double value)
{
    if (string_ends_with(name, "_ns"))
        text_add(out, units_duration(value).text);
    else if (string_ends_with(name, "_bytes"))
        text_add(out, units_size(value).text);
    else
        text_addf(out, "%.0f", value);
}

static void add_name(struct text *out, const char *name)
{
    bool has_unit = string_ends_with(name, "_ns") || string_ends_with(name, "_bytes");
    const char *end = has_unit ? strrchr(name, '_') : name + strlen(name);
    for (; name < end; name++)
        text_append(out, *name == '_' ? " " : name, 1);
}

void counters_add_sentence(struct text *out, const json_t *moved)
{
    for (size_t i = 0; i < json_array_size(moved) && i < MAX_IN_A_SENTENCE; i++) {
        const json_t *move = json_array_get(moved, i);
        const char *name = json_get_text(move, "name");
        text_add(out, i ? ", " : " With it, ");
        add_name(out, name);
        text_add(out, i ? " from " : " went from ");
        add_figure(out, name, json_get_number(move, "from"));
        text_add(out, " to ");
        add_figure(out, name, json_get_number(move, "to"));
    }
    text_add(out, json_array_size(moved) ? "." : "");
}
