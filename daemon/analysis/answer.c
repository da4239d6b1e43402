#include "analysis/answer.h"

#include "analysis/groups.h"
#include "model/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A title leaves out what the cases of a ranking share, which is the kind of work. */
static const char *title_with_work(const struct run *run)
{
    return run->label ? run_title(run) : run->name;
}

/* Lowers the first letter, so the sentence must not begin with a user's text. */
static const char *as_clause(struct arena *arena, const char *sentence)
{
    return arena_printf(arena, "%c%s", tolower((unsigned char)*sentence), sentence + 1);
}

static const char *joined(struct arena *arena, const char *first, const char *second)
{
    return arena_printf(arena, "%.*s; %s", (int)strlen(first) - 1, first, as_clause(arena, second));
}

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static const char *how_many_are(struct arena *arena, size_t count)
{
    return count ? arena_printf(arena, "%zu %s", count, count == 1 ? "is" : "are") : "none is";
}

/* Such as "takes 1.50 times as long as", before the name of what it is held against. */
static const char *ratio_words(struct arena *arena, double ratio, const char *metric)
{
    if (isnan(ratio))
        return arena_printf(arena, "differs in %s from", metric);
    return string_is(metric, DEFAULT_METRIC->name)
               ? arena_printf(arena, "takes %s times as long as", units_figure(ratio).text)
               : arena_printf(arena, "has %s times the %s of", units_figure(ratio).text, metric);
}

static const char *figures_of(struct arena *arena, const struct run *run,
                              const struct metric *metric)
{
    double p99 = figures_get(run->latency_ns, "p99");
    if (run->bench.duration_ns && metric == metric_main(arena, run) && !isnan(p99))
        return arena_printf(arena, "reached %.0f IOPS and %s, with a p99 latency of %s",
                            run->io_operations_per_second, units_rate(run->bytes_per_second).text,
                            units_duration(p99).text);
    struct short_text median = quantity_text(metric_estimate(metric, run).median, metric->unit);
    if (metric != DEFAULT_METRIC)
        return arena_printf(arena, "has a %s of %s", metric->name, median.text);
    const char *took =
        arena_printf(arena, "took %s%s", median.text, run_is_timed_per_mib(run) ? " per MiB" : "");
    return run->bytes > 0 && run->bytes_per_second > 0
               ? arena_printf(arena, "%s, which is %s", took,
                              units_rate(run->bytes_per_second).text)
               : took;
}

/* Those that cannot be told from the best come first among the rows. */
static size_t count_level_with_best(struct places rows)
{
    size_t count = 1;
    while (count < rows.count && rows.items[count].contrast &&
           rows.items[count].contrast->verdict != VERDICT_SLOWER)
        count++;
    return count;
}

const char *answer_of_ranking(struct arena *arena, struct runs runs, const struct ranking *ranking)
{
    struct places rows = ranking->rows;
    const struct run *best = &runs.items[rows.items[0].position];
    if (!isfinite(rows.items[0].cost))
        return best->state == RUN_DONE
                   ? arena_printf(arena, "No case recorded %s.", ranking->metric)
                   : "No case has a result.";
    const struct contrast *gap = rows.count > 1 ? rows.items[1].contrast : NULL;
    if (!gap)
        return arena_printf(arena, "%s %s.", run_title(best),
                            figures_of(arena, best, ranking->judged));
    const char *second = run_title(&runs.items[rows.items[1].position]);
    bool timed = ranking->judged == DEFAULT_METRIC;
    if (gap->verdict == VERDICT_SLOWER)
        return arena_printf(arena, "%s is %s: the next, %s, %s %s.", run_title(best),
                            timed ? "fastest" : "best", second,
                            ratio_words(arena, gap->ratio, ranking->metric), run_title(best));
    size_t level = count_level_with_best(rows);
    const char *leaders =
        level == 2 ? arena_printf(arena, "%s and %s", run_title(best), second)
                   : arena_printf(arena, "%s, %s and %zu more", run_title(best), second, level - 2);
    const char *behind = "";
    if (level < rows.count && rows.items[level].contrast)
        behind = arena_printf(arena, ", but %s is %s than %s", run_title(best),
                              timed ? "faster" : "better",
                              run_title(&runs.items[rows.items[level].position]));
    return arena_printf(arena,
                        gap->verdict == VERDICT_TOO_FEW_SAMPLES
                            ? "There are too few samples to tell %s apart%s."
                            : "There is no clear difference between %s%s.",
                        leaders, behind);
}

