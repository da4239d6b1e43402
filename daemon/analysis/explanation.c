#include "analysis/explanation.h"

#include "analysis/comparison.h"
#include "analysis/growth.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

#define MIN_FACTOR 1.4
/* Below these a counter may double and mean nothing. */
#define MIN_COUNT 10
#define MIN_BYTES 1e6
#define MIN_SHARE_OF_TIME 0.1
#define MAX_IN_A_SENTENCE 4

static double factor_of(const struct moved_counter *move)
{
    return fabs(log((move->to + 1) / (move->from + 1)));
}

static int by_factor(const void *a, const void *b)
{
    return (factor_of(a) < factor_of(b)) - (factor_of(a) > factor_of(b));
}

static bool has_moved(const struct run *base, const struct run *other, struct moved_counter move)
{
    double time_ns = fmax(base->time_ns.median, other->time_ns.median);
    double least = string_ends_with(move.name, "_ns")      ? MIN_SHARE_OF_TIME * time_ns
                   : string_ends_with(move.name, "_bytes") ? MIN_BYTES
                                                           : MIN_COUNT;
    bool large = fabs(move.to - move.from) >= least &&
                 fmax(move.from, move.to) >= MIN_FACTOR * fmin(move.from, move.to);
    const struct sample_figure *before = sample_figures_find(base->sample_figures, move.name);
    const struct sample_figure *after = sample_figures_find(other->sample_figures, move.name);
    /* With too few values to test, the size of the move has to do. */
    bool testable = before && after &&
                    stats_smallest_p(before->values.count, after->values.count) < STATS_ALPHA;
    return large && (!testable || stats_rank_test(before->values, after->values) < STATS_ALPHA);
}

/* The largest move comes first. */
static struct moved_counters moved_counters(struct arena *arena, const struct run *base,
                                            const struct run *other)
{
    struct moved_counters all = {0};
    FOR_EACH (from, base->counters)
        LIST_ADD(arena, &all, {from->name, from->value, figures_get(other->counters, from->name)});
    LIST_ADD(arena, &all, {"peak_rss_bytes", base->peak_rss_bytes, other->peak_rss_bytes});
    struct moved_counters moved = {0};
    FOR_EACH (move, all)
        if (has_moved(base, other, *move))
            LIST_ADD(arena, &moved, *move);
    LIST_SORT(&moved, by_factor);
    return moved;
}

/* " With it, pool round trips went from 3 to 4098." for the first few; nothing when none moved. */
static void counters_add_sentence(struct text *out, struct moved_counters moved)
{
    for (size_t i = 0; i < moved.count && i < MAX_IN_A_SENTENCE; i++) {
        const char *name = moved.items[i].name;
        text_add(out, i ? ", " : " With it, ");
        bool has_unit = string_ends_with(name, "_ns") || string_ends_with(name, "_bytes");
        const char *end = has_unit ? strrchr(name, '_') : name + strlen(name);
        for (const char *at = name; at < end; at++)
            text_append(out, *at == '_' ? " " : at, 1);
        text_addf(out, "%s from %s to %s", i ? "" : " went",
                  units_counter(name, round(moved.items[i].from)).text,
                  units_counter(name, round(moved.items[i].to)).text);
    }
    text_add(out, moved.count ? "." : "");
}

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
    int64_t at = inquiry_position(study->inquiry, mask);
    return at != NONE && (size_t)at + 1 < study->runs.count ? &study->runs.items[at] : NULL;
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
    struct bootstrap overall;   /* the mean of both, or the one that could be run */
    struct bootstrap imbalance; /* at the other, less at the base */
};

static struct change_of_time change_of(const struct study *study, uint32_t mask)
{
    const struct bootstrap *base = median_of(study, 0);
    const struct bootstrap *near_base = median_of(study, mask);
    const struct bootstrap *near_other = median_of(study, study->all ^ mask);
    const struct bootstrap *other = median_of(study, study->all);
    struct change_of_time change = {
        .ratio_at_base = near_base->measured / base->measured,
        .ratio_at_other = other->measured / near_other->measured,
        .at_base = bootstrap_combine(-1, base, 1, near_base),
        .at_other = bootstrap_combine(-1, near_other, 1, other),
    };
    change.overall = bootstrap_combine(0.5, &change.at_base, 0.5, &change.at_other);
    if (isnan(change.overall.measured))
        change.overall = isnan(change.at_base.measured) ? change.at_other : change.at_base;
    change.imbalance = bootstrap_combine(1, &change.at_other, -1, &change.at_base);
    return change;
}

static bool depends_on_others(const struct study *study, uint32_t bit)
{
    struct change_of_time change = change_of(study, bit);
    double size = fabs(change.imbalance.measured);
    double larger_end = fmax(fabs(change.at_base.measured), fabs(change.at_other.measured));
    /* Independent costs either add or multiply, so it must show on both scales. */
    double at_base = log(change.ratio_at_base);
    double at_other = log(change.ratio_at_other);
    bool in_ratios_too =
        (at_other - at_base) * change.imbalance.measured > 0 &&
        fabs(at_other - at_base) >= MIN_IMBALANCE * fmax(fabs(at_base), fabs(at_other));
    return in_ratios_too && bootstrap_is_clear(&change.imbalance) &&
           size >= MIN_IMBALANCE * larger_end &&
           size >= MIN_PART_OF_GAP * fabs(study->gap.measured);
}

