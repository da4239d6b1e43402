/* Whether two sets of samples differ by more than chance: tests and intervals. */
#include "base/random.h"
#include "stats/stats.h"

#include <math.h>
#include <stdlib.h>

/* The normal approximation is also poor when just one side is small. */
enum { MAX_FOR_EXACT = 50, FEW = 8, MAX_AGAINST_FEW = 1000 };
enum { MIN_FOR_RATIO_INTERVAL = 4 };

#define DRIFT_ALPHA 0.01
#define MIN_DRIFT 1.05

/* Ranks are doubled, so that the mean rank of ties is whole. */
struct ranks {
    size_t *all; /* ascending */
    size_t count;
    size_t sum_of_a;
    double tie_term;
};

static struct ranks rank_together(struct numbers a, struct numbers b)
{
    struct ranks ranks = {.all = xcalloc(a.count + b.count, sizeof(size_t))};
    double *left = stats_dup_sorted(a);
    double *right = stats_dup_sorted(b);
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        double value = j == b.count || (i < a.count && left[i] < right[j]) ? left[i] : right[j];
        size_t first_of_a = i;
        while (i < a.count && !(left[i] > value))
            i++;
        while (j < b.count && !(right[j] > value))
            j++;
        size_t rank = ranks.count + 1 + i + j;
        double tied = (double)(i + j - ranks.count);
        ranks.sum_of_a += rank * (i - first_of_a);
        ranks.tie_term += tied * tied * tied - tied;
        while (ranks.count < i + j)
            ranks.all[ranks.count++] = rank;
    }
    free(left);
    free(right);
    return ranks;
}

/* Four at a time, which lets the compiler use vector instructions. */
static void add_row(double *restrict to, const double *restrict from, size_t count)
{
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        to[i] += from[i];
        to[i + 1] += from[i + 1];
        to[i + 2] += from[i + 2];
        to[i + 3] += from[i + 3];
    }
    for (; i < count; i++)
        to[i] += from[i];
}

/* Counts the ways to choose `chosen` ranks, at most half of them, by their sum. Row k of the table
 * is for k ranks, and starts at the smallest sum that k ranks can have. A large comparison spends
 * much of its time here, so the loops visit only the sums that can occur. */
static double exact_p(const struct ranks *ranks, size_t chosen)
{
    size_t smallest_sum = 0;
    size_t width = 1;
    for (size_t k = 0; k < chosen; k++) {
        smallest_sum += ranks->all[k];
        width += ranks->all[ranks->count - 1 - k] - ranks->all[k];
    }
    double *ways = xcalloc((chosen + 1) * width, sizeof *ways);
    size_t *highest = xcalloc(chosen + 1, sizeof *highest); /* the last place in use in each row */
    ways[0] = 1;
    for (size_t i = 0; i < ranks->count; i++) {
        /* A row is of no use once too few ranks are left to get from it to the last row. */
        for (size_t k = i < chosen ? i + 1 : chosen; k > 0 && k + ranks->count - i > chosen; k--) {
            size_t shift = ranks->all[i] - ranks->all[k - 1];
            add_row(ways + k * width + shift, ways + (k - 1) * width, highest[k - 1] + 1);
            highest[k] = highest[k - 1] + shift;
        }
    }
    double below = 0;
    double above = 0;
    const double *final = ways + chosen * width;
    size_t observed = ranks->sum_of_a - smallest_sum;
    for (size_t sum = 0; sum < width; sum++) {
        below += sum < observed ? final[sum] : 0;
        above += sum > observed ? final[sum] : 0;
    }
    double equal = final[observed];
    free(highest);
    free(ways);
    return 2 * (fmin(below, above) + equal) / (below + equal + above);
}

double stats_rank_test(struct numbers a, struct numbers b)
{
    if (!a.count || !b.count)
        return NAN;
    if (a.count > b.count)
        return stats_rank_test(b, a);
    struct ranks ranks = rank_together(a, b);
    double count = (double)ranks.count;
    double excess = fabs((double)ranks.sum_of_a - (double)a.count * (count + 1)) / 2;
    double ties = ranks.tie_term / (count * (count - 1));
    double variance = (double)a.count * (double)b.count / 12 * (count + 1 - ties);
    double approximate = variance > 0 ? erfc((excess - 0.5) / sqrt(2 * variance)) : 1;
    bool exact = b.count <= (a.count <= FEW ? MAX_AGAINST_FEW : MAX_FOR_EXACT);
    double p = exact ? exact_p(&ranks, a.count) : approximate;
    free(ranks.all);
    return fmin(1, p);
}

