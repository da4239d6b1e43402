#include "histories.h"

#include "base/random.h"
#include "stats/stats.h"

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
