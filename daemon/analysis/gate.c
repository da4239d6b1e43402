/* Whether a comparison shows a loss beyond a limit, rules one out, or cannot tell. */
#include "analysis/answer.h"
#include "analysis/groups.h"
#include "base/units.h"
#include "spec/settings.h"

#include <inttypes.h>
#include <math.h>

/* Showing a loss takes stronger evidence than an interval does, and so a narrower one. */
#define NARROWING_FOR_A_FAILURE 1.35

enum { SAMPLES_FOR_A_VERDICT = 6 };

static const char *const hardware_conditions[] = {"os", "cpu", "architecture", "cores", NULL};

#define RECORD struct doubt
PRIVATE_RECORD_TYPE(doubt_type, "Doubt", "Something that the data cannot tell.") = {
    FIELD(name, NULLABLE, "Of the case."),
    FIELD(text, 0, "Why not, and what would settle it."),
    FIELD(samples_needed, NULLABLE, "About how many on each side, where more samples would do."),
    {0},
};
#undef RECORD

#define RECORD struct gate
RECORD_TYPE(gate_type, "Gate", "With `gate_percent`.") = {
    FIELD(percent, 0),
    FIELD(strict, 0),
    CHOICE(outcome, ((const char *const[]){"pass", "fail", "inconclusive", NULL}), 0),
    FIELD(passed, 0, "False when the status is 409."),
    FIELD(failures, 0, "Why it is 409."),
    NESTED(doubts, FIELD_RECORDS, doubt_type, 0),
    FIELD(skipped, 0, "What it did not judge, because the base had no result for it either."),
    {0},
};

struct judging {
    struct arena *arena;
    struct gate_rule rule;
    struct gate *gate;
    bool names_machines;
    bool names_metrics;
};

static const char *case_of(const struct judging *judging, const struct run *run)
{
    return judging->names_machines
               ? arena_printf(judging->arena, "%s on %s", run->name, run->machine)
               : run->name;
}

static const char *subject_of(const struct judging *judging, const struct comparison_row *row)
{
    const char *name =
        case_of(judging, &(struct run){.name = row->name, .machine = row->other.machine});
    return judging->names_metrics ? arena_printf(judging->arena, "%s of %s", row->metric, name)
                                  : name;
}

static void fail(struct judging *judging, const char *text)
{
    LIST_ADD(judging->arena, &judging->gate->losses, text);
    LIST_ADD(judging->arena, &judging->gate->failures, text);
}

static void fail_for_absence(struct judging *judging, const char *text)
{
    fail(judging, text);
    if (!judging->gate->first_absence)
        judging->gate->first_absence = text;
}

/* What the gate could not judge at all has a `failure`, and stops it even when it is not strict. */
static void doubt(struct judging *judging, const char *failure, struct doubt doubt)
{
    LIST_ADD(judging->arena, &judging->gate->doubts, doubt);
    if (failure || judging->rule.strict)
        LIST_ADD(judging->arena, &judging->gate->failures, failure ? failure : doubt.text);
}

static void cannot_judge(struct judging *judging, const char *name, const char *why,
                         const char *remedy)
{
    doubt(judging, why,
          (struct doubt){name, arena_printf(judging->arena, "%s; %s", why, remedy), NONE});
}

static bool judge_hardware(struct judging *judging, struct comparison_row *row)
{
    for (const char *const *name = hardware_conditions; *name && !judging->rule.across_machines;
         name++) {
        struct difference difference = {*name, map_get(row->base_run->conditions, *name),
                                        map_get(row->other_run->conditions, *name)};
        if (!difference.from.kind || !difference.to.kind ||
            value_equal(difference.from, difference.to))
            continue;
        struct text why = {0};
        text_add(&why, "the gate cannot judge results from different hardware: ");
        differences_add_text(&why, (struct differences){.items = &difference, .count = 1});
        row->causes.confounded = true;
        cannot_judge(judging, NULL, arena_take_text(judging->arena, &why),
                     "measure both sides on one machine, or store each under its own machine name "
                     "and compare the two jobs");
        return true;
    }
    return false;
}

/* On a logarithmic scale, with a loss above 0. */
static double loss_of(const struct comparison_row *row, double ratio)
{
    return row->better == BETTER_HIGHER ? -log(ratio) : log(ratio);
}