static int by_size(const void *left, const void *right)
{
    double a = fabs(*(const double *)left);
    double b = fabs(*(const double *)right);
    return (a > b) - (a < b);
}

double stats_signed_rank_score(struct numbers differences)
{
    LOCAL_ARENA(arena);
    struct numbers sorted = {0};
    FOR_EACH (difference, differences)
        if (fabs(*difference) > 1e-12)
            LIST_ADD(&arena, &sorted, *difference);
    LIST_SORT(&sorted, by_size);
    double sum = 0;
    double squares = 0;
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (end < sorted.count && !by_size(&sorted.items[first], &sorted.items[end]))
            end++;
        double rank = (double)(first + 1 + end) / 2;
        for (size_t i = first; i < end; i++) {
            sum += copysign(rank, sorted.items[i]);
            squares += rank * rank;
        }
    }
    return squares > 0 ? sum / sqrt(squares) : 0;
}

double stats_smallest_p(size_t a_count, size_t b_count)
{
    if (a_count < 3 || b_count < 3)
        return 1; /* So few samples say nothing about their own spread. */
    double p = 2;
    for (size_t k = 1; k <= a_count && p > 0; k++)
        p *= (double)k / (double)(b_count + k);
    return fmin(1, p);
}

static int by_p_value(const void *left, const void *right)
{
    double a = **(double *const *)left;
    double b = **(double *const *)right;
    return (a > b) - (a < b);
}

void stats_adjust_for_many(double *p_values, size_t count)
{
    double **order = xcalloc(count, sizeof(double *));
    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p_values[i]))
            order[tests++] = &p_values[i];
    qsort(order, tests, sizeof(double *), by_p_value);
    double floor = 0;
    for (size_t i = 0; i < tests; i++)
        *order[i] = floor = fmin(1, fmax(floor, *order[i] * (double)(tests - i)));
    free(order);
}

double stats_drift(struct numbers samples)
{
    struct numbers early = numbers_slice(samples, 0, samples.count / 2);
    struct numbers late = numbers_slice(samples, early.count, samples.count);
    double ratio = stats_median(late) / stats_median(early);
    bool large = ratio > MIN_DRIFT || ratio < 1 / MIN_DRIFT;
    return large && stats_rank_test(early, late) < DRIFT_ALPHA ? ratio : NAN;
}

double stats_normal_critical(double p)
{
    /* A large comparison asks for the same few, several times in each row. */
    static _Thread_local struct {
        double p;
        double critical;
    } known[4];
    static _Thread_local size_t found;
    for (size_t i = 0; i < COUNT_OF(known) && i < found; i++)
        if (known[i].p == p)
            return known[i].critical;
    double low = -40;
    double high = 40;
    for (int step = 0; step < 64; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle * M_SQRT1_2) > p ? &low : &high) = middle;
    }
    size_t place = found++ % COUNT_OF(known);
    known[place].p = p;
    return known[place].critical = low;
}

static double log_median_variance(struct numbers samples)
{
    if (samples.count < MIN_FOR_RATIO_INTERVAL)
        return NAN;
    double count = (double)samples.count;
    size_t rank = (size_t)fmax(1, round((count + 1) / 2 - sqrt(count)));
    double z = stats_normal_critical(2 * stats_coin_tail(samples.count, rank - 1));
    double *sorted = stats_dup_sorted(samples);
    double error = log(sorted[samples.count - rank] / sorted[rank - 1]) / (2 * z);
    free(sorted);
    return isfinite(error) ? error * error : NAN;
}

struct ratio stats_ratio(struct numbers base, struct numbers other)
{
    double value = stats_median(other) / stats_median(base);
    double variance = log_median_variance(base) + log_median_variance(other);
    double margin = exp(stats_normal_critical(STATS_ALPHA) * sqrt(variance));
    return (struct ratio){value, value / margin, value * margin};
}

