#include "analysis/explanation.h"

#include "analysis/comparison.h"
#include "analysis/counters.h"
#include "analysis/differences.h"
#include "analysis/explain_plan.h"
#include "stats/bootstrap.h"

#include <math.h>

/* A setting acts together with others when its effect at one end is at least twice that at the
 * other, and the difference is a fair part of the gap. */
#define MIN_IMBALANCE 0.5
#define MIN_PART_OF_GAP 0.2
/* A smaller gap is not worth a cause, and effects that cancel must be larger still. */
#define MIN_GAP 1.03
#define MIN_CANCELLED_EFFECT 1.1

struct study {
    const struct inquiry *inquiry;
    uint32_t all; /* the mask of the other end */
    /* These two have an item for each run, and then an empty run for the mixes without a result. */
    struct runs runs;
    struct bootstrap *medians;
    struct bootstrap gap;
    bool gap_is_clear;
};

/* NULL when the job does not have the mix. */
static const struct run *run_of(const struct study *study, uint32_t mask)
{
    int64_t position = inquiry_position(study->inquiry, mask);
    return position != NONE && (size_t)position + 1 < study->runs.count
               ? &study->runs.items[position]
               : NULL;
}

/* The empty run, whose figures are all unknown, unless the mix is done. */
static const struct run *result_of(const struct study *study, uint32_t mask)
{
    const struct run *run = run_of(study, mask);
    return run && run->state == RUN_DONE ? run : &study->runs.items[study->runs.count - 1];
}

static const struct bootstrap *median_of(const struct study *study, uint32_t mask)
{
    return &study->medians[result_of(study, mask) - study->runs.items];
}

/* What happens to the time when some settings go from the base's values to the other's. That is
 * measured twice: with all the remaining settings as in the base, and as in the other. */
struct change_of_time {
    double ratio_at_base;
    double ratio_at_other;
    struct bootstrap at_base;
    struct bootstrap at_other;
};

static struct change_of_time change_of(const struct study *study, uint32_t mask)
{
    const struct bootstrap *base = median_of(study, 0);
    const struct bootstrap *near_base = median_of(study, mask);
    const struct bootstrap *near_other = median_of(study, study->all ^ mask);
    const struct bootstrap *other = median_of(study, study->all);
    return (struct change_of_time){
        .ratio_at_base = near_base->measured / base->measured,
        .ratio_at_other = other->measured / near_other->measured,
        .at_base = bootstrap_combine(-1, base, 1, near_base),
        .at_other = bootstrap_combine(-1, near_other, 1, other),
    };
}

/* The mean of both ends, or the one that could be run. */
static struct bootstrap overall(const struct change_of_time *change)
{
    if (isnan(change->at_base.measured))
        return change->at_other;
    return isnan(change->at_other.measured)
               ? change->at_base
               : bootstrap_combine(0.5, &change->at_base, 0.5, &change->at_other);
}

static struct bootstrap imbalance_of(const struct study *study, uint32_t bit)
{
    struct change_of_time change = change_of(study, bit);
    return bootstrap_combine(1, &change.at_other, -1, &change.at_base);
}

static bool depends_on_others(const struct study *study, uint32_t bit)
{
    struct change_of_time change = change_of(study, bit);
    struct bootstrap imbalance = imbalance_of(study, bit);
    double size = fabs(imbalance.measured);
    double larger_end = fmax(fabs(change.at_base.measured), fabs(change.at_other.measured));
    /* Independent costs either add or multiply, so it must show on both scales. */
    double at_base = log(change.ratio_at_base);
    double at_other = log(change.ratio_at_other);
    bool in_ratios_too =
        (at_other - at_base) * imbalance.measured > 0 &&
        fabs(at_other - at_base) >= MIN_IMBALANCE * fmax(fabs(at_base), fabs(at_other));
    return in_ratios_too && bootstrap_is_clear(&imbalance) && size >= MIN_IMBALANCE * larger_end &&
           size >= MIN_PART_OF_GAP * fabs(study->gap.measured);
}

/* An interaction needs two settings. When only one is found, its partner is the setting that is
 * most out of balance in the same direction. */
static uint32_t partner_of(const struct study *study, uint32_t lone)
{
    double direction = imbalance_of(study, lone).measured;
    uint32_t partner = 0;
    double strongest = 0;
    for (uint32_t bit = 1; bit & study->all; bit <<= 1) {
        double strength = imbalance_of(study, bit).measured * direction;
        if (bit != lone && strength > strongest) {
            partner = bit;
            strongest = strength;
        }
    }
    return partner;
}

static uint32_t find_interacting(const struct study *study)
{
    uint32_t group = 0;
    for (uint32_t bit = 1; bit & study->all; bit <<= 1)
        group |= depends_on_others(study, bit) ? bit : 0;
    return __builtin_popcount(group) == 1 ? group | partner_of(study, group) : group;
}

