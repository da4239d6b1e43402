/* Prints how the search for change points does on seeded histories, fed one value at a time.
 * An argument is another seed. */

#include "../unit/histories.h"

#include <stdio.h>
#include <stdlib.h>

#define TWO_LEVELS(leave, back)                                                                    \
    .second_level = 0.26, .leave_chance = (leave), .return_chance = (back)

static const struct {
    const char *name;
    int trials;
    struct history_shape shape;
} kinds[] = {
    {"flat", 1000, {200, .noise = 0.02}},
    {"flat, correlation 0.5", 1000, {200, 0.02, .correlation = 0.5}},
    {"flat, correlation 0.8", 100, {200, 0.02, .correlation = 0.8}},
    {"flat, 5% spikes", 200, {200, 0.01, .spike_chance = 0.05}},
    {"5 deviations", 1000, {120, 0.02, .step = 0.1}},
    {"5 deviations, correlation 0.5", 1000, {120, 0.02, 0.5, .step = 0.1}},
    {"5 deviations after 20 jobs", 1000, {40, 0.02, .step = 0.1, .step_at = 20}},
    {"5 deviations after 10 jobs", 1000, {40, 0.02, .step = 0.1, .step_at = 10}},
    {"5 deviations, in any order", 200, {80, 0.02, .step = 0.1, .max_delay = 80}},
    {"2 deviations, correlation 0.5", 200, {100, 0.04, 0.5, .step = 0.08, .step_at = 30}},
    {"noise grows 3 times", 200, {200, 0.01, .later_noise = 0.03}},
    {"noise grows 10 times", 200, {200, 0.01, .later_noise = 0.1}},
    {"noise falls 10 times", 200, {200, 0.1, .later_noise = 0.01}},
    {"drift of 10 deviations in all", 100, {200, 0.01, .drift = 0.0005}},
    {"random walk of 0.3 deviations a job", 100, {200, 0.01, .wander = 0.003}},
    {"two levels, 30% high at random", 100, {200, 0.005, TWO_LEVELS(0.3, 0.7)}},
    {"two levels, 10 jobs on average", 100, {200, 0.01, TWO_LEVELS(0.1, 0.1)}},
};

int main(int count, char **arguments)
{
    uint64_t seed = count > 1 ? strtoull(arguments[1], NULL, 10) : 0;
    printf("%-36s %9s %10s %12s %5s\n", "simulated", "histories", "any step", "by 5th job", "ids");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        struct history_outcome outcome =
            histories_feed(kinds[i].shape, kinds[i].trials, (seed << 32) + i);
        printf("%-36s %9d %9.1f%% %11.1f%% %5.2f\n", kinds[i].name, kinds[i].trials,
               100 * outcome.alarmed, 100 * outcome.timely, outcome.ids);
    }
    return 0;
}
