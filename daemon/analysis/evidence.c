#include "analysis/evidence.h"

#include <math.h>

/* A team blocks merges on strong evidence only. */
#define STRONG_ALPHA 0.01

/* A median absolute deviation says as much as a standard deviation of this share of the values. */
#define FREEDOM_PER_GAP 0.37

enum { MIN_GAPS_EACH_WAY = 4 };

double finite_or_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

struct interval interval_of(struct ratio ratio)
{
    return isfinite(ratio.low) && isfinite(ratio.high) ? (struct interval){ratio.low, ratio.high}
                                                       : (struct interval){NAN, NAN};
}

static bool is_constant(struct numbers samples)
{
    FOR_EACH (sample, samples)
        if (*sample != samples.items[0])
            return false;
    return samples.count > 1;
}

/* The interval of each median rests on two order statistics, which say less than all samples. */
static double size_p_of(const struct evidence *evidence)
{
    double first = (double)evidence->base.samples;
    double second = (double)evidence->other.samples;
    double freedom = fmin(first + second - 2, 2 * (sqrt(first) + sqrt(second)));
    double t =
        log(evidence->ratio.value) / evidence->sample_margin * stats_normal_critical(STATS_ALPHA);
    return isnan(t) ? NAN : isinf(t) ? 0 : stats_student_p(t, freedom);
}

static struct compared_run side_of(const struct run *run, struct numbers samples, double median)
{
    return (struct compared_run){
        run->id, run->name, run->label, run->machine, (int64_t)samples.count, median};
}

struct evidence evidence_gather(const struct run *base, const struct run *other,
                                const struct metric *metric)
{
    LOCAL_ARENA(scratch);
    struct numbers first = metric_samples(&scratch, metric, base);
    struct numbers second = metric_samples(&scratch, metric, other);
    /* The percentile of all samples together is not the median of theirs, so where one run has only
     * the former, that is compared on both sides. */
    bool as_stated = metric->percentile &&
                     !(metric_is_sampled(metric, base) && metric_is_sampled(metric, other));
    if (as_stated)
        first.count = second.count = 0;
    double (*median_of)(const struct metric *, const struct run *) =
        as_stated ? metric_stated : metric_median;
    struct evidence evidence = {
        .metric = metric,
        .base = side_of(base, first, median_of(metric, base)),
        .other = side_of(other, second, median_of(metric, other)),
        .ratio = stats_ratio(first, second),
        .p_value = stats_rank_test(first, second),
        .smallest_p = stats_smallest_p(first.count, second.count),
        .history_margin = NAN,
        .history_p = NAN,
    };
    evidence.ratio.value = evidence.other.median / evidence.base.median;
    /* A counter may be negative, and a ratio of such figures would point the wrong way. */
    if (evidence.base.median < 0 || evidence.other.median < 0)
        evidence.ratio = (struct ratio){NAN, NAN, NAN};
    evidence.sample_margin = log(evidence.ratio.high / evidence.ratio.value);
    evidence.size_p = size_p_of(&evidence);
    if (is_constant(first) && is_constant(second))
        evidence.size_p = first.items[0] == second.items[0];
    return evidence;
}

/* Histories are judged by their logarithms. Where a run's figure is 0 or less, this maps all
 * figures so that their logarithms keep their differences instead. */
static double made_positive(const struct evidence *evidence, double figure)
{
    double low = fmin(evidence->base.median, evidence->other.median);
    double scale = fmax(fabs(evidence->base.median), fabs(evidence->other.median));
    if (low > 0)
        return fmax(figure, low / 1000);
    return exp(fmax(-100, fmin(100, scale > 0 ? figure / scale : figure)));
}

