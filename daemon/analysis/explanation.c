#include "analysis/explanation.h"

#include "analysis/contrast.h"
#include "analysis/counters.h"
#include "analysis/differences.h"
#include "analysis/explain_plan.h"
#include "analysis/shares.h"
#include "stats/metric.h"

#include <math.h>

/* A setting acts together with others when its effect at one end is at least twice that at the
 * other, and the difference is a fair part of the gap. */
#define LEAST_IMBALANCE 0.5
#define LEAST_PART_OF_GAP 0.2
/* A smaller gap is not worth a cause, and effects that cancel must be larger still. */
#define LEAST_GAP 1.03
#define LEAST_CANCELLED_EFFECT 1.1

struct study {
    const json_t *inquiry;
    const json_t *runs;
    struct shares *shares;
    uint32_t all;
    struct estimate gap;
    bool gap_is_clear;
};

/* Of taking a set of settings from the base's values to the other's, at each end. */
struct effect {
    struct estimate at_base;
    struct estimate at_other;
};

static const json_t *done_run(const struct study *study, uint32_t mask)
{
    const json_t *run = inquiry_run(study->inquiry, study->runs, mask);
    return json_text_is(run, "state", "done") ? run : NULL;
}

static double ratio_of(const struct study *study, uint32_t from, uint32_t to)
{
    return metric_median(done_run(study, to), "time") /
           metric_median(done_run(study, from), "time");
}

static struct effect effect_of(const struct study *study, uint32_t mask)
{
    return (struct effect){shares_step(study->shares, 0, mask),
                           shares_step(study->shares, study->all ^ mask, study->all)};
}

/* The mean of both ends, or the one that could be run. */
static struct estimate overall(const struct effect *effect)
{
    if (isnan(effect->at_base.values[0]))
        return effect->at_other;
    return isnan(effect->at_other.values[0])
               ? effect->at_base
               : estimate_combine(0.5, &effect->at_base, 0.5, &effect->at_other);
}

static struct estimate imbalance_of(const struct effect *effect)
{
    return estimate_combine(1, &effect->at_other, -1, &effect->at_base);
}

static bool depends_on_others(const struct study *study, uint32_t bit)
{
    struct effect effect = effect_of(study, bit);
    struct estimate imbalance = imbalance_of(&effect);
    double size = fabs(imbalance.values[0]);
    double larger_end = fmax(fabs(effect.at_base.values[0]), fabs(effect.at_other.values[0]));
    /* Independent costs either add or multiply, so it must show on both scales. */
    double at_base = log(ratio_of(study, 0, bit));
    double at_other = log(ratio_of(study, study->all ^ bit, study->all));
    bool in_ratios_too =
        (at_other - at_base) * imbalance.values[0] > 0 &&
        fabs(at_other - at_base) >= LEAST_IMBALANCE * fmax(fabs(at_base), fabs(at_other));
    return in_ratios_too && estimate_is_clear(&imbalance) && size >= LEAST_IMBALANCE * larger_end &&
           size >= LEAST_PART_OF_GAP * fabs(study->gap.values[0]);
}

/* An interaction takes two: the partner of a lone one is the setting that is most out of balance
 * the same way. */
