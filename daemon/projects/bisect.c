#include "projects/bisect.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "model/project.h"
#include "stats/stats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* How many standard deviations make a difference clear. A step looks at its samples up to ten
 * times, so the usual 2 is too few. */
#define CLEAR 3.0
/* Two builds of the same code can differ by this much. */
#define SMALLEST_GAP 0.02
/* Shares of the whole gap. A commit is named when it clearly has more than half, and seems to have
 * MOST. A commit is like an end when it is within NEAR of it. */
#define MOST 0.7
#define NEAR 0.2

enum { FEWEST_ROUNDS = 12, MOST_ROUNDS = 450, MOST_RETURNS = 3 };

/* The parts that commits play in a step. A probe is both LOW and HIGH. */
enum part { HIGH, LOW, GOOD, BAD, PARTS };

enum side { UNTRIED, GOOD_SIDE, BAD_SIDE, BROKEN };

struct knowledge {
    enum side side;
    bool is_sure;
    double level; /* 0 is like good, and 1 like bad */
};

struct search {
    struct arena *arena;
    struct bisection *bisection;
    struct bisect_subject *subject;
    struct knowledge *known;
    int64_t last;
    bool stopped;

    /* Of the present step. The logarithms are by round, and grow towards bad. */
    int64_t positions[PARTS];
    struct numbers logarithms[PARTS];
};

/* For each round, the sum of the parts with these weights. A slowdown of the whole round cancels
 * out in that sum. */
static struct numbers combine(struct arena *arena, const struct search *search,
                              const double weights[PARTS])
{
    struct numbers sums = {0};
    for (size_t round = 0; round < search->logarithms[GOOD].count; round++) {
        double *sum = LIST_ADD(arena, &sums, 0);
        for (enum part part = 0; part < PARTS; part++)
            *sum += weights[part] * search->logarithms[part].items[round];
    }
    return sums;
}

/* How far one part lies beyond another, less this share of the whole gap. */
static struct numbers excess(struct arena *arena, const struct search *search, enum part part,
                             enum part base, double share)
{
    double weights[PARTS] = {[GOOD] = share, [BAD] = -share};
    weights[part]++;
    weights[base]--;
    return combine(arena, search, weights);
}

static double score(const struct search *search, enum part part, enum part base, double share)
{
    LOCAL_ARENA(arena);
    return stats_signed_rank_score(excess(&arena, search, part, base, share));
}

static struct summary distance(const struct search *search, enum part part, enum part base)
{
    LOCAL_ARENA(arena);
    return stats_summarise(excess(&arena, search, part, base, 0));
}

static double share_of(const struct search *search, enum part part, enum part base)
{
    return distance(search, part, base).median / distance(search, BAD, GOOD).median;
}

static double direction(const struct search *search)
{
    return search->subject->higher_is_better != search->bisection->seeks_improvement ? -1 : 1;
}

static double ratio_of(const struct search *search, double logarithm)
{
    double ratio = exp(direction(search) * logarithm);
    return ratio < 1e9 && ratio > 1e-9 ? ratio : NAN;
}

static bool has_gap(const struct search *search)
{
    return score(search, BAD, GOOD, 0) >= CLEAR &&
           distance(search, BAD, GOOD).median >= SMALLEST_GAP;
}

static bool ends_are_settled(const struct search *search)
{
    return has_gap(search) || distance(search, BAD, GOOD).ci_high < SMALLEST_GAP / 2 ||
           (search->logarithms[GOOD].count > FEWEST_ROUNDS &&
            distance(search, BAD, GOOD).ci_high < SMALLEST_GAP);
}

static bool probe_is_sure(const struct search *search)
{
    return fabs(score(search, HIGH, GOOD, 0.5)) >= CLEAR;
}

static bool probe_is_settled(const struct search *search)
{
    return probe_is_sure(search) || (score(search, HIGH, GOOD, NEAR) >= CLEAR &&
                                     score(search, HIGH, GOOD, 1 - NEAR) <= -CLEAR);
}

static bool pair_has_the_gap(const struct search *search)
{
    return score(search, HIGH, LOW, 0) >= CLEAR && score(search, HIGH, LOW, 0.5) >= CLEAR &&
           distance(search, HIGH, LOW).median >= MOST * SMALLEST_GAP &&
           share_of(search, HIGH, LOW) >= MOST;
}

static bool pair_lacks_the_gap(const struct search *search)
{
    return score(search, HIGH, LOW, 1 - NEAR) <= -CLEAR && share_of(search, HIGH, LOW) < MOST;
}

