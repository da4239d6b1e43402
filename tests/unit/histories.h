/* Seeded histories, fed to the search for steps one value at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sizes are natural logarithms, so 0.01 is about 1%. What is left out does not happen. */
struct history_shape {
    size_t length;
    double noise;
    double correlation;
    double step;    /* up in every other history, and down in the rest */
    size_t step_at; /* 0 for anywhere but the first 20 values and the last 10 */
    size_t undone_after;
    double drift;  /* for each value */
    double wander; /* the deviation of each move of a random walk */
    double second_level;
    double leave_chance;  /* of going to the second level */
    double return_chance; /* of coming back from it */
    double spike_chance;
    double later_noise; /* from the middle on */
    size_t max_delay;   /* a value may arrive after so many later ones */
};

/* The first four are shares of the histories, and the last two are means. */
struct history_outcome {
    double alarmed;  /* a step was found at some time */
    double repeated; /* more than one was */
    double timely;   /* the step was on the right value by the fifth value after it */
    double found;    /* at the end, the step is within two values of its place */
    double ids;
    double shown; /* steps at the end */
};

struct history_outcome histories_feed(struct history_shape shape, int trials, uint64_t seed);

/* Of 200 values, searched once: the share with a step of 3 deviations that is found within two
 * values, and the share of flat ones with a step. */
double histories_share_found(double correlation, int trials);
double histories_share_alarmed(double correlation, int trials);