/* A joint step that the job did not have is what the other settings leave of the gap. */
static struct bootstrap remainder_of(const struct study *study, uint32_t mask)
{
    struct bootstrap rest = study->gap;
    for (uint32_t bit = 1; bit & study->all; bit <<= 1) {
        struct change_of_time change = change_of(study, bit);
        struct bootstrap own = overall(&change);
        if (!(bit & mask))
            rest = bootstrap_combine(1, &rest, -1, &own);
    }
    return rest;
}

static void add_share(struct text *text, const struct study *study, const struct effect *effect,
                      bool clear)
{
    if (!effect->tested)
        text_add(text, " was not tested.");
    else if (!clear)
        text_add(text, " has no clear effect.");
    else if (!isnan(effect->share_ci.low))
        text_addf(text, " accounts for %.0f%% of the gap (%.0f%% to %.0f%%).", effect->share * 100,
                  effect->share_ci.low * 100, effect->share_ci.high * 100);
    else if (isnan(study->gap.measured))
        text_add(text, " has a clear effect.");
    else
        text_add(text, " has an effect that the other settings cancel.");
    if (effect->size->inferred)
        text_add(text, " That is inferred from what the other settings leave.");
}

static void add_ratios(struct text *text, double at_base, double at_other)
{
    if (!isnan(at_base))
        text_addf(text, " It multiplies the time by %.2f at the base%s", at_base,
                  isnan(at_other) ? "." : "");
    if (!isnan(at_other))
        text_addf(text, "%s by %.2f at the other.",
                  isnan(at_base) ? " It multiplies the time" : " and", at_other);
}

static void add_single_steps(struct text *text, const struct study *study, uint32_t mask)
{
    const char *lead = " Alone, ";
    uint32_t bit = 1;
    FOR_EACH (setting, study->inquiry->settings) {
        if (bit & mask) {
            struct change_of_time change = change_of(study, bit);
            text_addf(text, "%s%s gives %.2f at the base and %.2f at the other", lead,
                      setting->name, change.ratio_at_base, change.ratio_at_other);
            lead = "; ";
        }
        bit <<= 1;
    }
    text_add(text, ".");
}

static void add_if_untested(struct text *text, const struct run *run, const char *end)
{
    if (run && run->state != RUN_DONE)
        text_addf(text, " The step at the %s is untested: %s.", end,
                  run->error ? run->error : run_state_names[run->state]);
}

static const char *describe(struct arena *arena, const struct study *study, uint32_t mask,
                            const struct effect *effect, bool clear)
{
    struct text text = {0};
    text_add(&text, "Changing ");
    differences_add_text(&text, inquiry_settings(arena, study->inquiry, mask));
    text_add(&text, effect->interaction ? " together" : "");
    add_share(&text, study, effect, clear);
    add_ratios(&text, effect->ratio_from_base, effect->ratio_from_other);
    if (effect->interaction)
        add_single_steps(&text, study, mask);
    add_if_untested(&text, run_of(study, mask), "base");
    add_if_untested(&text, run_of(study, study->all ^ mask), "other");
    if (clear)
        counters_add_sentence(&text, effect->counters);
    return arena_take_text(arena, &text);
}

static struct effect effect_of(struct arena *arena, struct differences differences)
{
    struct effect effect;
    record_init(&effect_type, &effect);
    FOR_EACH (difference, differences) {
        map_set(arena, &effect.from, difference->name, difference->from);
        map_set(arena, &effect.to, difference->name, difference->to);
    }
    return effect;
}

static void add_effect(struct arena *arena, struct effects *effects, const struct study *study,
                       uint32_t mask)
{
    bool joint = __builtin_popcount(mask) > 1;
    struct change_of_time change = change_of(study, mask);
    struct bootstrap size = overall(&change);
    bool inferred = joint && isnan(size.measured);
    if (inferred)
        size = remainder_of(study, mask);
    bool tested = !isnan(size.measured);
    bool clear = bootstrap_is_clear(&size);
    /* Where there is no gap there is nothing to explain, unless large effects cancel. */
    double strongest = fmax(fabs(log(change.ratio_at_base)), fabs(log(change.ratio_at_other)));
    if (tested && !isnan(study->gap.measured) && !study->gap_is_clear &&
        (mask == study->all || !clear || strongest < log(MIN_CANCELLED_EFFECT)))
        return;

    struct differences settings = inquiry_settings(arena, study->inquiry, mask);
    struct effect *effect = LIST_ADD(arena, effects, effect_of(arena, settings));
    effect->settings = differences_names(arena, settings);
    effect->tested = tested;
    effect->interaction = joint;
    effect->size = ARENA_NEW(arena, struct effect_size, 1);
    *effect->size = (struct effect_size){inferred, round(size.measured)};
    effect->ratio_from_base = finite_or_nan(change.ratio_at_base);
    effect->ratio_from_other = finite_or_nan(change.ratio_at_other);
    if (study->gap_is_clear) {
        struct bootstrap share = bootstrap_divide(&size, &study->gap);
        effect->share = share.measured + 0.0; /* so that -0 is not shown */
        effect->share_ci = interval_of(bootstrap_interval(&share));
    }
    uint32_t from = isnan(change.at_base.measured) ? study->all ^ mask : 0;
    effect->counters =
        counters_that_moved(arena, result_of(study, from), result_of(study, from | mask));
    effect->text = describe(arena, study, mask, effect, clear);
}