static bool pair_is_settled(const struct search *search)
{
    return pair_has_the_gap(search) || pair_lacks_the_gap(search);
}

/* Returns false when a sample failed. */
static bool take_round(struct search *search, struct bisection_step *step, struct integers commits,
                       const size_t *order, bool backwards)
{
    double values[PARTS] = {0};
    for (size_t i = 0; i < commits.count; i++) {
        int64_t position = commits.items[order[backwards ? commits.count - 1 - i : i]];
        const char *error = NULL;
        double value = search->subject->sample(search->subject->context, position, &error);
        if (isnan(value)) {
            const char *id = search->bisection->commits.items[position].id;
            search->known[position].side = error ? BROKEN : search->known[position].side;
            search->stopped = !error || position == 0 || position == search->last;
            step->verdict = error ? STEP_SKIPPED : STEP_UNCLEAR;
            step->error = !error || position == step->position
                              ? error
                              : arena_printf(search->arena, "at %s, %s",
                                             commit_shortened(search->arena, id), error);
            return false;
        }
        /* A count may be 0. */
        for (enum part part = 0; part < PARTS; part++)
            if (search->positions[part] == position)
                values[part] = direction(search) * log(fmax(value, 1e-12));
    }
    for (enum part part = 0; part < PARTS; part++)
        LIST_ADD(search->arena, &search->logarithms[part], values[part]);
    step->rounds++;
    step->ratio =
        ratio_of(search, distance(search, HIGH, step->kind == STEP_CONFIRM ? LOW : GOOD).median);
    return true;
}

static struct integers begin_step(struct search *search, int64_t low, int64_t high)
{
    const int64_t positions[PARTS] = {[HIGH] = high, [LOW] = low, [GOOD] = 0, [BAD] = search->last};
    struct integers commits = {0};
    for (enum part part = 0; part < PARTS; part++) {
        search->positions[part] = positions[part];
        search->logarithms[part] = (struct numbers){0};
        bool listed = false;
        FOR_EACH (position, commits)
            listed |= *position == positions[part];
        if (!listed)
            LIST_ADD(search->arena, &commits, positions[part]);
    }
    search->subject->begin(search->subject->context, commits);
    return commits;
}

/* Takes rounds until they settle the step's question. NULL when a sample failed. */
static struct bisection_step *take_step(struct search *search, enum step_kind kind, int64_t low,
                                        int64_t high, bool (*is_settled)(const struct search *))
{
    const struct commit *commit = &search->bisection->commits.items[high];
    struct bisection_step *step = LIST_ADD(search->arena, &search->bisection->steps,
                                           {kind, commit->id, commit->subject, high, .ratio = NAN});
    struct integers commits = begin_step(search, low, high);
    /* The new commit comes first, since it may not build. */
    size_t order[PARTS] = {0, 1, 2, 3};
    int64_t ends_ns = 0;
    for (int64_t look = FEWEST_ROUNDS; step->rounds < MOST_ROUNDS;) {
        bool backwards = step->rounds % 2;
        if (step->rounds && !backwards)
            random_shuffle(order, commits.count, &search->subject->seed);
        if (!take_round(search, step, commits, order, backwards))
            return NULL;
        ends_ns = ends_ns ? ends_ns : clock_steady_ns() + search->subject->step_budget_ns;
        if ((step->rounds >= FEWEST_ROUNDS && clock_steady_ns() >= ends_ns) ||
            (step->rounds == look && is_settled(search)))
            break;
        look += step->rounds == look ? look / 2 : 0;
    }
    return step;
}

/* The first commit on the bad side, and the last one before it on the good side. */
static void find_range(const struct search *search, int64_t *low, int64_t *high)
{
    *low = 0;
    for (*high = 1; *high < search->last && search->known[*high].side != BAD_SIDE; ++*high)
        *low = search->known[*high].side == GOOD_SIDE ? *high : *low;
}

/* Near the middle, but away from commits that did not build, since those come in runs. NONE when
 * all have been tried. */
static int64_t choose_probe(const struct search *search, int64_t low, int64_t high)
{
    int64_t best = NONE;
    int64_t best_room = 0;
    for (int64_t at = low + 1; at < high; at++) {
        int64_t room = smaller(at - low, high - at);
        FOR_EACH (step, search->bisection->steps)
            if (search->known[step->position].side == BROKEN)
                room = smaller(room, 3 * llabs(at - step->position));
        if (room > best_room && search->known[at].side == UNTRIED) {
            best = at;
            best_room = room;
        }
    }
    return best;
}