static uint32_t partner_of(const struct study *study, uint32_t lone)
{
    struct effect own = effect_of(study, lone);
    double direction = imbalance_of(&own).values[0];
    uint32_t partner = 0;
    double strongest = 0;
    for (uint32_t bit = 1; bit & study->all; bit <<= 1) {
        struct effect effect = effect_of(study, bit);
        double strength = imbalance_of(&effect).values[0] * direction;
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

static json_t *new_entry(const json_t *settings, const json_t *conditions)
{
    json_t *entry = json_pack("{s:o, s:o, s:{}, s:{}, s:n, s:n, s:n, s:n, s:b, s:b, s:[]}",
                              "settings", json_keys(settings), "conditions", json_keys(conditions),
                              "from", "to", "ratio_from_base", "ratio_from_other", "share",
                              "share_ci", "tested", false, "interaction", false, "counters");
    const char *name;
    json_t *change;
    json_object_foreach ((json_t *)(settings ? settings : conditions), name, change) {
        json_object_set(json_object_get(entry, "from"), name, json_object_get(change, "from"));
        json_object_set(json_object_get(entry, "to"), name, json_object_get(change, "to"));
    }
    return entry;
}

static void add_untested_steps(struct text *text, const struct study *study, uint32_t mask)
{
    const uint32_t mixes[] = {mask, study->all ^ mask};
    for (size_t i = 0; i < COUNT_OF(mixes); i++) {
        const json_t *run = inquiry_run(study->inquiry, study->runs, mixes[i]);
        if (run && !done_run(study, mixes[i]))
            text_addf(text, " The step at the %s is untested: %s.", i ? "other" : "base",
                      json_get_text_or(run, "error", json_get_text(run, "state")));
    }
}

static void add_ratios(struct text *text, const json_t *entry)
{
    double at_base = json_get_number(entry, "ratio_from_base");
    double at_other = json_get_number(entry, "ratio_from_other");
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
    for (uint32_t bit = 1; bit & study->all; bit <<= 1) {
        if (!(bit & mask))
            continue;
        json_t *setting = inquiry_settings(study->inquiry, bit);
        text_addf(text, "%s%s gives %.2f at the base and %.2f at the other", lead,
                  json_object_iter_key(json_object_iter(setting)), ratio_of(study, 0, bit),
                  ratio_of(study, study->all ^ bit, study->all));
        json_decref(setting);
        lead = "; ";
    }
    text_add(text, ".");
}

static void word_entry(json_t *entry, const struct study *study, uint32_t mask,
                       const json_t *settings, bool clear)
{
    bool joint = json_get_flag(entry, "interaction");
    const json_t *interval = json_object_get(entry, "share_ci");
    struct text text = {0};
    text_add(&text, "Changing ");
    differences_add_text(&text, settings);
    text_add(&text, joint ? " together" : "");
    if (!json_get_flag(entry, "tested"))
        text_add(&text, " was not tested.");
    else if (!clear)
        text_add(&text, " has no clear effect.");
    else if (json_is_array(interval))
        text_addf(&text, " accounts for %.0f%% of the gap (%.0f%% to %.0f%%).",
                  json_get_number(entry, "share") * 100,
                  json_number_value(json_array_get(interval, 0)) * 100,
                  json_number_value(json_array_get(interval, 1)) * 100);
    else
        text_add(&text, isnan(study->gap.values[0])
                            ? " has a clear effect."
                            : " has an effect that the other settings cancel.");
    if (json_get_flag(entry, "inferred"))
        text_add(&text, " That is inferred from what the other settings leave.");
    add_ratios(&text, entry);
    if (joint)
        add_single_steps(&text, study, mask);
    add_untested_steps(&text, study, mask);
    if (clear)
        counters_add_sentence(&text, json_object_get(entry, "counters"));
    json_set_text(entry, "text", text_get(&text));
    text_fini(&text);
}

/* A joint step that the job did not have is what the other settings leave of the gap. */
static struct estimate remainder_of(const struct study *study, uint32_t mask)
{
    struct estimate rest = study->gap;
    for (uint32_t bit = 1; bit & study->all; bit <<= 1) {
        struct effect effect = effect_of(study, bit);
        struct estimate own = overall(&effect);
        if (!(bit & mask))
            rest = estimate_combine(1, &rest, -1, &own);
    }
    return rest;
}

static void add_entry(json_t *entries, const struct study *study, uint32_t mask)
{
    bool joint = __builtin_popcount(mask) > 1;
    struct effect effect = effect_of(study, mask);
    struct estimate size = overall(&effect);
    bool inferred = joint && isnan(size.values[0]);
    if (inferred)
        size = remainder_of(study, mask);
    bool tested = !isnan(size.values[0]);
    bool clear = estimate_is_clear(&size);
    /* Where there is no gap there is nothing to explain, unless large effects cancel. */
    double strongest = fmax(fabs(log(ratio_of(study, 0, mask))),
                            fabs(log(ratio_of(study, study->all ^ mask, study->all))));
    if (tested && !isnan(study->gap.values[0]) && !study->gap_is_clear &&
        (mask == study->all || !clear || strongest < log(LEAST_CANCELLED_EFFECT)))
        return;

    json_t *settings = inquiry_settings(study->inquiry, mask);
    json_t *entry = new_entry(settings, NULL);
    json_object_set_new(entry, "tested", json_boolean(tested));
    json_object_set_new(entry, "interaction", json_boolean(joint));
    json_object_set_new(entry, "inferred", json_boolean(inferred));
    json_set_figure(entry, "effect_ns", round(size.values[0]));
    json_set_figure(entry, "ratio_from_base", ratio_of(study, 0, mask));
    json_set_figure(entry, "ratio_from_other", ratio_of(study, study->all ^ mask, study->all));
    if (study->gap_is_clear) {
        struct estimate share = estimate_divide(&size, &study->gap);
        struct interval interval = estimate_interval(&share);
        json_set_figure(entry, "share", share.values[0]);
        json_object_set_new(
            entry, "share_ci",
            stats_ratio_interval_to_json((struct ratio){0, interval.low, interval.high}));
    }
    uint32_t from = isnan(effect.at_base.values[0]) ? study->all ^ mask : 0;
    json_object_set_new(entry, "counters",
                        counters_that_moved(done_run(study, from), done_run(study, from | mask)));
    word_entry(entry, study, mask, settings, clear);
    json_array_append_new(entries, entry);
    json_decref(settings);
}

static double weight_of(const json_t *entry)
{
    return fmax(-1, fabs(json_get_number(entry, "effect_ns")));
}

static int largest_first(const json_t *a, const json_t *b)
{
    return (weight_of(a) < weight_of(b)) - (weight_of(a) > weight_of(b));
}

/* The gap is reproduced when it goes the same way and, on a logarithmic scale, is half as wide. */
static json_t *gap_between(const json_t *base, const json_t *other, double original_ratio)
{
    json_t *gap = json_object();
    struct old_contrast contrast = contrast_measure(base, other, "time");
    contrast_describe(gap, &contrast, contrast_verdict(&contrast, contrast.p_value, 1));
    json_set_figure(gap, "original_ratio", original_ratio);
    json_object_set_new(gap, "reproduced",
                        isnan(contrast.ratio.value)
                            ? json_null()
                            : json_boolean(contrast.ratio.value == original_ratio ||
                                           log(contrast.ratio.value) / log(original_ratio) >= 0.5));
    return gap;
}

static json_t *entry_for_conditions(const json_t *conditions, struct text *text)
{
    text_add(text, "Not tested: ");
    if (json_object_size(conditions)) {
        text_add(text, "between the two runs there was a change of ");
        differences_add_text(text, conditions);
        text_add(text, ".");
    } else {
        text_add(
            text,
            "no setting and no recorded condition differs, so look at the noise of both runs.");
    }
    return new_entry(NULL, conditions);
}

static void finish_entry(json_t *entries, json_t *entry, struct text *text)
{
    json_set_text(entry, "text", text_get(text));
    json_array_append_new(entries, entry);
    text_fini(text);
}

json_t *explanation_from_runs(const json_t *inquiry, const json_t *runs)
{
    size_t count = json_object_size(json_object_get(inquiry, "settings"));
    struct study study = {
        inquiry, runs, shares_create(inquiry, runs), (uint32_t)((UINT64_C(1) << count) - 1),
        {{0}},   false};
    json_t *gap = gap_between(done_run(&study, 0), done_run(&study, study.all),
                              json_get_number(inquiry, "ratio"));
    study.gap = shares_step(study.shares, 0, study.all);
    study.gap_is_clear = estimate_is_clear(&study.gap) &&
                         !json_text_is(gap, "verdict", "no_clear_difference") &&
                         fabs(log(json_get_number(gap, "ratio"))) >= log(LEAST_GAP);

    json_t *entries = json_array();
    uint32_t group = find_interacting(&study);
    if (group)
        add_entry(entries, &study, group);
    for (uint32_t bit = 1; bit & study.all; bit <<= 1)
        if (!(bit & group))
            add_entry(entries, &study, bit);
    json_sort(entries, largest_first);
    shares_destroy(study.shares);

    const json_t *conditions = json_object_get(inquiry, "conditions");
    struct text text = {0};
    if (json_object_size(conditions))
        finish_entry(entries, entry_for_conditions(conditions, &text), &text);
    return json_pack("{s:o, s:o}", "explanation", entries, "gap", gap);
}

json_t *explanation_untested(const json_t *inquiry, const json_t *base, const json_t *other,
                             json_t *stepped, json_t *gap)
{
    struct text text = {0};
    json_t *entry = entry_for_conditions(json_object_get(inquiry, "conditions"), &text);
    json_object_set_new(entry, "counters", counters_that_moved(base, other));
    json_object_set(entry, "stepped_with", stepped);
    counters_add_sentence(&text, json_object_get(entry, "counters"));
    FOR_EACH_ITEM (change, i, stepped)
        text_addf(&text, "%s%s (%.2f times)%s",
                  i ? ", " : " Other series stepped in that time: ", json_get_text(change, "name"),
                  json_get_number(change, "ratio"), i + 1 == json_array_size(stepped) ? "." : "");
    json_t *entries = json_array();
    finish_entry(entries, entry, &text);
    return json_pack("{s:o, s:O?}", "explanation", entries, "gap", gap);
}
