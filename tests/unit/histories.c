#include "histories.h"

#include "base/random.h"
#include "stats/change_points.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { LENGTH = 200, MARGIN = 10 };

#define DEVIATION 0.05

static double uniform(uint64_t *random)
{
    return ((double)(random_next(random) >> 11) + 1) / 0x1p53;
}

static double normal(uint64_t *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

static struct change_points find_in_history(struct arena *arena, uint64_t *random,
                                            double correlation, size_t step_at, double step)
{
    double values[LENGTH];
    double noise = normal(random);
    for (size_t i = 0; i < LENGTH; i++) {
        noise = correlation * noise + sqrt(1 - correlation * correlation) * normal(random);
        values[i] = 1e8 * (1 + DEVIATION * (noise + (i >= step_at ? step : 0)));
    }
    return stats_find_steps(arena, (struct numbers){.items = values, .count = LENGTH});
}

double histories_share_found(double correlation, int trials)
{
    uint64_t random = 1;
    int hits = 0;
    for (int trial = 0; trial < trials; trial++) {
        struct arena arena = {0};
        size_t step_at = MARGIN + random_next(&random) % (LENGTH - 2 * MARGIN);
        struct change_points found =
            find_in_history(&arena, &random, correlation, step_at, trial % 2 ? 3 : -3);
        bool hit = false;
        for (size_t i = 0; i < found.count; i++)
            hit |= labs((long)found.items[i].index - (long)step_at) <= 2;
        hits += hit;
        arena_fini(&arena);
    }
    return (double)hits / trials;
}

double histories_share_alarmed(double correlation, int trials)
{
    uint64_t random = 2;
    int alarms = 0;
    for (int trial = 0; trial < trials; trial++) {
        struct arena arena = {0};
        struct change_points found = find_in_history(&arena, &random, correlation, LENGTH, 0);
        alarms += found.count > 0;
        arena_fini(&arena);
    }
    return (double)alarms / trials;
}

static double *make_history(struct arena *arena, const struct history_shape *shape,
                            uint64_t *random)
{
    double *values = ARENA_NEW(arena, double, shape->length);
    double carried = shape->correlation;
    double noise = normal(random);
    double level = 0;
    bool away = false;
    for (size_t i = 0; i < shape->length; i++) {
        noise = carried * noise + sqrt(1 - carried * carried) * normal(random);
        level += shape->drift + shape->wander * normal(random);
        away =
            away ? uniform(random) > shape->return_chance : uniform(random) < shape->leave_chance;
        bool later = shape->later_noise > 0 && i >= shape->length / 2;
        bool stepped = i >= shape->step_at &&
                       (!shape->undone_after || i < shape->step_at + shape->undone_after);
        double spike = uniform(random) < shape->spike_chance ? -0.3 * log(uniform(random)) : 0;
        values[i] = 1000 * exp(level + noise * (later ? shape->later_noise : shape->noise) +
                               stepped * shape->step + away * shape->second_level + spike);
    }
    return values;
}

/* The index of each value, in the order of arrival. */
static size_t *make_order(struct arena *arena, const struct history_shape *shape, uint64_t *random)
{
    size_t *order = ARENA_NEW(arena, size_t, shape->length);
    for (size_t i = 0; i < shape->length; i++)
        order[i] = i;
    for (size_t i = 0; shape->max_delay && i < shape->length; i += shape->max_delay) {
        size_t left = shape->length - i;
        random_shuffle(order + i, left < shape->max_delay ? left : shape->max_delay, random);
    }
    return order;
}

static int by_index(const void *left, const void *right)
{
    size_t a = ((const struct known_step *)left)->index;
    size_t b = ((const struct known_step *)right)->index;
    return (a > b) - (a < b);
}

/* Searches the values that have arrived. The indexes in `known` count all values, arrived or not.
 */
static void search_again(struct arena *arena, struct numbers values, const bool *arrived,
                         struct known_steps *known)
{
    LOCAL_ARENA(scratch);
    struct step_search search = {0};
    size_t *places = ARENA_NEW(&scratch, size_t, values.count);
    size_t *earlier = ARENA_NEW(&scratch, size_t, values.count);
    for (size_t i = 0; i < values.count; i++) {
        earlier[i] = search.history.count;
        places[search.history.count] = i;
        if (arrived[i])
            LIST_ADD(&scratch, &search.history, values.items[i]);
    }
    search.to = search.history.count;
    FOR_EACH (step, *known) {
        LIST_ADD(&scratch, &search.known, *step)->index = earlier[step->index];
        step->hidden = true;
    }
    struct steps steps = stats_search_steps(&scratch, &search);
    FOR_EACH (step, steps) {
        struct known_step found = {places[step->index], step->rises, step->ratio, false, NULL};
        if (step->known && known->count)
            known->items[step->known - search.known.items] = found;
        else
            LIST_ADD(arena, known, found);
    }
    LIST_SORT(known, by_index);
}

static bool shows_step(struct known_steps known, size_t index, long leeway)
{
    FOR_EACH (step, known)
        if (!step->hidden && labs((long)step->index - (long)index) <= leeway)
            return true;
    return false;
}

static void feed_one(struct history_shape shape, uint64_t *random, double weight,
                     struct history_outcome *outcome)
{
    LOCAL_ARENA(arena);
    if (!shape.step_at)
        shape.step_at = 20 + random_next(random) % (shape.length - 30);
    struct numbers values = {make_history(&arena, &shape, random), .count = shape.length};
    const size_t *order = make_order(&arena, &shape, random);
    bool *arrived = ARENA_NEW(&arena, bool, shape.length);
    struct known_steps known = {0};
    for (size_t i = 0; i < shape.length; i++) {
        arrived[order[i]] = true;
        search_again(&arena, values, arrived, &known);
        if (i == shape.step_at + 4)
            outcome->timely += weight * shows_step(known, shape.step_at, 0);
    }
    outcome->alarmed += weight * (known.count > 0);
    outcome->repeated += weight * (known.count > 1);
    outcome->found += weight * shows_step(known, shape.step_at, 2);
    outcome->ids += weight * (double)known.count;
    FOR_EACH (step, known)
        outcome->shown += weight * !step->hidden;
}

struct history_outcome histories_feed(struct history_shape shape, int trials, uint64_t seed)
{
    struct history_outcome outcome = {0};
    for (int trial = 0; trial < trials; trial++) {
        feed_one(shape, &seed, 1.0 / trials, &outcome);
        shape.step = -shape.step;
    }
    return outcome;
}
