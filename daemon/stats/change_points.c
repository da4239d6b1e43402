/* Steps in a history, found on a logarithmic scale.
 *
 * The search starts from the known steps, and seeded binary segmentation (Kovács, Li, Bühlmann and
 * Munk, 2023) proposes more between them. Each is moved to its best place and judged by the levels
 * on its two sides. The weakest are dropped, until all that are left hold. */
#include "stats/change_points.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORTEST_LEVEL = 3, /* anything shorter is a spike */
    FILTER_WINDOW = 2 * SHORTEST_LEVEL - 1,
    MIN_FOR_NOISE = 12, /* fewer values do not tell how large the noise is */
    LONG_LEVEL = 20,    /* a series that flips between two levels does so more often */
    MAX_DOUBT = 10,
    LONGEST_WAIT = 50, /* a level that lasts so long is a step, whatever came before */
};

/* Figures that never vary, such as memory, would make every last digit a step. */
#define MIN_NOISE 0.001
/* For normal noise, the deviation over the geometric mean of the jumps between neighbours. */
#define DEVIATIONS_PER_JUMP 1.335
/* The same over the lower quartile of the jumps. */
#define DEVIATIONS_PER_QUARTILE 2.22
#define PROPOSAL_DEVIATIONS 5.0
#define SPIKE_DEVIATIONS 3.5
#define NOISE_CHANGE_DEVIATIONS 5.4
/* Ordinary noise does not go so far, so a value there is on another level. */
#define OTHER_LEVEL_DEVIATIONS 7.0
/* The chance that we accept of taking one more flip between two levels for a step. */
#define FLIP_CHANCE 0.003

/* Sizes of a step, in deviations of the noise. */
#define SMALL_STEP 3.0
#define OBVIOUS_STEP 10.0

/* Where one level ends and the next begins. */
struct edge {
    struct step step;
    bool fixed;    /* an end of the history, or a known step outside the search */
    double margin; /* its evidence beyond what it needs */
    bool lasts;
};
DEFINE_LIST(edges, struct edge);

struct fit {
    struct arena *arena;
    const struct step_search *search;
    struct numbers values; /* the logarithms */
    double *sums;          /* of the values before each index, with spikes filtered out */
    double *jump_sums;     /* of the logarithms of the jumps to the values before each index */
    struct edges edges;
};

/* The two levels at an edge, as far as they have the noise that they have at the edge. */
struct sides {
    size_t noise_from; /* the noise is known from here, which may be in an earlier level */
    size_t from;
    size_t at;
    size_t to;
    double noise;
    /* The levels close to the edge. The smaller the step, the more values it takes to tell them. */
    size_t near_from;
    size_t near_to;
    double before;
    double after;
};

static size_t shorter(size_t a, size_t b)
{
    return a < b ? a : b;
}

static double median_of(struct numbers values, size_t from, size_t to)
{
    return stats_median(numbers_slice(values, from, to));
}

/* A history with 0 or less in it has no logarithms. It gets a scale that is linear up to its
 * smallest other value, and logarithmic beyond. */
static struct numbers logarithms(struct arena *arena, struct numbers history)
{
    bool positive = true;
    double unit = INFINITY;
    FOR_EACH (value, history) {
        positive = positive && *value > 0;
        if (*value != 0)
            unit = fmin(unit, fabs(*value));
    }
    struct numbers values = {.items = ARENA_NEW(arena, double, history.count)};
    FOR_EACH (value, history)
        values.items[values.count++] =
            positive ? log(*value) : asinh(fmax(-1e100, fmin(*value / unit, 1e100)));
    return values;
}