/* Effects of unknown size come last. */
static int largest_first(const void *left, const void *right)
{
    double a = fmax(-1, fabs(((const struct effect *)left)->size->effect_ns));
    double b = fmax(-1, fabs(((const struct effect *)right)->size->effect_ns));
    return (a < b) - (a > b);
}

/* The gap is reproduced when it goes the same way and, on a logarithmic scale, is half as wide. */
static struct repeated_gap *repeated_gap_of(struct arena *arena, const struct study *study)
{
    struct evidence evidence =
        evidence_gather(result_of(study, 0), result_of(study, study->all), DEFAULT_METRIC);
    struct repeated_gap *gap = ARENA_NEW(arena, struct repeated_gap, 1);
    gap->original_ratio = study->inquiry->ratio;
    gap->contrast = evidence_judge(&evidence, evidence.p_value, 1);
    double ratio = evidence.ratio.value;
    if (ratio == gap->original_ratio || log(ratio) / log(gap->original_ratio) >= 0.5)
        gap->reproduced = ANSWER_YES;
    else if (!isnan(ratio))
        gap->reproduced = ANSWER_NO;
    return gap;
}

static struct effect effect_of_conditions(struct arena *arena, struct differences conditions)
{
    struct effect effect = effect_of(arena, conditions);
    effect.conditions = differences_names(arena, conditions);
    effect.text = "Not tested: no setting and no recorded condition differs, so look at the noise "
                  "of both runs.";
    if (conditions.count) {
        struct text text = {0};
        text_add(&text, "Not tested: between the two runs there was a change of ");
        differences_add_text(&text, conditions);
        text_add(&text, ".");
        effect.text = arena_take_text(arena, &text);
    }
    return effect;
}

static void study_init(struct arena *arena, struct study *study, const struct inquiry *inquiry,
                       struct runs runs)
{
    *study = (struct study){.inquiry = inquiry, .all = inquiry_full_mask(inquiry)};
    FOR_EACH (run, runs)
        LIST_ADD(arena, &study->runs, *run);
    record_init(&run_type, LIST_ADD(arena, &study->runs, {0}));
    study->medians = ARENA_NEW(arena, struct bootstrap, study->runs.count);
    for (size_t i = 0; i < study->runs.count; i++)
        study->medians[i] = bootstrap_median(study->runs.items[i].samples_ns);
    study->gap = change_of(study, study->all).at_base;
}

void explanation_from_runs(struct arena *arena, struct findings *findings, struct runs runs)
{
    struct study study;
    study_init(arena, &study, findings->inquiry, runs);
    findings->gap = ARENA_NEW(arena, struct gap, 1);
    findings->gap->repeated = repeated_gap_of(arena, &study);
    struct contrast ends = findings->gap->repeated->contrast;
    study.gap_is_clear = bootstrap_is_clear(&study.gap) &&
                         ends.verdict != VERDICT_NO_CLEAR_DIFFERENCE &&
                         fabs(log(ends.ratio)) >= log(MIN_GAP);

    /* It has `items` from the start, because an empty explanation is not null. */
    struct effects effects = {.items = ARENA_NEW(arena, struct effect, 0)};
    uint32_t group = find_interacting(&study);
    if (group)
        add_effect(arena, &effects, &study, group);
    for (uint32_t bit = 1; bit & study.all; bit <<= 1)
        if (!(bit & group))
            add_effect(arena, &effects, &study, bit);
    LIST_SORT(&effects, largest_first);
    if (study.inquiry->conditions.count)
        LIST_ADD(arena, &effects, effect_of_conditions(arena, study.inquiry->conditions));
    findings->explanation = effects;
}

void explanation_untested(struct arena *arena, struct findings *findings, const struct run *base,
                          const struct run *other, struct comparison_row *row,
                          struct changes stepped)
{
    struct effect effect = effect_of_conditions(arena, findings->inquiry->conditions);
    effect.counters = counters_that_moved(arena, base, other);
    effect.stepped_with =
        stepped.items ? stepped : (struct changes){.items = ARENA_NEW(arena, struct change, 0)};
    struct text text = {0};
    text_add(&text, effect.text);
    counters_add_sentence(&text, effect.counters);
    FOR_EACH (change, stepped)
        text_addf(&text, "%s%s (%.2f times)",
                  change == stepped.items ? " Other series stepped in that time: " : ", ",
                  change->name, change->ratio);
    text_add(&text, stepped.count ? "." : "");
    effect.text = arena_take_text(arena, &text);
    LIST_ADD(arena, &findings->explanation, effect);
    findings->gap = ARENA_NEW(arena, struct gap, 1);
    findings->gap->original = row;
}