struct ratio stats_median_interval(struct numbers samples)
{
    struct summary summary = stats_summarise(samples);
    if (samples.count < 2 || samples.count >= STATS_MIN_FOR_INTERVAL)
        return (struct ratio){summary.median, summary.ci_low, summary.ci_high};
    /* Times and rates scatter by a factor, and their intervals must not reach below 0. */
    LOCAL_ARENA(arena);
    bool positive = summary.min > 0;
    struct numbers scaled = {0};
    FOR_EACH (sample, samples)
        LIST_ADD(&arena, &scaled, positive ? log(*sample) : *sample);
    struct summary normal = stats_summarise(scaled);
    double count = (double)samples.count;
    double margin = stats_student_critical(STATS_ALPHA, count - 1) * normal.stddev / sqrt(count);
    double low = normal.mean - margin;
    double high = normal.mean + margin;
    return (struct ratio){summary.median, fmin(summary.min, positive ? exp(low) : low),
                          fmax(summary.max, positive ? exp(high) : high)};
}

/* The regularised incomplete beta function by its hypergeometric series (DLMF 8.17.8), whose terms
 * are all positive. It converges quickly for x up to about the mean a / (a + b). */
static double beta_series(double a, double b, double x)
{
    double sum = 1;
    double term = 1;
    for (int n = 0; n < 100000 && term > sum * 1e-16; n++) {
        term *= (a + b + n) / (a + 1 + n) * x;
        sum += term;
    }
    int sign;
    double logarithm = a * log(x) + b * log1p(-x) + lgamma_r(a + b, &sign);
    return exp(logarithm - lgamma_r(a, &sign) - lgamma_r(b, &sign)) * sum / a;
}

double stats_student_p(double t, double freedom)
{
    double x = freedom / (freedom + t * t);
    return fabs(t) > 1 ? beta_series(freedom / 2, 0.5, x)
                       : 1 - beta_series(0.5, freedom / 2, 1 - x);
}

double stats_student_critical(double p, double freedom)
{
    double low = 0;
    double high = 2;
    while (high < 1e12 && stats_student_p(high, freedom) > p)
        high *= 2;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(stats_student_p(middle, freedom) > p ? &low : &high) = middle;
    }
    return high;
}

struct bootstrap bootstrap_median(struct numbers samples)
{
    struct bootstrap median = {.measured = stats_median(samples)};
    struct numbers drawn = {xcalloc(samples.count, sizeof(double)), .count = samples.count};
    uint64_t random = 0;
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++) {
        for (size_t j = 0; j < samples.count; j++)
            drawn.items[j] = samples.items[random_next(&random) % samples.count];
        median.resampled[i] = samples.count < STATS_MIN_FOR_INTERVAL ? NAN : stats_median(drawn);
    }
    free(drawn.items);
    return median;
}

struct bootstrap bootstrap_combine(double a, const struct bootstrap *x, double b,
                                   const struct bootstrap *y)
{
    struct bootstrap sum = {.measured = a * x->measured + b * y->measured};
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++)
        sum.resampled[i] = a * x->resampled[i] + b * y->resampled[i];
    return sum;
}

struct bootstrap bootstrap_divide(const struct bootstrap *x, const struct bootstrap *y)
{
    struct bootstrap quotient = {.measured = x->measured / y->measured};
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++)
        quotient.resampled[i] = x->resampled[i] / y->resampled[i];
    return quotient;
}

struct ratio bootstrap_interval(const struct bootstrap *x)
{
    enum { TAIL = BOOTSTRAP_RESAMPLES / 40 };
    struct numbers resampled = {.items = (double *)x->resampled, .count = BOOTSTRAP_RESAMPLES};
    FOR_EACH (value, resampled)
        if (isnan(*value))
            return (struct ratio){x->measured, NAN, NAN};
    double *sorted = stats_dup_sorted(resampled);
    struct ratio interval = {x->measured, sorted[TAIL], sorted[BOOTSTRAP_RESAMPLES - 1 - TAIL]};
    free(sorted);
    return interval;
}

bool bootstrap_is_clear(const struct bootstrap *x)
{
    struct ratio interval = bootstrap_interval(x);
    return interval.low > 0 || interval.high < 0;
}