static double distance_of(const struct comparison_row *row)
{
    return isnan(row->contrast.ratio) ? INFINITY : fabs(log(row->contrast.ratio));
}

struct tally {
    size_t counts[VERDICT_SLOWER + 1];
    size_t judged;
    const struct comparison_row *notable; /* the worst, or if none is worse, the best */
};

static void tally_add(struct tally *tally, const struct comparison_row *row)
{
    enum verdict verdict = row->contrast.verdict;
    if (isnan(row->base.median) || isnan(row->other.median))
        return;
    tally->judged++;
    tally->counts[verdict]++;
    const struct comparison_row *former = tally->notable;
    if (verdict != VERDICT_SLOWER && verdict != VERDICT_FASTER)
        return;
    if (!former || (verdict == former->contrast.verdict ? distance_of(row) > distance_of(former)
                                                        : verdict == VERDICT_SLOWER))
        tally->notable = row;
}

static const char *tally_sentence(struct arena *arena, struct tally tally, const char *subject,
                                  const char *base)
{
    const struct comparison_row *row = tally.notable;
    const char *results = counted(arena, tally.judged, "result");
    if (!row)
        return tally.counts[VERDICT_TOO_FEW_SAMPLES] == tally.judged
                   ? "There are too few samples to tell whether anything differs."
                   : arena_printf(arena, "There is no clear difference in %s.",
                                  tally.judged == 1 ? "the one result" : results);
    const char *move = arena_printf(arena, "%s %s %s%s", subject,
                                    ratio_words(arena, row->contrast.ratio, row->metric), base,
                                    row->provisional ? ", provisionally" : "");
    if (tally.judged == 1)
        return arena_printf(arena, "In %s, %s.", row->name, move);
    return arena_printf(arena, "Of %s, %s worse and %s better; in %s, %s.", results,
                        how_many_are(arena, tally.counts[VERDICT_SLOWER]),
                        how_many_are(arena, tally.counts[VERDICT_FASTER]), row->name, move);
}

const char *answer_of_comparison(struct arena *arena, const struct comparison *comparison)
{
    struct tally tally = {0};
    FOR_EACH (row, comparison->rows)
        tally_add(&tally, row);
    const char *subject = "the other side";
    FOR_EACH (row, comparison->rows) {
        if (tally.notable && !string_is(row->other.machine, tally.notable->other.machine)) {
            subject = arena_printf(arena, "%s on %s", subject, tally.notable->other.machine);
            break;
        }
    }
    const char *sentence =
        tally.judged ? tally_sentence(arena, tally, subject, "the base")
        : comparison->pairing.pairs.count
            ? arena_printf(arena, "No case has %s on both sides.", comparison->metrics.name)
            : "The two sides have no finished case in common.";
    const struct gate *gate = comparison->gate;
    size_t missing = 0;
    FOR_EACH (run, comparison->pairing.only_in_base)
        missing += (*run)->state == RUN_DONE;
    if (!gate && missing && tally.judged)
        return joined(arena, sentence,
                      arena_printf(arena, "The other side has no result for %s of the base.",
                                   counted(arena, missing, "case")));
    if (!gate)
        return sentence;
    if (gate->first_absence)
        return arena_printf(arena, "The gate at %g%% fails because %s; %s", gate->percent,
                            gate->first_absence, as_clause(arena, sentence));
    static const char *const outcomes[] = {
        [GATE_PASS] = "passes", [GATE_FAIL] = "fails", [GATE_INCONCLUSIVE] = "is inconclusive"};
    return arena_printf(arena, "The gate at %g%% %s: %s", gate->percent, outcomes[gate->outcome],
                        as_clause(arena, sentence));
}

