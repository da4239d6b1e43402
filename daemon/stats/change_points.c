/* Steps in a history, found on a logarithmic scale.
 *
 * The search starts from the known steps, and seeded binary segmentation (Kovács, Li, Bühlmann and
 * Munk, 2023) proposes more between them. Each is moved to its best place and judged by the levels
 * on its two sides. The weakest are dropped, until all that are left hold. */
#include "stats/change_points.h"

#include "base/numbers.h"
#include "stats/step_fit.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DOUBT = 10 };
#define PROPOSAL_DEVIATIONS 5.0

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
                fit_best_split(fit->sums, end - span, end, (size_t)first, (size_t)last);
            split.strength /= fit_noise(fit, end - span, end);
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
    struct sides sides = fit_sides(fit, edge);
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
    struct fit fit = {&scratch, search, .values = fit_logarithms(&scratch, search->history)};
    fit_sum_up(&fit);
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
                fit_judge_edge(&fit, edge);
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
    struct numbers values = fit_logarithms(&scratch, history);
    double level = median_of(values, 0, index);
    FOR_EACH (value, values)
        *value -= level;
    double far = fmax(fit_spike_limit(numbers_slice(values, 0, index)), log1p(min_change));
    struct summary later = stats_summarise(numbers_slice(values, index, values.count));
    /* The last earlier value may be from after the cause too, but the one before it may not. */
    if (values.items[index - 2] / later.median > 0.5)
        return 0;
    return (later.min > far) - (later.max < -far);
}