static double percent_of(const struct comparison_row *row, double loss)
{
    return 100 * (row->better == BETTER_HIGHER ? -expm1(-loss) : expm1(loss));
}

/* NULL unless the row had too few samples for the gate to be sure of seeing a loss. */
static const char *shortage_of(const struct judging *judging, const struct comparison_row *row)
{
    return row->contrast.ranks_suffice
               ? NULL
               : arena_printf(judging->arena, "%s has too few samples", subject_of(judging, row));
}

/* `room` is the margin with which the present ratio would have settled it. */
static void doubt_width(struct judging *judging, const struct comparison_row *row, double worst,
                        double room)
{
    struct text text = {0};
    text_addf(&text, "%s may be worse by up to %s%%", subject_of(judging, row),
              units_figure(percent_of(row, worst)).text);
    double samples = (double)(row->base.samples + row->other.samples) / 2;
    double needed = ceil(fmax(samples * pow(row->sample_margin / room, 2), samples * 1.5));
    bool samples_help =
        !(row->history_margin > room) && needed <= SPEC_MAX_SAMPLES && !isnan(row->sample_margin);
    if (samples_help)
        text_addf(&text, "; about %.0f samples a side would settle it", needed);
    else if (row->history_margin > room && row->provisional)
        text_add(&text, "; there are too few jobs to know how much equal ones differ. Store five "
                        "more jobs of the base, or run both sides in one job");
    else if (row->history_margin > room)
        text_addf(
            &text,
            "; equal jobs differ by up to %s%% here, so more samples alone will not settle it. "
            "Run both sides in one job, use a steadier machine, or raise gate_percent",
            units_figure(100 * expm1(row->history_margin)).text);
    else
        text_add(&text,
                 "; it is too near the limit for more samples to settle, so change gate_percent");
    doubt(judging, shortage_of(judging, row),
          (struct doubt){row->name, arena_take_text(judging->arena, &text),
                         samples_help ? (int64_t)needed : NONE});
}

static void doubt_samples(struct judging *judging, const struct comparison_row *row)
{
    struct arena *arena = judging->arena;
    if (row->base_run->dropped || row->other_run->dropped) {
        const char *loss = arena_printf(arena, "%s has a run whose samples were dropped",
                                        subject_of(judging, row));
        const char *text = arena_printf(
            arena, "%s; measure it again, and pin a baseline to keep its samples", loss);
        doubt(judging, row->contrast.ranks_suffice ? NULL : loss,
              (struct doubt){row->name, text, NONE});
        return;
    }
    bool history_helps = (row->base_run->source && row->other_run->source) || !row->base.samples;
    const char *text = arena_printf(arena, "%s has too few samples; take at least %d a side%s",
                                    subject_of(judging, row), SAMPLES_FOR_A_VERDICT,
                                    history_helps ? ", or store five more jobs of the base" : "");
    doubt(judging, shortage_of(judging, row),
          (struct doubt){row->name, text, SAMPLES_FOR_A_VERDICT});
}

static void judge_loss(struct judging *judging, const struct comparison_row *row)
{
    struct contrast contrast = row->contrast;
    double share = judging->rule.percent / 100;
    double limit = loss_of(row, row->better == BETTER_HIGHER ? fmax(0, 1 - share) : 1 + share);
    double loss = loss_of(row, contrast.ratio);
    double least = fmin(loss_of(row, contrast.ratio_ci.low), loss_of(row, contrast.ratio_ci.high));
    double worst = fmax(loss_of(row, contrast.ratio_ci.low), loss_of(row, contrast.ratio_ci.high));
    /* The ratio is unknown when the base is 0, and then no loss is within the limit. */
    if (contrast.verdict == VERDICT_SLOWER && !(loss <= limit) &&
        (contrast.strong || !(least <= limit))) {
        fail(judging, arena_printf(judging->arena, "%s is worse by more than %g%%",
                                   subject_of(judging, row), judging->rule.percent));
        return;
    }
    /* A history gives an interval even to one sample, which is far noisier than its medians. */
    bool tested =
        contrast.ranks_suffice ||
        stats_smallest_p((size_t)row->base.samples, (size_t)row->other.samples) < STATS_ALPHA;
    bool stays_zero = row->base.median == 0 && row->other.median == 0;
    if (tested && (worst <= limit || contrast.verdict == VERDICT_FASTER || stays_zero))
        return;
    if (!tested || isnan(worst))
        doubt_samples(judging, row);
    else
        doubt_width(judging, row, worst,
                    loss <= limit ? limit - loss : loss / NARROWING_FOR_A_FAILURE);
}