const char *answer_of_matrix(struct arena *arena, const struct matrix *matrix)
{
    struct tally tally = {0};
    const struct matrix_column *notable = NULL;
    bool paired = false;
    FOR_EACH (row, matrix->rows) {
        FOR_EACH (cell, row->cells) {
            if (!cell->against_base)
                continue;
            paired = true;
            tally_add(&tally, cell->against_base);
            if (tally.notable == cell->against_base)
                notable = &matrix->columns.items[cell - row->cells.items];
        }
    }
    if (tally.judged)
        return tally_sentence(arena, tally, notable ? notable->name : "",
                              notable ? matrix->columns.items[notable->against].name : "");
    if (paired)
        return arena_printf(arena, "No case has %s both in the base and in another column.",
                            matrix->metric);
    if (!matrix->rows.count)
        return "Nothing has been measured here yet.";
    return matrix->columns.count > 1
               ? "No finished case is both in the base and in another column."
               : arena_printf(arena,
                              "Only %s has results, so there is nothing to compare them with.",
                              matrix->columns.items[0].name);
}

const char *answer_of_fleet(struct arena *arena, const struct fleet *fleet)
{
    struct groups judged = {0};
    FOR_EACH (one, fleet->cases)
        FOR_EACH (member, one->machines)
            if (one->machines.count >= FLEET_MIN_MACHINES)
                groups_add(arena, &judged, member->machine, 0);
    if (!judged.list.count)
        return arena_printf(arena, "No case has a result on %d machines, so none can be judged.",
                            FLEET_MIN_MACHINES);
    if (!fleet->outliers.count)
        return arena_printf(arena, "None of the %zu machines that could be judged stands out.",
                            judged.list.count);
    const struct outlier *furthest = fleet->outliers.items;
    return arena_printf(arena, "Of %zu machines, %s unlike the rest; in %s, %s %s the others.",
                        judged.list.count, how_many_are(arena, fleet->odd_machine_count),
                        furthest->name, furthest->machine,
                        ratio_words(arena, furthest->ratio, furthest->metric));
}

static const char *limit_figures(struct arena *arena, const struct claim *limit)
{
    struct short_text min = quantity_text(limit->min, limit->unit);
    struct short_text max = quantity_text(limit->max, limit->unit);
    const char *allowed = isnan(limit->min)   ? arena_printf(arena, "at most %s", max.text)
                          : isnan(limit->max) ? arena_printf(arena, "at least %s", min.text)
                                              : arena_printf(arena, "%s to %s", min.text, max.text);
    return arena_printf(arena, ", with %s measured and %s required",
                        quantity_text(limit->value, limit->unit).text, allowed);
}

static const char *of_claims(struct arena *arena, struct claims claims)
{
    size_t counts[CLAIM_DOES_NOT_HOLD + 1] = {0};
    const struct claim *worst = claims.items;
    bool limits = true;
    FOR_EACH (claim, claims) {
        counts[claim->verdict]++;
        limits &= !claim->base;
        if (worst->verdict == CLAIM_HOLDS
                ? claim->verdict != CLAIM_HOLDS
                : claim->verdict == CLAIM_DOES_NOT_HOLD && worst->verdict != CLAIM_DOES_NOT_HOLD)
            worst = claim;
    }
    static const char *const verdicts[] = {[CLAIM_NOT_RUN] = "could not be tested",
                                           [CLAIM_HOLDS] = "holds",
                                           [CLAIM_UNCLEAR] = "is neither shown nor ruled out",
                                           [CLAIM_DOES_NOT_HOLD] = "does not hold"};
    const char *noun = limits ? "limit" : "claim";
    const char *measured = worst->base || isnan(worst->value) ? "" : limit_figures(arena, worst);
    const char *one =
        arena_printf(arena, "\"%s\" %s%s%s%s", worst->text, verdicts[worst->verdict],
                     worst->machine ? " on " : "", worst->machine ? worst->machine : "", measured);
    if (claims.count == 1)
        return arena_printf(arena, "The %s %s.", noun, one);
    if (counts[CLAIM_HOLDS] == claims.count)
        return arena_printf(arena, "All %zu %ss hold.", claims.count, noun);
    return arena_printf(arena, "Of %zu %ss, %zu %s; %s.", claims.count, noun, counts[CLAIM_HOLDS],
                        counts[CLAIM_HOLDS] == 1 ? "holds" : "hold", one);
}

