/* How far a series moves from job to job when the work has not changed. Everything here is on a
 * logarithmic scale. The noise has two parts: the usual scatter, and excursions, in which a few
 * jobs lie far from the rest. A series with two levels is one with many excursions. */
#include "stats/stats.h"

#include <math.h>

/* Figures that never vary, such as memory, would make every last digit a difference. */
#define MIN_NOISE 0.002
#define WILD_DEVIATIONS 4.0
/* Runs correlate at about 0.5, so a history says less about its spread than its length suggests. */
#define FREEDOM_PER_RUN 0.6
#define MIN_FREEDOM 3
#define GENEROUS_FACTOR 1.6
#define FREEDOM_OF_THE_BOUND 30

enum {
    /* A regression and its fix are two steps. More may be the machine's wandering. */
    MIN_STEPS_OF_WANDERING = 3,
    /* Fewer excursions are incidents, which count once however long they lasted. */
    MIN_EXCURSIONS_OF_A_HABIT = 4,
    /* So many wild jobs at the end may be a step that is still too short to be found. */
    LONGEST_YOUNG_STEP = 2,
};

struct levels {
    struct arena *arena;
    struct numbers errors; /* the logarithms, and then their distances from their centre */
    struct integers edges; /* where each level starts, and then the end */
    struct numbers medians;
    size_t centres;
};

static double median_of(const struct levels *levels, size_t first, size_t end)
{
    return stats_median(numbers_slice(levels->errors, (size_t)levels->edges.items[first],
                                      (size_t)levels->edges.items[end]));
}

/* Whether the step before level `split` is the only crossing of its halfway mark. */
static bool lasts(const double *medians, size_t first, size_t split, size_t end)
{
    double halfway = (medians[split - 1] + medians[split]) / 2;
    for (size_t k = first + 1; k < end; k++)
        if (k != split && (medians[k] > halfway) != (medians[k - 1] > halfway))
            return false;
    return true;
}

/* Takes the steps that last out of the levels `first` to `end`. */
static void centre(struct levels *levels, size_t first, size_t end)
{
    for (size_t split = first + 1; split < end; split++) {
        if (end - first <= MIN_STEPS_OF_WANDERING ||
            lasts(levels->medians.items, first, split, end)) {
            centre(levels, first, split);
            centre(levels, split, end);
            return;
        }
    }
    double middle = median_of(levels, first, end);
    for (int64_t i = levels->edges.items[first]; i < levels->edges.items[end]; i++)
        levels->errors.items[i] -= middle;
    levels->centres++;
}

static void centre_stretch(struct levels *levels, struct numbers values, size_t from, size_t to)
{
    if (from == to)
        return;
    struct change_points steps = stats_find_steps(levels->arena, numbers_slice(values, from, to));
    levels->edges.count = levels->medians.count = 0;
    LIST_ADD(levels->arena, &levels->edges, (int64_t)from);
    FOR_EACH (step, steps)
        LIST_ADD(levels->arena, &levels->edges, (int64_t)(from + step->index));
    LIST_ADD(levels->arena, &levels->edges, (int64_t)to);
    for (size_t k = 0; k <= steps.count; k++)
        LIST_ADD(levels->arena, &levels->medians, median_of(levels, k, k + 1));
    centre(levels, 0, steps.count + 1);
}

/* Where the history goes from the earlier run's value to the later's and never returns, or else 0.
 * That is the very change in question, however few jobs lie on either side of it. */
static size_t find_change_in_question(const struct history *history, struct numbers logarithms)
{
    double own = stats_logarithm(history->own);
    double counterpart = stats_logarithm(history->counterpart);
    size_t split = 0;
    for (size_t i = 0; i < logarithms.count; i++) {
        bool like_own = fabs(logarithms.items[i] - own) <= fabs(logarithms.items[i] - counterpart);
        bool like_earlier = like_own == history->counterpart_is_later;
        if (like_earlier && i != split)
            return 0;
        split += like_earlier;
    }
    bool own_fits =
        history->counterpart_is_later ? history->position <= split : history->position >= split;
    return own_fits ? split : 0;
}