static void judge_row(struct judging *judging, struct comparison_row *row)
{
    struct arena *arena = judging->arena;
    if (string_is(row->base.run_id, row->other.run_id))
        cannot_judge(judging, row->name,
                     arena_printf(arena, "%s has no usable run but the base's own",
                                  case_of(judging, row->base_run)),
                     "measure it again");
    else if (isnan(row->base.median))
        STRINGS_ADDF(arena, &judging->gate->skipped, "%s has no %s in the base",
                     case_of(judging, row->base_run), row->metric);
    else if (isnan(row->other.median))
        fail_for_absence(judging, arena_printf(arena, "%s no longer has %s",
                                               case_of(judging, row->other_run), row->metric));
    else if (!judge_hardware(judging, row))
        judge_loss(judging, row);
}

static void judge_unpaired(struct judging *judging, const struct pairing *pairing)
{
    struct arena *arena = judging->arena;
    struct index failing = {0};
    FOR_EACH (run, pairing->only_in_other)
        if ((*run)->state != RUN_DONE)
            index_set(arena, &failing, case_of(judging, *run), *run);
    FOR_EACH (run, pairing->only_in_base) {
        const char *name = case_of(judging, *run);
        if ((*run)->state == RUN_DONE)
            fail_for_absence(judging,
                             arena_printf(arena, "%s is missing, failed or unfinished", name));
        else
            STRINGS_ADDF(arena, &judging->gate->skipped, "%s was %s %s", name,
                         (*run)->state == RUN_UNSUPPORTED ? "skipped" : "without a result",
                         index_get(&failing, name) ? "on both sides" : "in the base");
    }
}

static bool has_several_machines(const struct pairing *pairing)
{
    LOCAL_ARENA(arena);
    struct groups sides[2] = {0};
    FOR_EACH (pair, pairing->pairs) {
        groups_add(&arena, &sides[0], pair->base->machine, 0);
        groups_add(&arena, &sides[1], pair->other->machine, 0);
    }
    FOR_EACH (run, pairing->only_in_base)
        groups_add(&arena, &sides[0], (*run)->machine, 0);
    return sides[0].list.count > 1 || sides[1].list.count > 1;
}

static struct doubts doubts_without_repeats(struct arena *arena, struct doubts doubts)
{
    struct groups texts = {0};
    struct doubts kept = {0};
    FOR_EACH (one, doubts)
        if (groups_add(arena, &texts, one->text, 0)->positions.count == 1)
            LIST_ADD(arena, &kept, *one);
    return kept;
}

void comparison_gate(struct arena *arena, struct comparison *comparison, struct gate_rule rule)
{
    struct gate *gate = comparison->gate = ARENA_NEW(arena, struct gate, 1);
    *gate = (struct gate){.percent = rule.percent, .strict = rule.strict};
    struct judging judging = {arena, rule, gate, has_several_machines(&comparison->pairing),
                              .names_metrics =
                                  !string_is(comparison->metrics.name, DEFAULT_METRIC->name)};
    if (!comparison->pairing.pairs.count)
        cannot_judge(&judging, NULL, "no case matched", "measure the same cases on both sides");
    judge_unpaired(&judging, &comparison->pairing);
    /* A misspelt counter must not make a gate that always passes. */
    struct index in_base = {0};
    FOR_EACH (row, comparison->rows) {
        judge_row(&judging, row);
        if (!isnan(row->base.median))
            index_set(arena, &in_base, row->metric, row);
    }
    FOR_EACH (metric, comparison->metrics.list)
        if (comparison->pairing.pairs.count && !index_get(&in_base, (*metric)->name))
            cannot_judge(&judging, NULL, metric_absence(arena, *metric, "no run of the base"),
                         "record it on both sides, or choose another metric");

    gate->failures = strings_without_repeats(arena, gate->failures);
    gate->skipped = strings_without_repeats(arena, gate->skipped);
    gate->doubts = doubts_without_repeats(arena, gate->doubts);
    gate->outcome = gate->losses.count   ? GATE_FAIL
                    : gate->doubts.count ? GATE_INCONCLUSIVE
                                         : GATE_PASS;
    gate->passed = !gate->failures.count;
    comparison->answer = answer_of_comparison(arena, comparison);
}