static const char *of_gap(struct arena *arena, const struct findings *findings)
{
    const struct gap *gap = findings->gap;
    struct contrast contrast = gap->original ? gap->original->contrast : gap->repeated->contrast;
    if (isnan(contrast.ratio))
        return "The two cases could not both be measured.";
    if (contrast.verdict == VERDICT_NO_CLEAR_DIFFERENCE)
        return "There is no clear difference between the two cases, so there is no gap to explain.";
    const char *size = ratio_words(arena, contrast.ratio, DEFAULT_METRIC->name);
    const struct effect *cause = findings->explanation.count ? findings->explanation.items : NULL;
    if (contrast.verdict == VERDICT_TOO_FEW_SAMPLES)
        return arena_printf(
            arena, "The other case %s the base, but there are too few samples to be sure.", size);
    if (!cause || !cause->tested || !(cause->share_ci.low > 0))
        return arena_printf(
            arena, "The other case %s the base, and no setting was shown to be the cause.", size);
    return arena_printf(arena, "The other case %s the base, and %.0f%% of that gap is due to %s.",
                        size, cause->share * 100, strings_join(arena, cause->settings, " and "));
}

/* Timed cases of several kinds describe a disk, and do not compete. NULL for other cases. */
static const char *of_timed_work(struct arena *arena, struct runs runs)
{
    const struct run *widest = NULL;
    const struct run *busiest = NULL;
    FOR_EACH (run, runs) {
        if (run->state != RUN_DONE)
            continue;
        if (!run->bench.duration_ns || !(run->bytes_per_second > 0) ||
            !(run->io_operations_per_second > 0))
            return NULL;
        if (!widest || run->bytes_per_second > widest->bytes_per_second)
            widest = run;
        if (!busiest || run->io_operations_per_second > busiest->io_operations_per_second)
            busiest = run;
    }
    if (!widest || !busiest)
        return NULL;
    return arena_printf(arena,
                        "The highest bandwidth was %s (%s), and the most IOPS were %.0f (%s).",
                        units_rate(widest->bytes_per_second).text, title_with_work(widest),
                        busiest->io_operations_per_second, title_with_work(busiest));
}

static const char *of_rankings(struct arena *arena, const struct job_view *view)
{
    if (view->ranking.count == 1)
        return view->ranking.items[0].answer;
    bool has_chosen_metric = false;
    FOR_EACH (ranking, view->ranking)
        has_chosen_metric |= ranking->judged !=
                             metric_main(arena, &view->runs.items[ranking->rows.items[0].position]);
    const char *timed = has_chosen_metric ? NULL : of_timed_work(arena, view->runs);
    if (timed)
        return timed;
    struct groups wins = {0};
    size_t contests = 0;
    FOR_EACH (ranking, view->ranking) {
        const struct place *rows = ranking->rows.items;
        bool contested = ranking->rows.count > 1 && rows[1].contrast;
        contests += contested;
        if (contested && rows[1].contrast->verdict == VERDICT_SLOWER)
            groups_add(arena, &wins, run_title(&view->runs.items[rows[0].position]), 0);
    }
    const struct group *leader = NULL;
    FOR_EACH (group, wins.list)
        leader = leader && leader->positions.count >= (*group)->positions.count ? leader : *group;
    if (leader)
        return arena_printf(arena, "%s is clearly best in %zu of %s.", leader->name,
                            leader->positions.count, counted(arena, contests, "ranking"));
    if (contests)
        return arena_printf(arena, "No case is clearly best in %s.",
                            counted(arena, contests, "ranking"));
    FOR_EACH (ranking, view->ranking) {
        const struct run *run = &view->runs.items[ranking->rows.items[0].position];
        if (isfinite(ranking->rows.items[0].cost))
            return arena_printf(arena,
                                "No two results are of the same work, so none is ranked; %s %s.",
                                title_with_work(run), figures_of(arena, run, ranking->judged));
    }
    return view->ranking.items[0].answer;
}