static struct history history_of(struct arena *arena, const struct evidence *evidence,
                                 struct run_pair pair, struct history_source source, bool of_base)
{
    const struct run *run = of_base ? pair.base : pair.other;
    const struct run *counterpart = of_base ? pair.other : pair.base;
    struct history history = source.read(arena, source.context, run, counterpart, evidence->metric);
    FOR_EACH (value, history.values)
        *value = made_positive(evidence, *value);
    history.own = made_positive(evidence, (of_base ? evidence->base : evidence->other).median);
    history.counterpart =
        made_positive(evidence, (of_base ? evidence->other : evidence->base).median);
    history.counterpart_is_later =
        of_base == (run_point_time(pair.other) >= run_point_time(pair.base));
    return history;
}

/* From the few jobs that there are, the run's own included, and from the other pairs. */
static struct variation guess_variation(struct arena *arena, struct history history,
                                        struct variation drift)
{
    struct numbers values = {0};
    for (size_t i = 0; i <= history.values.count; i++)
        LIST_ADD(arena, &values,
                 i == history.position ? history.own
                                       : history.values.items[i - (i > history.position)]);
    history.values = values;
    history.position += history.counterpart_is_later;
    struct variation own = stats_variation(arena, &history);
    if (!own.freedom && !drift.freedom)
        return own;
    /* A guess goes only so far, or real changes would hide each other. */
    return (struct variation){
        .deviation = fmin(fmax(own.deviation, drift.deviation), STATS_GENEROUS_DEVIATION),
        .freedom = fmax(own.freedom, drift.freedom)};
}

struct variation drift_among(struct numbers gaps)
{
    LOCAL_ARENA(arena);
    struct numbers sizes[2] = {0};
    FOR_EACH (gap, gaps)
        if (isfinite(*gap) && *gap != 0)
            LIST_ADD(&arena, &sizes[*gap > 0], fabs(*gap));
    if (sizes[0].count < MIN_GAPS_EACH_WAY || sizes[1].count < MIN_GAPS_EACH_WAY)
        return (struct variation){0};
    double usual = fmin(stats_median(sizes[0]), stats_median(sizes[1]));
    return (struct variation){.deviation = usual * STATS_DEVIATIONS_PER_MAD * M_SQRT1_2,
                              .freedom =
                                  (double)(sizes[0].count + sizes[1].count) / 2 * FREEDOM_PER_GAP};
}

void evidence_add_history(struct evidence *evidence, struct run_pair pair,
                          struct history_source source, struct variation drift)
{
    if (string_is(pair.base->job_id, pair.other->job_id))
        return;
    evidence->provisional = true;
    if (isnan(evidence->base.median + evidence->other.median))
        return;
    LOCAL_ARENA(scratch);
    struct history histories[2] = {history_of(&scratch, evidence, pair, source, true)};
    /* If the series has no other jobs around one run, it has none around the other. */
    if (histories[0].values.count || !string_is(pair.base->series_id, pair.other->series_id))
        histories[1] = history_of(&scratch, evidence, pair, source, false);
    struct variation sides[2] = {0};
    for (int side = 0; side < 2; side++)
        if (histories[side].values.count >= MIN_JOBS_OF_A_HISTORY)
            sides[side] = stats_variation(&scratch, &histories[side]);
    evidence->provisional = !sides[0].freedom || !sides[1].freedom;
    if (!sides[0].freedom)
        sides[0] = sides[1].freedom ? sides[1] : guess_variation(&scratch, histories[0], drift);
    if (!sides[1].freedom)
        sides[1] = sides[0];
    if (!sides[0].freedom)
        return;

    struct gap_test test =
        stats_test_gap(sides, log(histories[0].counterpart) - log(histories[0].own));
    struct ratio *ratio = &evidence->ratio;
    evidence->history_p = test.p_value;
    evidence->history_margin = test.margin;
    if (ratio->value > 0) {
        ratio->low = fmin(ratio->low, ratio->value / exp(test.margin));
        ratio->high = fmax(ratio->high, ratio->value * exp(test.margin));
    }
    /* Many tools give one figure per run, and so did older releases for latency. Old runs may
     * have lost their samples. The histories are then all the evidence. */
    bool cannot_have_samples =
        (pair.base->source && pair.other->source) || !evidence->base.samples || pair.other->dropped;
    if (cannot_have_samples && !evidence->provisional && evidence->smallest_p >= STATS_ALPHA) {
        evidence->p_value = test.p_value;
        evidence->smallest_p = 0;
        evidence->size_p = NAN;
    }
}

