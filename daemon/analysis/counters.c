#include "analysis/counters.h"

#include "base/units.h"
#include "stats/significance.h"

#include <math.h>
#include <string.h>

#define MIN_FACTOR 1.4
/* Below these a counter may double and mean nothing. */
#define MIN_COUNT 10
#define MIN_BYTES 1e6
#define MIN_SHARE_OF_TIME 0.1

enum { MAX_IN_A_SENTENCE = 4 };

static double factor_of(const struct moved_counter *move)
{
    return fabs(log((move->to + 1) / (move->from + 1)));
}

static int by_factor(const void *a, const void *b)
{
    return (factor_of(a) < factor_of(b)) - (factor_of(a) > factor_of(b));
}

/* With too few values to test, the size of the move has to do. */
static bool is_beyond_noise(const struct run *base, const struct run *other, const char *name)
{
    const struct sample_figure *before = sample_figures_find(base->sample_figures, name);
    const struct sample_figure *after = sample_figures_find(other->sample_figures, name);
    return !before || !after ||
           stats_smallest_p(before->values.count, after->values.count) >= STATS_ALPHA ||
           stats_rank_test(before->values, after->values) < STATS_ALPHA;
}

static bool is_large(struct moved_counter move, double time_ns)
{
    double least = string_ends_with(move.name, "_ns")      ? MIN_SHARE_OF_TIME * time_ns
                   : string_ends_with(move.name, "_bytes") ? MIN_BYTES
                                                           : MIN_COUNT;
    return fabs(move.to - move.from) >= least &&
           fmax(move.from, move.to) >= MIN_FACTOR * fmin(move.from, move.to);
}

struct moved_counters counters_that_moved(struct arena *arena, const struct run *base,
                                          const struct run *other)
{
    struct moved_counters all = {0};
    FOR_EACH (counter, base->counters)
        LIST_ADD(arena, &all,
                 {counter->name, counter->value, figures_get(other->counters, counter->name)});
    LIST_ADD(arena, &all, {"peak_rss_bytes", base->peak_rss_bytes, other->peak_rss_bytes});

    double time_ns = fmax(base->time_ns.median, other->time_ns.median);
    struct moved_counters moved = {0};
    FOR_EACH (move, all)
        if (is_large(*move, time_ns) && is_beyond_noise(base, other, move->name))
            LIST_ADD(arena, &moved, *move);
    LIST_SORT(&moved, by_factor);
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

void counters_add_sentence(struct text *out, struct moved_counters moved)
{
    for (size_t i = 0; i < moved.count && i < MAX_IN_A_SENTENCE; i++) {
        const char *name = moved.items[i].name;
        text_add(out, i ? ", " : " With it, ");
        add_name(out, name);
        text_add(out, i ? " from " : " went from ");
        add_figure(out, name, moved.items[i].from);
        text_add(out, " to ");
        add_figure(out, name, moved.items[i].to);
    }
    text_add(out, moved.count ? "." : "");
}