static const char *of_rates(struct arena *arena, const struct rate_findings *rates)
{
    const struct rate_curve *curve = rates->curves.items;
    size_t sweeps = rates->curves.count;
    if (!rates->sustainable_rate.kind)
        return sweeps == 1
                   ? "None of the rates was sustained."
                   : arena_printf(arena, "In at least one of %zu sweeps, no rate was sustained.",
                                  sweeps);
    struct short_text rate = rate_text(rates->sustainable_rate);
    if (sweeps > 1)
        return arena_printf(arena, "Each of the %zu sweeps sustained a rate of %s or more.", sweeps,
                            rate.text);
    return value_equal(rates->sustainable_rate, curve->points.items[curve->points.count - 1].rate)
               ? arena_printf(arena, "A rate of %s was sustained, and no higher one has a result.",
                              rate.text)
               : arena_printf(arena, "The highest rate that was sustained is %s.", rate.text);
}

/* NULL when no total has a bandwidth. */
static const char *of_totals(struct arena *arena, struct totals totals)
{
    const struct total *widest = NULL;
    double most = 0;
    FOR_EACH (total, totals) {
        double bandwidth = estimate_named(total->metrics, "bandwidth").median;
        if (bandwidth > most) {
            widest = total;
            most = bandwidth;
        }
    }
    if (!widest)
        return NULL;
    return arena_printf(
        arena, "Together, %s reached %s in %s%s.", counted(arena, widest->clients.count, "machine"),
        units_rate(most).text, widest->name,
        totals.count > 1 ? arena_printf(arena, ", the most of %zu cases", totals.count) : "");
}

static const char *of_results(struct arena *arena, const struct job_view *view)
{
    struct claims claims = view->job.findings.claims;
    bool all_hold = true;
    FOR_EACH (claim, claims)
        all_hold &= claim->verdict == CLAIM_HOLDS;
    const char *asked = view->comparison ? view->comparison->answer
                        : view->rates    ? of_rates(arena, view->rates)
                                         : NULL;
    if (asked)
        return all_hold ? asked : joined(arena, of_claims(arena, claims), asked);
    if (claims.count)
        return of_claims(arena, claims);
    const char *together = of_totals(arena, view->totals);
    if (together)
        return together;
    return view->matrix && view->matrix->columns.count > 1 ? view->matrix->answer
                                                           : of_rankings(arena, view);
}

static const char *what_is_missing(struct arena *arena, const struct job_view *view)
{
    size_t machines = 0;
    size_t cases = 0;
    FOR_EACH (part, view->job.parts)
        machines += part->state != JOB_DONE;
    FOR_EACH (run, view->runs)
        cases += run->state != RUN_DONE;
    if (machines)
        return arena_printf(arena, " (partly done: %zu of %s did not finish)", machines,
                            counted(arena, view->job.parts.count, "machine"));
    return cases ? arena_printf(arena, " (partly done: %zu of %s did not finish)", cases,
                                counted(arena, view->runs.count, "case"))
                 : "";
}

const char *answer_of_job(struct arena *arena, const struct job_view *view)
{
    const struct job *job = &view->job;
    const struct findings *findings = &job->findings;
    if (!job_state_is_final(job->state))
        return job->progress.waits_for && string_is(job->progress.phase, "queued")
                   ? arena_printf(arena, "The job waits for %s.", job->progress.waits_for)
                   : arena_printf(arena, "The job is %s.", job_state_names[job->state]);
    if (findings->bisection && findings->bisection->text)
        return findings->bisection->text;
    if (job->state == JOB_DONE && findings->gap &&
        (findings->gap->original || findings->gap->repeated))
        return of_gap(arena, findings);
    if (job->state == JOB_CANCELLED)
        return "The job was cancelled.";
    if (job->state == JOB_FAILED)
        return job->error ? arena_printf(arena, "The job failed: %s%s", job->error,
                                         string_ends_with(job->error, ".") ? "" : ".")
                          : "The job failed.";
    if (!view->runs.count)
        return "The job has no runs left.";
    const char *sentence = of_results(arena, view);
    return arena_printf(arena, "%.*s%s.", (int)strlen(sentence) - 1, sentence,
                        what_is_missing(arena, view));
}
