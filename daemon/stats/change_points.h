/* Finds the steps in a history, and recognises those that were found before. */
#pragma once

#include "stats/stats.h"

/* A step is judged by at most so many values on each side of it. */
enum { STEP_REACH = 100 };

struct step {
    size_t index; /* of the first value after the step */
    bool rises;
    double ratio; /* the median after over the median before, or NaN if that has no meaning */
    size_t doubt; /* noise may have put it so many places too early or too late */
    const struct known_step *known; /* NULL for a new one */
};
DEFINE_LIST(steps, struct step);

struct known_step {
    size_t index;
    bool rises;
    double ratio;
    bool hidden;       /* the last search did not find it */
    const void *owner; /* for the caller */
};
DEFINE_LIST(known_steps, struct known_step);

struct step_search {
    struct numbers history;
    struct known_steps known; /* in the order of their indexes */
    /* Steps are sought from the index `from` up to `to`. The rest of the history is context, and
     * the known steps in it are taken as they are. */
    size_t from;
    size_t to;
    bool strict; /* a new step needs more evidence than usual */
};

/* The steps between `from` and `to`, the earliest first. A known step that is not hidden needs less
 * evidence than a new one. */
struct steps stats_search_steps(struct arena *arena, const struct step_search *search);
/* Whether a known step that was not hidden is missing from what the search found. */
bool stats_step_is_lost(const struct step_search *search, struct steps found,
                        const struct known_step *known);

/* Whether the values from `index` on, two or more but perhaps too few for a step, all lie far above
 * the earlier ones (1), or far below (-1), or neither (0). Far is also at least `min_change`, such
 * as 0.01 for 1%. */
int stats_early_shift(struct numbers history, size_t index, double min_change);

/* The values around a possible step, on a scale on which noise adds. */
struct step_sample {
    /* What is left of earlier values when their own levels are taken out. It tells of the noise. */
    struct numbers residuals;
    size_t earlier_levels;
    struct numbers values; /* the level before the step, and then the level after it */
    size_t index;          /* of the first value after the step */
    size_t noisy_from;     /* where the noise grew, if it did. At most `index`. */
    double min_noise;
};

/* The natural logarithms of how much better a step explains the values than each rival does. */
struct step_evidence {
    double over_noise;
    double over_drift;
    double over_noise_change;
};

struct step_evidence stats_step_evidence(const struct step_sample *sample);