static void probe(struct search *search, int64_t position)
{
    search->bisection->commits_tried++;
    struct bisection_step *step =
        take_step(search, STEP_PROBE, position, position, probe_is_settled);
    if (!step)
        return;
    bool bad = score(search, HIGH, GOOD, 0.5) > 0;
    struct knowledge *known = &search->known[position];
    *known = (struct knowledge){bad ? BAD_SIDE : GOOD_SIDE, probe_is_sure(search),
                                share_of(search, HIGH, GOOD)};
    step->verdict = !known->is_sure ? STEP_UNCLEAR : bad ? STEP_BAD : STEP_GOOD;
}

static void list_candidates(struct search *search, int64_t low, int64_t high)
{
    for (int64_t at = low + 1; at <= high; at++)
        LIST_ADD(search->arena, &search->bisection->candidates,
                 search->bisection->commits.items[at].id);
}

/* Widens a range until its ends are surely like good and like bad. */
static void list_doubtful(struct search *search, int64_t low, int64_t high)
{
    const struct knowledge *known = search->known;
    while (low > 0 && !(known[low].is_sure && known[low].level < NEAR))
        low--;
    while (high < search->last && !(known[high].is_sure && known[high].level > 1 - NEAR))
        high++;
    list_candidates(search, low, high);
}

static const char *id_at(const struct search *search, int64_t position)
{
    return commit_shortened(search->arena, search->bisection->commits.items[position].id);
}

/* Both ends are NAN when either is not finite. */
static struct interval ratio_interval(const struct search *search, struct summary summary)
{
    double a = ratio_of(search, summary.ci_low);
    double b = ratio_of(search, summary.ci_high);
    return isnan(a + b) ? (struct interval){NAN, NAN} : (struct interval){fmin(a, b), fmax(a, b)};
}

static const char *ratio_text(const struct search *search, enum part part, enum part base)
{
    struct summary summary = distance(search, part, base);
    struct interval interval = ratio_interval(search, summary);
    if (isnan(ratio_of(search, summary.median) + interval.low))
        return "no finite ratio";
    return arena_printf(search->arena, "a ratio of %.3f (%.3f to %.3f)",
                        ratio_of(search, summary.median), interval.low, interval.high);
}

#define CONCLUDE(search, kind, ...)                                                                \
    ((search)->bisection->outcome = (kind),                                                        \
     (search)->bisection->text = arena_printf((search)->arena, __VA_ARGS__))

static void name_commit(struct search *search, int64_t position)
{
    struct bisection *bisection = search->bisection;
    struct summary summary = distance(search, HIGH, LOW);
    struct interval interval = ratio_interval(search, summary);
    bisection->commit = bisection->commits.items[position].id;
    bisection->subject = bisection->commits.items[position].subject;
    bisection->ratio = ratio_of(search, summary.median);
    if (!isnan(interval.low))
        bisection->ratio_ci = interval;
    CONCLUDE(search, BISECTION_FOUND,
             "The first %s commit is %s, \"%s\". Against its parent, its %s has %s.",
             bisection->seeks_improvement ? "better" : "bad", id_at(search, position),
             bisection->subject ? bisection->subject : "", bisection->metric,
             ratio_text(search, HIGH, LOW));
}

/* Noise may have put a commit on the wrong side. Returns whether the fresh samples show that. */
static bool correct_side(struct search *search, int64_t low, int64_t high)
{
    if (score(search, HIGH, LOW, 0) >= CLEAR)
        return false;
    if (low > 0 && share_of(search, LOW, GOOD) > MOST)
        search->known[low].side = BAD_SIDE;
    else if (high < search->last && share_of(search, HIGH, GOOD) < 1 - MOST)
        search->known[high].side = GOOD_SIDE;
    else
        return false;
    return true;
}

static void conclude_spread(struct search *search, int64_t low, int64_t high)
{
    const char *part =
        score(search, HIGH, LOW, 0) >= CLEAR
            ? arena_printf(search->arena, " About %.0f%% of it comes between %s and %s.",
                           100 * share_of(search, HIGH, LOW), id_at(search, low),
                           id_at(search, high))
            : "";
    list_doubtful(search, low, high);
    CONCLUDE(search, BISECTION_SPREAD,
             "No single commit makes the gap. It is spread over several of %zu commits.%s",
             search->bisection->candidates.count, part);
}