static uint32_t find_interacting(const struct study *study)
{
    uint32_t group = 0;
    for (uint32_t bit = 1; bit & study->all; bit <<= 1)
        group |= depends_on_others(study, bit) ? bit : 0;
    if (__builtin_popcount(group) != 1)
        return group;
    /* An interaction needs two settings. When only one is found, its partner is the setting that is
     * most out of balance in the same direction. */
    double direction = change_of(study, group).imbalance.measured;
    uint32_t partner = 0;
    double strongest = 0;
    for (uint32_t bit = 1; bit & study->all; bit <<= 1) {
        double strength = change_of(study, bit).imbalance.measured * direction;
        if (bit != group && strength > strongest) {
            partner = bit;
            strongest = strength;
        }
    }
    return group | partner;
}

static void add_if_untested(struct text *text, const struct run *run, const char *end)
{
    if (run && run->state != RUN_DONE)
        text_addf(text, " The step at the %s is untested: %s.", end,
                  run->error ? run->error : run_state_names[run->state]);
}

/* By the test that ranks the same two runs, so that the ranking cannot say otherwise. */
static bool acts_between(const struct study *study, uint32_t from, uint32_t to)
{
    if (result_of(study, from)->state != RUN_DONE || result_of(study, to)->state != RUN_DONE)
        return false;
    struct evidence evidence =
        evidence_gather(result_of(study, from), result_of(study, to), DEFAULT_METRIC);
    size_t ranked = study->runs.count - 1;
    enum verdict verdict = evidence_judge_among(&evidence, ranked * (ranked - 1) / 2).verdict;
    return verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
}

static const char *describe(struct arena *arena, const struct study *study, uint32_t mask,
                            const struct effect *effect, bool clear)
{
    struct text text = {0};
    text_add(&text, "Changing ");
    differences_add_text(&text, inquiry_settings(arena, study->inquiry, mask));
    text_add(&text, effect->interaction ? " together" : "");
    if (!effect->tested)
        text_add(&text, " was not tested.");
    else if (!clear &&
             (acts_between(study, 0, mask) || acts_between(study, study->all ^ mask, study->all)))
        text_addf(&text,
                  " has a clear effect with the other settings as in the %s, but none overall.",
                  acts_between(study, 0, mask) ? "base" : "other");
    else if (!clear)
        text_add(&text, " has no clear effect.");
    else if (!isnan(effect->share_ci.low))
        text_addf(&text, " accounts for %.0f%% of the gap (%.0f%% to %.0f%%).", effect->share * 100,
                  effect->share_ci.low * 100, effect->share_ci.high * 100);
    else if (isnan(study->gap.measured))
        text_add(&text, " has a clear effect.");
    else
        text_add(&text, " has an effect that the other settings cancel.");
    if (effect->size->inferred)
        text_add(&text, " That is inferred from what the other settings leave.");

    bool at_base = !isnan(effect->ratio_from_base);
    bool at_other = !isnan(effect->ratio_from_other);
    if (at_base)
        text_addf(&text, " It multiplies the time by %.2f at the base%s", effect->ratio_from_base,
                  at_other ? "" : ".");
    if (at_other)
        text_addf(&text, "%s by %.2f at the other.", at_base ? " and" : " It multiplies the time",
                  effect->ratio_from_other);
    for (uint32_t rest = effect->interaction ? mask : 0; rest; rest &= rest - 1) {
        int index = __builtin_ctz(rest);
        struct change_of_time change = change_of(study, 1U << index);
        text_addf(&text, "%s%s gives %.2f at the base and %.2f at the other",
                  rest == mask ? " Alone, " : "; ", study->inquiry->settings.items[index].name,
                  change.ratio_at_base, change.ratio_at_other);
    }
    text_add(&text, effect->interaction ? "." : "");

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
    bool inferred = joint && isnan(change.overall.measured);
    /* A joint step that the job did not have is what the other settings leave of the gap. */
    struct bootstrap size = inferred ? study->gap : change.overall;
    for (uint32_t rest = inferred ? study->all ^ mask : 0; rest; rest &= rest - 1) {
        struct change_of_time single = change_of(study, 1U << __builtin_ctz(rest));
        size = bootstrap_combine(1, &size, -1, &single.overall);
    }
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
    effect->counters = moved_counters(arena, result_of(study, from), result_of(study, from | mask));
    const struct run *ends[] = {result_of(study, from), result_of(study, from | mask)};
    effect->functions = growth_of(arena, ends[0], ends[1]);
    struct text text = {0};
    text_add(&text, describe(arena, study, mask, effect, clear));
    if (clear)
        growth_add_sentence(&text, ends[0], ends[1], effect->functions);
    effect->text = arena_take_text(arena, &text);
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
    gap->contrast = evidence_judge_among(&evidence, 1);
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
    LOCAL_TEXT(changes);
    differences_add_text(&changes, conditions);
    const char *none =
        "no setting and no recorded condition differs, so look at the noise of both runs";
    effect.text =
        arena_printf(arena, "Not tested: %s%s.",
                     conditions.count ? "between the two runs there was a change of " : none,
                     text_get(&changes));
    return effect;
}

void explanation_from_runs(struct arena *arena, struct findings *findings, struct runs runs)
{
    struct study study = {findings->inquiry, .all = inquiry_full_mask(findings->inquiry)};
    FOR_EACH (run, runs)
        LIST_ADD(arena, &study.runs, *run_as_fixed_work(arena, run));
    record_init(&run_type, LIST_ADD(arena, &study.runs, {0}));
    study.medians = ARENA_NEW(arena, struct bootstrap, study.runs.count);
    for (size_t i = 0; i < study.runs.count; i++)
        study.medians[i] = bootstrap_median(study.runs.items[i].samples_ns);
    study.gap = change_of(&study, study.all).at_base;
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
    effect.counters = moved_counters(arena, base, other);
    effect.stepped_with = stepped;
    effect.stepped_with.items = stepped.items ? stepped.items : ARENA_NEW(arena, struct change, 0);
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