/* Ranks cannot tell a gap of 20 times from one of 2%, so their p-value has a floor that many tests
 * lift past any threshold. Once the ranks show a difference, its size may speak for it. */
static double best_p(const struct evidence *evidence, bool by_size)
{
    double p = evidence->p_value;
    if (by_size && p < STATS_ALPHA)
        p = fmin(p, evidence->size_p);
    return evidence->history_p > p ? evidence->history_p : p;
}

double evidence_p(const struct evidence *evidence, size_t tests)
{
    return best_p(evidence, evidence->p_value * (double)tests >= STATS_ALPHA);
}

/* Moves the end that is nearer to 1 to where the test itself puts it, unless the interval already
 * says what the verdict says and leaves no doubt. */
static struct interval agreeing_interval(const struct evidence *evidence, struct contrast contrast,
                                         double adjusted_p, size_t tests)
{
    struct interval interval = contrast.ratio_ci;
    bool leaves_out_one = interval.low > 1 || interval.high < 1;
    bool clear = contrast.verdict == VERDICT_FASTER || contrast.verdict == VERDICT_SLOWER;
    if (evidence->smallest_p >= STATS_ALPHA && leaves_out_one)
        return (struct interval){NAN, NAN};
    if (isnan(interval.low) || (clear ? leaves_out_one && contrast.strong : !leaves_out_one))
        return interval;
    double p = fmax(evidence_p(evidence, tests), 1e-300);
    double allowance = clear ? fmax(1, adjusted_p / p) : (double)tests;
    double reach =
        fmin(2, stats_normal_critical(STATS_ALPHA / allowance) / stats_normal_critical(p));
    double end = pow(contrast.ratio, 1 - reach);
    if (contrast.ratio > 1)
        interval.low = leaves_out_one ? fmin(interval.low, end) : end;
    else
        interval.high = leaves_out_one ? fmax(interval.high, end) : end;
    return interval;
}

struct contrast evidence_judge(const struct evidence *evidence, double adjusted_p, size_t tests)
{
    struct contrast contrast = {finite_or_nan(evidence->ratio.value), interval_of(evidence->ratio),
                                evidence->p_value, .verdict = VERDICT_TOO_FEW_SAMPLES};
    bool testable = evidence->smallest_p < STATS_ALPHA;
    contrast.ranks_suffice = evidence->smallest_p * (double)tests < STATS_ALPHA;
    /* A gap that fails only for the number of tests is a lack of evidence, not a lack of
     * difference. */
    if (contrast.ranks_suffice ||
        (testable && evidence->p_value >= STATS_ALPHA && !isnan(evidence->size_p)))
        contrast.verdict = VERDICT_NO_CLEAR_DIFFERENCE;
    if (testable && adjusted_p < STATS_ALPHA && evidence->other.median != evidence->base.median) {
        bool rose = evidence->other.median > evidence->base.median;
        contrast.verdict =
            rose == evidence->metric->higher_is_better ? VERDICT_FASTER : VERDICT_SLOWER;
        contrast.strong = best_p(evidence, true) * (double)tests < STRONG_ALPHA;
    }
    contrast.ratio_ci = agreeing_interval(evidence, contrast, adjusted_p, tests);
    return contrast;
}

struct contrast evidence_judge_among(const struct evidence *evidence, size_t tests)
{
    return evidence_judge(evidence, evidence_p(evidence, tests) * (double)tests, tests);
}