static double filtered(struct numbers values, size_t i)
{
    size_t first =
        (size_t)clamp((int64_t)i - FILTER_WINDOW / 2, 0, (int64_t)values.count - FILTER_WINDOW);
    double sorted[FILTER_WINDOW];
    for (size_t count = 0; count < FILTER_WINDOW; count++) {
        size_t place = count;
        for (; place && sorted[place - 1] > values.items[first + count]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = values.items[first + count];
    }
    return sorted[FILTER_WINDOW / 2];
}

static void sum_up(struct fit *fit)
{
    const double *values = fit->values.items;
    fit->sums = ARENA_NEW(fit->arena, double, fit->values.count + 1);
    fit->jump_sums = ARENA_NEW(fit->arena, double, fit->values.count + 1);
    for (size_t i = 0; i < fit->values.count; i++) {
        double jump = fabs(values[i] - values[i ? i - 1 : 1]);
        fit->sums[i + 1] = fit->sums[i] + filtered(fit->values, i);
        fit->jump_sums[i + 1] = fit->jump_sums[i] + log(fmax(jump, MIN_NOISE / 2));
    }
}

static double mean_of(const double *sums, size_t from, size_t to)
{
    return (sums[to] - sums[from]) / (double)(to - from);
}

/* A rough figure, which steps and spikes hardly touch. */
static double noise_of(const struct fit *fit, size_t from, size_t to)
{
    if (to - from < MIN_FOR_NOISE) {
        from = to > MIN_FOR_NOISE ? to - MIN_FOR_NOISE : 0;
        to = shorter(from + MIN_FOR_NOISE, fit->values.count);
    }
    return DEVIATIONS_PER_JUMP * exp(mean_of(fit->jump_sums, from, to));
}

struct split {
    size_t at;
    double strength;
};

/* The place from `first` to `last` with the largest CUSUM of the stretch. */
static struct split best_split(const double *sums, size_t from, size_t to, size_t first,
                               size_t last)
{
    struct split best = {0};
    for (size_t at = first; at <= last; at++) {
        double gap = mean_of(sums, at, to) - mean_of(sums, from, at);
        double square = gap * gap * (double)(at - from) * (double)(to - at);
        if (square > best.strength)
            best = (struct split){at, square};
    }
    return (struct split){best.at, sqrt(best.strength / (double)(to - from))};
}

/* Adds the edges between two others. Short intervals find a level between two others, which the
 * whole stretch would average away. */
static void propose(struct fit *fit, size_t from, size_t to)
{
    struct split best = {.strength = PROPOSAL_DEVIATIONS};
    for (size_t span = to - from; span >= 2 * (size_t)SHORTEST_LEVEL; span = span * 2 / 3) {
        for (size_t start = from, end = from; end < to; start += span / 2) {
            end = start + span < to ? start + span : to;
            int64_t first =
                larger((int64_t)(end - span) + SHORTEST_LEVEL, (int64_t)fit->search->from);
            int64_t last = smaller((int64_t)end - SHORTEST_LEVEL, (int64_t)fit->search->to - 1);
            if (first > last)
                continue;
            struct split split =
                best_split(fit->sums, end - span, end, (size_t)first, (size_t)last);
            split.strength /= noise_of(fit, end - span, end);
            if (split.strength > best.strength)
                best = split;
        }
    }
    if (best.at) {
        propose(fit, from, best.at);
        LIST_ADD(fit->arena, &fit->edges, {.step.index = best.at});
        propose(fit, best.at, to);
    }
}

static void add_edge(struct fit *fit, struct edge edge)
{
    size_t previous = fit->edges.items[fit->edges.count - 1].step.index;
    if (edge.step.index > previous) {
        propose(fit, previous, edge.step.index);
        LIST_ADD(fit->arena, &fit->edges, edge);
    }
}

static bool is_searched(const struct step_search *search, size_t index)
{
    return index >= search->from && index < search->to;
}

/* Where the noise of a stretch clearly changes, or 0. */
static size_t find_noise_change(const struct fit *fit, size_t from, size_t to)
{
    if (to - from < 2 * (size_t)MIN_FOR_NOISE)
        return 0;
    /* The logarithm of a jump has a deviation of about 1, whatever the noise is. */
    struct split split =
        best_split(fit->jump_sums, from, to, from + MIN_FOR_NOISE, to - MIN_FOR_NOISE);
    return split.strength > NOISE_CHANGE_DEVIATIONS ? split.at : 0;
}

/* How far apart the two levels are, by at most `reach` values of each. */
static double gap_within(const struct fit *fit, const struct sides *sides, size_t reach)
{
    size_t from = sides->at - shorter(reach, sides->at - sides->from);
    size_t to = shorter(sides->at + reach, sides->to);
    return fabs(mean_of(fit->sums, sides->at, to) - mean_of(fit->sums, from, sides->at));
}

static struct sides sides_of(const struct fit *fit, const struct edge *edge)
{
    struct sides sides = {.at = edge->step.index};
    sides.noise_from = sides.at > STEP_REACH ? sides.at - STEP_REACH : 0;
    sides.to = shorter(edge[1].step.index, sides.at + STEP_REACH);
    for (size_t change; (change = find_noise_change(fit, sides.noise_from, sides.at));)
        sides.noise_from = change;
    for (size_t change; (change = find_noise_change(fit, sides.at, sides.to));)
        sides.to = change;
    sides.from = (size_t)larger((int64_t)edge[-1].step.index, (int64_t)sides.noise_from);
    sides.noise = noise_of(fit, sides.noise_from, sides.to);
    /* A drift can cancel a step out, when the levels are long. */
    double gap = fmax(gap_within(fit, &sides, STEP_REACH), gap_within(fit, &sides, MIN_FOR_NOISE));
    size_t near = MIN_FOR_NOISE + (size_t)fmin(300 * pow(sides.noise / gap, 2), STEP_REACH);
    sides.near_from = sides.at - shorter(near, sides.at - sides.from);
    sides.near_to = shorter(sides.at + near, sides.to);
    sides.before = median_of(fit->values, sides.near_from, sides.at);
    sides.after = median_of(fit->values, sides.at, sides.near_to);
    return sides;
}

/* The square of a distance in deviations, but bounded so that a spike does not pull. */
static double misfit(double deviations)
{
    double square = deviations * deviations;
    return square / (1 + square / 50);
}

/* How much of its noise a value of the level before the edge passes on to the next, up to half. */
static double correlation_before(const struct fit *fit, const struct sides *sides)
{
    double level = mean_of(fit->sums, sides->from, sides->at);
    double limit = SPIKE_DEVIATIONS * sides->noise;
    double squares = 0;
    double products = 0;
    double previous = 0;
    for (size_t i = sides->from; i < sides->at; i++) {
        double residual = fmax(-limit, fmin(fit->values.items[i] - level, limit));
        squares += residual * residual;
        products += residual * previous;
        previous = residual;
    }
    return products > 0 ? fmin(products / squares, 0.5) : 0;
}

/* Moves an edge to where the values fit its two levels best. That may leave a level too short,
 * which is how two high values at the end are told from a step before them. */
static bool move_edge(const struct fit *fit, struct edge *edge, const struct sides *sides)
{
    double noise = fmax(sides->noise, fabs(sides->after - sides->before) / 10);
    double gap = (sides->after - sides->before) / noise;
    double correlation = correlation_before(fit, sides);
    const double *values = fit->values.items;
    double cost = 0; /* of keeping the values so far on the old level */
    double least = INFINITY;
    for (size_t at = sides->near_from + 1; at < sides->near_to; at++) {
        double on_old =
            (values[at] - sides->before - correlation * (values[at - 1] - sides->before)) / noise;
        double if_later = misfit(on_old - (1 - correlation) * gap);
        double here = cost + misfit(on_old - gap) - if_later;
        /* A known step does not move for next to nothing. */
        here -= at == sides->at && edge->step.known;
        if (here < least) {
            least = here;
            edge->step.index = at;
        }
        cost += misfit(on_old) - if_later;
    }
    return edge->step.index != sides->at;
}

/* How far from its level a value may be before it is a spike. What a tenth of the values do is part
 * of the noise. */
static double spike_limit(struct numbers residuals)
{
    struct numbers distances = {.items = xcalloc(residuals.count, sizeof(double))};
    FOR_EACH (residual, residuals)
        distances.items[distances.count++] = fabs(*residual);
    double *sorted = stats_dup_sorted(distances);
    double deviation = fmax(MIN_NOISE, sorted[distances.count / 2] * STATS_DEVIATIONS_PER_MAD);
    double limit = fmax(SPIKE_DEVIATIONS * deviation, sorted[(distances.count - 1) * 9 / 10]);
    free(sorted);
    free(distances.items);
    return limit;
}

static void clip(struct numbers residuals, double limit)
{
    FOR_EACH (residual, residuals)
        *residual = fmax(-limit, fmin(*residual, limit));
}

static double variance_of(struct numbers residuals, size_t levels)
{
    double squares = 0;
    FOR_EACH (residual, residuals)
        squares += *residual * *residual;
    return MIN_NOISE * MIN_NOISE + squares / fmax(1, (double)residuals.count - (double)levels);
}

/* How many of the last residuals look like noise three times as large as the rest. */
static size_t count_noisy_end(struct numbers residuals, size_t most)
{
    double variance = variance_of(residuals, 0);
    size_t best = 0;
    double highest = 0;
    double gain = 0;
    for (size_t count = 1; count <= most; count++) {
        gain += pow(residuals.items[residuals.count - count], 2) / variance * 4 / 9 - log(3);
        if (gain > highest) {
            highest = gain;
            best = count;
        }
    }
    return best;
}

/* Also gives the size of the step, in deviations of the noise. */
static struct step_evidence weigh(const struct fit *fit, const struct edge *edge,
                                  const struct sides *sides, double *size)
{
    double buffer[2 * STEP_REACH];
    struct numbers all = {.items = buffer, .count = sides->to - sides->noise_from};
    struct step_sample sample = {.index = sides->at - sides->from, .min_noise = MIN_NOISE};
    double old_level = median_of(fit->values, sides->from, sides->at);
    double new_level = median_of(fit->values, sides->at, sides->to);
    for (size_t i = sides->from; i < sides->to; i++)
        buffer[i - sides->noise_from] =
            fit->values.items[i] - (i < sides->at ? old_level : new_level);
    for (const struct edge *end = edge - 1; end->step.index > sides->noise_from; end--) {
        size_t from = (size_t)larger((int64_t)end[-1].step.index, (int64_t)sides->noise_from);
        double level = median_of(fit->values, from, end->step.index);
        for (size_t i = from; i < end->step.index; i++)
            buffer[i - sides->noise_from] = fit->values.items[i] - level;
        sample.earlier_levels++;
    }
    struct numbers before = numbers_slice(all, 0, sides->at - sides->noise_from);
    struct numbers after = numbers_slice(all, before.count, all.count);
    double limit = spike_limit(before.count < MIN_FOR_NOISE ? all : before);
    clip(before, limit);
    /* Clipping a few values would make growing noise look like a steady level. */
    if (edge->step.known || after.count > FILTER_WINDOW)
        clip(after, fmax(limit, spike_limit(after)));
    sample.noisy_from = sample.index - count_noisy_end(before, sample.index - 1);
    *size = fabs(new_level - old_level) / sqrt(variance_of(all, 2 + sample.earlier_levels));
    FOR_EACH (residual, after)
        *residual += new_level - old_level;
    sample.residuals = numbers_slice(all, 0, sides->from - sides->noise_from);
    sample.values = numbers_slice(all, sample.residuals.count, all.count);
    return stats_step_evidence(&sample);
}

/* 0 at the level before the edge, and 1 at the level after it. */
static double progress(const struct fit *fit, const struct sides *sides, size_t i)
{
    return (fit->values.items[i] - sides->before) / (sides->after - sides->before);
}

/* The most values in a row that are clearly on the new level, or on the old one. */
static size_t longest_stay(const struct fit *fit, const struct sides *sides, bool after)
{
    /* With few values, one ordinary value next to a spike must not complete a level. */
    double mark = sides->to - sides->at < FILTER_WINDOW ? 0.65 : 0.3;
    size_t longest = 0;
    size_t stay = 0;
    for (size_t i = after ? sides->at : sides->from; i < (after ? sides->to : sides->at); i++) {
        bool there = after ? progress(fit, sides, i) > mark : progress(fit, sides, i) < 0.5;
        stay = there ? stay + 1 : 0;
        longest = stay > longest ? stay : longest;
    }
    return longest;
}

/* The noise within a level. It comes from the smallest quarter of the jumps, since half of them may
 * be flips to another level. */
static double noise_within_level(const struct fit *fit, size_t from, size_t to)
{
    LOCAL_ARENA(scratch);
    struct numbers jumps = {0};
    for (size_t i = from + 1; i < to; i++)
        LIST_ADD(&scratch, &jumps, fabs(fit->values.items[i] - fit->values.items[i - 1]));
    double *sorted = stats_dup_sorted(jumps);
    double quartile = sorted[jumps.count / 4];
    free(sorted);
    return fmax(MIN_NOISE, quartile * DEVIATIONS_PER_QUARTILE);
}

/* Whether a value that leaves the new level, some time before the edge, soon comes back to it. */
static bool is_spike(const struct fit *fit, const struct sides *sides, size_t i)
{
    return i + SHORTEST_LEVEL < sides->at &&
           fmax(progress(fit, sides, i + 1), progress(fit, sides, i + 2)) > 0.75;
}

/* How long the new level must last. A series that has been there before, and came back, may flip
 * between two levels. It must then stay for longer than its earlier visits make likely. */
static double required_stay(const struct fit *fit, const struct sides *sides)
{
    size_t from = sides->at > STEP_REACH ? sides->at - STEP_REACH : 0;
    double noise = noise_within_level(fit, from, sides->to) / fabs(sides->after - sides->before);
    double near = fmax(0.25, SPIKE_DEVIATIONS * noise);
    double visits = 0;
    double total = 0;
    size_t shortest = sides->at - sides->from;
    size_t stay = 0;
    for (size_t i = from; i <= sides->at; i++) {
        double place = i < sides->at ? progress(fit, sides, i) : 0;
        if (stay ? place > 0.4
                 : place > fmax(0.75, OTHER_LEVEL_DEVIATIONS * noise) && place < 1 + near) {
            stay++;
        } else if (stay && !(stay >= FILTER_WINDOW && is_spike(fit, sides, i))) {
            /* A visit that began before these values is taken to be long. */
            if (from && i - stay == from)
                stay += LONG_LEVEL;
            visits++;
            total += (double)stay;
            shortest = stay < shortest ? stay : shortest;
            stay = 0;
        }
    }
    /* One earlier level is a change that was undone, and long ones are changes too. */
    if (visits == 0 || (visits == 1 && total >= SHORTEST_LEVEL) || shortest >= LONG_LEVEL)
        return SHORTEST_LEVEL;
    double staying = (total - visits + 0.5) / (total + 1);
    return fmin(0.5 + log(FLIP_CHANCE / visits) / log(staying), LONGEST_WAIT);
}

/* The evidence that a step needs. The figures were set with tests/bench/simulated_histories.c. */
static struct step_evidence required_evidence(const struct fit *fit, const struct step *step,
                                              const struct sides *sides, double size)
{
    if (step->known)
        return (struct step_evidence){1, -2, -2};
    if (size >= OBVIOUS_STEP)
        return (struct step_evidence){5, 1, 2};
    struct step_evidence needs = {6.8, 2, 2};
    /* A young history has had few chances of a false step. The first values tell too little. */
    if (sides->at >= MIN_FOR_NOISE)
        needs.over_noise += log((double)shorter(sides->at, STEP_REACH) / STEP_REACH);
    /* Most false steps are short or small, and waiting for more values costs little. */
    size_t length = shorter(sides->at - sides->from, sides->to - sides->at);
    if (length < FILTER_WINDOW) {
        needs.over_noise += 2;
        needs.over_noise_change += 2;
    }
    if (size < SMALL_STEP)
        needs.over_noise += length < LONG_LEVEL ? 2 : -0.3;
    /* One small step after another is how a level that wanders looks. */
    const struct known_steps *known = &fit->search->known;
    if (size < SMALL_STEP + 0.5 && known->count && known->items->index + FILTER_WINDOW < sides->at)
        needs.over_drift += 8;
    if (fit->search->strict) {
        needs.over_noise += 6;
        needs.over_drift += 4;
        needs.over_noise_change += 2;
    }
    return needs;
}

static bool levels_last(const struct fit *fit, const struct step *step, const struct sides *sides)
{
    if (step->known)
        return shorter(sides->at - sides->from, sides->to - sides->at) >= SHORTEST_LEVEL;
    size_t stay = longest_stay(fit, sides, true);
    return shorter(stay, longest_stay(fit, sides, false)) >= SHORTEST_LEVEL &&
           (double)stay >= required_stay(fit, sides);
}

static void judge(const struct fit *fit, struct edge *edge)
{
    struct sides sides = sides_of(fit, edge);
    if (move_edge(fit, edge, &sides))
        sides = sides_of(fit, edge);
    struct step *step = &edge->step;
    step->rises = sides.after > sides.before;
    /* The evidence is about means. They also move when spikes merely pause, and medians do not. */
    double gap = fabs(sides.after - sides.before);
    if (step->known ? gap == 0 || step->known->rises != step->rises : gap < sides.noise) {
        edge->margin = -INFINITY;
        return;
    }
    double size;
    struct step_evidence has = weigh(fit, edge, &sides, &size);
    struct step_evidence needs = required_evidence(fit, step, &sides, size);
    edge->margin = fmin(fmin(has.over_noise - needs.over_noise, has.over_drift - needs.over_drift),
                        has.over_noise_change - needs.over_noise_change);
    edge->lasts = levels_last(fit, step, &sides);
}

static bool fails(const struct edge *edge, bool by_length)
{
    return !edge->fixed && (by_length ? !edge->lasts : edge->margin < 0);
}

/* Drops the edges that fail. Of two neighbours it drops only the weaker, since the other may then
 * hold. Says whether it dropped any. */
static bool prune(struct fit *fit, bool by_length)
{
    struct edge previous = fit->edges.items[0];
    size_t count = fit->edges.count;
    fit->edges.count = 1;
    for (size_t k = 1; k < count; k++) {
        const struct edge *edge = &fit->edges.items[k];
        bool dropped = fails(edge, by_length) &&
                       !(fails(&previous, by_length) && previous.margin <= edge->margin) &&
                       !(fails(edge + 1, by_length) && edge[1].margin < edge->margin);
        previous = *edge;
        if (!dropped)
            fit->edges.items[fit->edges.count++] = previous;
    }
    return fit->edges.count < count;
}

static struct step describe(const struct fit *fit, const struct edge *edge)
{
    struct sides sides = sides_of(fit, edge);
    struct step step = edge->step;
    /* The whole levels tell the ratio best, unless they drift. */
    double whole =
        median_of(fit->values, sides.at, sides.to) - median_of(fit->values, sides.from, sides.at);
    if (fabs(whole / (sides.after - sides.before) - 1) > 0.25) {
        sides.from = sides.near_from;
        sides.to = sides.near_to;
    }
    double before = median_of(fit->search->history, sides.from, sides.at);
    double after = median_of(fit->search->history, sides.at, sides.to);
    step.ratio = before > 0 && after >= 0 && isfinite(after / before) ? after / before : NAN;
    step.doubt = (size_t)fmin(50 * pow(sides.noise / (sides.after - sides.before), 2), MAX_DOUBT);
    return step;
}

static bool is_taken(struct steps steps, const struct known_step *known)
{
    FOR_EACH (step, steps)
        if (step->known == known)
            return true;
    return false;
}

bool stats_step_is_lost(const struct step_search *search, struct steps found,
                        const struct known_step *known)
{
    return !known->hidden && is_searched(search, known->index) && !is_taken(found, known);
}

/* The known step that a step is, if it was found anew. One that this very search has lost may be
 * far away, since late values can move a step by any distance. */
static const struct known_step *recognise(const struct step_search *search, struct steps steps,
                                          const struct step *step)
{
    const struct known_step *nearest = NULL;
    int64_t least = INT64_MAX;
    FOR_EACH (known, search->known) {
        if (known->rises != step->rises || is_taken(steps, known) ||
            !(known->hidden || is_searched(search, known->index)))
            continue;
        int64_t distance = llabs((int64_t)known->index - (int64_t)step->index);
        bool alike = fabs(log(log(known->ratio) / log(step->ratio))) < M_LN2;
        bool same =
            distance <= SHORTEST_LEVEL + 4 * (int64_t)step->doubt || (alike && !known->hidden);
        if (same && distance < least) {
            least = distance;
            nearest = known;
        }
    }
    return nearest;
}

struct steps stats_search_steps(struct arena *arena, const struct step_search *search)
{
    struct steps steps = {0};
    size_t length = search->history.count;
    if (length < 2 * (size_t)SHORTEST_LEVEL)
        return steps;
    LOCAL_ARENA(scratch);
    struct fit fit = {&scratch, search, .values = logarithms(&scratch, search->history)};
    sum_up(&fit);
    LIST_ADD(&scratch, &fit.edges, {.fixed = true});
    FOR_EACH (known, search->known)
        if (!known->hidden && known->index < length)
            add_edge(&fit, (struct edge){.step = {known->index, .known = known},
                                         .fixed = !is_searched(search, known->index)});
    add_edge(&fit, (struct edge){.step.index = length, .fixed = true});
    /* Lengths count last, since an edge that is about to go may cut a level short. */
    do {
        FOR_EACH (edge, fit.edges)
            if (!edge->fixed)
                judge(&fit, edge);
    } while (prune(&fit, false) || prune(&fit, true));

    FOR_EACH (edge, fit.edges)
        if (!edge->fixed && (edge->step.known || is_searched(search, edge->step.index)))
            LIST_ADD(arena, &steps, describe(&fit, edge));
    FOR_EACH (step, steps)
        if (!step->known)
            step->known = recognise(search, steps, step);
    return steps;
}

struct change_points stats_find_steps(struct arena *arena, struct numbers history)
{
    struct steps steps =
        stats_search_steps(arena, &(struct step_search){.history = history, .to = history.count});
    struct change_points found = {0};
    FOR_EACH (step, steps)
        LIST_ADD(arena, &found, {step->index, step->ratio});
    return found;
}

int stats_early_shift(struct numbers history, size_t index, double min_change)
{
    if (index < FILTER_WINDOW || index + 2 > history.count)
        return 0;
    LOCAL_ARENA(scratch);
    struct numbers values = logarithms(&scratch, history);
    double level = median_of(values, 0, index);
    FOR_EACH (value, values)
        *value -= level;
    double far = fmax(spike_limit(numbers_slice(values, 0, index)), log1p(min_change));
    struct summary later = stats_summarise(numbers_slice(values, index, values.count));
    /* The last earlier value may be from after the cause too, but the one before it may not. */
    if (values.items[index - 2] / later.median > 0.5)
        return 0;
    return (later.min > far) - (later.max < -far);
}