static int largest_first(const void *left, const void *right)
{
    double a = ((const struct excursion *)left)->size;
    double b = ((const struct excursion *)right)->size;
    return (a < b) - (a > b);
}

static struct excursions find_excursions(struct arena *arena, struct numbers errors, double limit)
{
    struct excursions found = {0};
    for (size_t start = 0, end = 0; start < errors.count; start = end = end + (end == start)) {
        double sign = errors.items[start] > 0 ? 1 : -1;
        while (end < errors.count && errors.items[end] * sign > limit)
            end++;
        if (end > start)
            LIST_ADD(arena, &found,
                     {fabs(stats_median(numbers_slice(errors, start, end))),
                      (double)(end - start) / (double)errors.count});
    }
    FOR_EACH (excursion, found)
        if (found.count < MIN_EXCURSIONS_OF_A_HABIT)
            excursion->share = 1 / (double)errors.count;
    /* One accident must not hide every later change. */
    LIST_SORT(&found, largest_first);
    if (found.count)
        found.items[0].share = 0;
    return found;
}

struct variation stats_variation(struct arena *arena, const struct history *history)
{
    LOCAL_ARENA(scratch);
    struct levels levels = {.arena = &scratch};
    struct numbers values = history->values;
    FOR_EACH (value, values)
        LIST_ADD(&scratch, &levels.errors, stats_logarithm(*value));
    size_t split = find_change_in_question(history, levels.errors);
    centre_stretch(&levels, values, 0, split);
    centre_stretch(&levels, values, split, values.count);

    struct numbers sizes = {0};
    FOR_EACH (error, levels.errors)
        LIST_ADD(&scratch, &sizes, fabs(*error));
    double cap = WILD_DEVIATIONS * fmax(MIN_NOISE, stats_median(sizes) * STATS_DEVIATIONS_PER_MAD);
    /* Counting earlier tries of the regression in hand as noise would let a retry pass a gate. */
    size_t count = sizes.count;
    while (count && count + LONGEST_YOUNG_STEP > sizes.count && sizes.items[count - 1] > cap)
        count--;
    if (count <= levels.centres)
        return (struct variation){0};
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(sizes.items[i], cap), 2);
    double freedom = (double)(count - levels.centres);
    return (struct variation){fmax(MIN_NOISE, sqrt(squares / freedom)), freedom * FREEDOM_PER_RUN,
                              find_excursions(arena, numbers_slice(levels.errors, 0, count), cap)};
}

/* The chance that one of the two jobs is on an excursion of at least that size. */
static double excursion_chance(const struct variation pair[2], double size)
{
    double chance = 0;
    for (int side = 0; side < 2; side++)
        FOR_EACH (excursion, pair[side].excursions)
            chance += excursion->size >= size ? excursion->share : 0;
    return fmin(1, chance);
}

struct gap_test stats_test_gap(const struct variation pair[2], double gap)
{
    double error = hypot(pair[0].deviation, pair[1].deviation);
    double freedom = fmax(MIN_FREEDOM, fmin(pair[0].freedom, pair[1].freedom));
    /* From a few jobs, Student's distribution allows for noise that no machine with such a history
     * has. So a gap also counts when it stands out from a generous bound on the noise. */
    double bound = fmax(GENEROUS_FACTOR * error, M_SQRT2 * STATS_GENEROUS_DEVIATION);
    double scatter = fmin(stats_student_critical(STATS_ALPHA, freedom) * error,
                          stats_student_critical(STATS_ALPHA, FREEDOM_OF_THE_BOUND) * bound);
    double p = fmin(stats_student_p(gap / error, freedom),
                    stats_student_p(gap / bound, FREEDOM_OF_THE_BOUND));
    double usual_excursion = 0;
    for (int side = 0; side < 2; side++)
        FOR_EACH (excursion, pair[side].excursions)
            if (excursion->size > usual_excursion &&
                excursion_chance(pair, excursion->size) >= STATS_ALPHA)
                usual_excursion = excursion->size;
    /* Only an excursion of about the gap's size, or more, can be its cause. */
    return (struct gap_test){fmax(p, excursion_chance(pair, fabs(gap) - scatter)),
                             scatter + usual_excursion};
}