static void conclude_no_gap(struct search *search)
{
    search->bisection->gap_ratio = ratio_of(search, distance(search, BAD, GOOD).median);
    bool is_ruled_out = distance(search, BAD, GOOD).ci_high < SMALLEST_GAP;
    CONCLUDE(
        search, BISECTION_NO_GAP,
        "The gap does not come back: measured in turn, the %s of %s and that of %s have %s. %s",
        search->bisection->metric, id_at(search, search->last), id_at(search, 0),
        ratio_text(search, BAD, GOOD),
        is_ruled_out ? "If there was one, look for a change of the machine."
                     : "A small one may hide in the noise; a larger time_budget could show it.");
}

/* The answer rests on these fresh samples alone, so a wrong turn before cannot make it wrong. */
static void confirm(struct search *search, int64_t low, int64_t high, bool may_return)
{
    struct bisection_step *step = take_step(search, STEP_CONFIRM, low, high, pair_is_settled);
    if (!step)
        return;
    search->subject->keep(search->subject->context, low, high);
    bool confirmed = pair_has_the_gap(search);
    step->verdict = confirmed ? STEP_BAD : STEP_UNCLEAR;
    if (confirmed && high == low + 1) {
        name_commit(search, high);
        return;
    }
    if (confirmed) {
        list_candidates(search, low, high);
        CONCLUDE(search, BISECTION_UNTESTABLE,
                 "The gap comes with one of the %" PRId64 " commits after %s, up to %s. Those "
                 "between the two do not build or run, so they cannot be told apart.",
                 high - low, id_at(search, low), id_at(search, high));
        return;
    }
    bool gap_stays = has_gap(search);
    bool is_spread = gap_stays && pair_lacks_the_gap(search);
    search->known[low].level = share_of(search, LOW, GOOD);
    search->known[high].level = share_of(search, HIGH, GOOD);
    search->known[low].is_sure = search->known[high].is_sure = is_spread;
    bool was_wrong = gap_stays && correct_side(search, low, high);
    if (was_wrong && may_return)
        return;
    if (is_spread && !was_wrong) {
        conclude_spread(search, low, high);
        return;
    }
    if (distance(search, BAD, GOOD).ci_high < SMALLEST_GAP) {
        conclude_no_gap(search);
        return;
    }
    list_doubtful(search, low, high);
    CONCLUDE(search, BISECTION_UNSURE,
             "The samples are too noisy to tell %zu commits apart. Raise time_budget, or measure "
             "when the machine is idle.",
             search->bisection->candidates.count);
}

static void measure_ends(struct search *search)
{
    search->bisection->commits_tried = 2;
    struct bisection_step *step = take_step(search, STEP_ENDS, 0, search->last, ends_are_settled);
    search->subject->keep(search->subject->context, 0, search->last);
    if (!step)
        return;
    search->bisection->gap_ratio = step->ratio;
    step->verdict = has_gap(search) ? STEP_BAD : STEP_GOOD;
    if (step->verdict == STEP_GOOD)
        conclude_no_gap(search);
}

static void conclude_stopped(struct search *search)
{
    struct bisection *bisection = search->bisection;
    const char *error = bisection->steps.items[bisection->steps.count - 1].error;
    int64_t low, high;
    find_range(search, &low, &high);
    list_doubtful(search, low, high);
    if (error)
        CONCLUDE(search, BISECTION_UNTESTABLE,
                 "The search needs both good and bad, but %s could not be measured: %s",
                 search->known[0].side == BROKEN ? "good" : "bad", error);
    else
        CONCLUDE(search, BISECTION_UNSURE,
                 "The job ended before the search did, with %zu commits left.",
                 bisection->candidates.count);
}

void bisect_run(struct arena *arena, struct bisection *bisection, struct bisect_subject *subject)
{
    struct search search = {arena, bisection, subject,
                            ARENA_NEW(arena, struct knowledge, bisection->commits.count),
                            .last = (int64_t)bisection->commits.count - 1};
    measure_ends(&search);
    for (int confirmations = 0; !bisection->outcome && !search.stopped;) {
        int64_t low, high;
        find_range(&search, &low, &high);
        int64_t position = choose_probe(&search, low, high);
        if (position != NONE)
            probe(&search, position);
        else
            confirm(&search, low, high, ++confirmations <= MOST_RETURNS);
    }
    if (!bisection->outcome)
        conclude_stopped(&search);
}
