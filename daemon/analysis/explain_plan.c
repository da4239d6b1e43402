#include "analysis/explain_plan.h"

#include "analysis/differences.h"
#include "spec/spec.h"
#include "stats/metric.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_FOR_EVERY_MIX = 4 };

struct design {
    const json_t *base_case;
    const json_t *other_case;
    const json_t *names;
    json_t *inquiry;
    json_t *cases; /* as they expand */
    json_t *entries;
    uint32_t all;
};

struct mask_key {
    char text[16];
};

static struct mask_key key_of(uint32_t mask)
{
    struct mask_key key;
    snprintf(key.text, sizeof key.text, "%" PRIu32, mask);
    return key;
}

json_t *inquiry_settings(const json_t *inquiry, uint32_t mask)
{
    json_t *covered = json_object();
    const char *name;
    json_t *change;
    json_object_foreach (json_object_get(inquiry, "settings"), name, change) {
        if (mask & 1)
            json_object_set(covered, name, change);
        mask >>= 1;
    }
    return covered;
}

const json_t *inquiry_run(const json_t *inquiry, const json_t *runs, uint32_t mask)
{
    const json_t *position = json_object_get(json_object_get(inquiry, "mixes"), key_of(mask).text);
    return position ? json_array_get(runs, (size_t)json_integer_value(position)) : NULL;
}

/* A setting that only one end has goes along at that end's value, wherever it applies. */
static json_t *mix_of(const struct design *design, uint32_t mask)
{
    json_t *mix = json_copy((json_t *)design->base_case);
    json_object_update_missing(mix, (json_t *)design->other_case);
    const char *name;
    json_t *change;
    json_object_foreach (json_object_get(design->inquiry, "settings"), name, change) {
        json_object_set(mix, name, json_object_get(change, mask & 1 ? "to" : "from"));
        mask >>= 1;
    }
    return mix;
}

static json_t *label_of(const struct design *design, uint32_t mask)
{
    if (mask == 0 || mask == design->all)
        return json_string(mask ? "other" : "base");
    bool near_base = __builtin_popcount(mask) <= __builtin_popcount(design->all ^ mask);
    json_t *changed = inquiry_settings(design->inquiry, near_base ? mask : design->all ^ mask);
    json_t *names = json_keys(changed);
    struct text label = {0};
    text_add(&label, near_base ? "base with the other's " : "other with the base's ");
    text_add_joined(&label, names, " and ");
    json_t *value = json_string(text_get(&label));
    text_fini(&label);
    json_decref(names);
    json_decref(changed);
    return value;
}

/* Mixes that come to the same case share one run. One that is no valid spec stays untested. */
static int add_mix(struct design *design, uint32_t mask, struct error *error)
{
    json_t *mix = mix_of(design, mask);
    json_t *plan = spec_plan(mix, design->names, error);
    json_t *settings = json_object_get(json_array_get(json_object_get(plan, "cases"), 0), "case");
    size_t position = 0;
    while (position < json_array_size(design->cases) &&
           !json_equal(json_array_get(design->cases, position), settings))
        position++;
    if (settings && position == json_array_size(design->cases)) {
        json_t *entry = json_copy(settings);
        json_object_set_new(entry, "label", label_of(design, mask));
        json_array_append_new(design->entries, entry);
        json_array_append(design->cases, settings);
    }
    if (settings)
        json_set_integer(json_object_get(design->inquiry, "mixes"), key_of(mask).text,
                         (int64_t)position);
    json_decref(plan);
    json_decref(mix);
    return settings ? 0 : -1;
}

static int add_mixes(struct design *design, size_t count, struct error *error)
{
    struct error ignored;
    if (add_mix(design, 0, error) || add_mix(design, design->all, error))
        return error_set(error, ERROR_INVALID, "These runs cannot be repeated here: %s",
                         error->detail);
    for (size_t i = 0; i < count; i++) {
        add_mix(design, 1U << i, &ignored);
        add_mix(design, design->all ^ 1U << i, &ignored);
    }
    for (uint32_t mask = 1; count <= MAX_FOR_EVERY_MIX && mask < design->all; mask++)
        add_mix(design, mask, &ignored);
    return 0;
}

json_t *inquiry_title(const json_t *base, const json_t *other)
{
    return json_sprintf("why run %s differs from %s", json_get_text(other, "id"),
                        json_get_text(base, "id"));
}

static json_t *spec_of(const struct design *design, const json_t *base, const json_t *other,
                       const json_t *options)
{
    json_t *spec = json_pack("{s:o, s:s, s:i, s:O}", "name", inquiry_title(base, other), "samples",
                             "auto", "precision_percent", 5, "cases", design->entries);
    if (json_text_is(base, "platform", json_get_text(other, "platform")))
        json_copy_member(spec, base, "platform");
    json_object_update(spec, (json_t *)options);
    return spec;
}

static int check_ends(const json_t *base, const json_t *other, struct error *error)
{
    const json_t *ends[] = {base, other};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (!json_text_is(ends[i], "state", "done"))
            return error_at(error, ERROR_INVALID, i ? "other" : "base",
                            "Run %s is %s; choose one that is done.", json_get_text(ends[i], "id"),
                            json_get_text(ends[i], "state"));
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (!json_is_object(json_object_get(ends[i], "case")))
            return error_at(error, ERROR_INVALID, i ? "other" : "base",
                            "Run %s is another tool's, so benchd cannot repeat it.",
                            json_get_text(ends[i], "id"));
    if (json_text_is(base, "id", json_get_text(other, "id")))
        return error_at(error, ERROR_INVALID, "other",
                        "base and other are the same run; choose two.");
    if (!json_text_is(json_object_get(base, "case"), "workload",
                      json_get_text(json_object_get(other, "case"), "workload")))
        return error_at(
            error, ERROR_INVALID, "other",
            "The runs are of different workloads, and no steps lead from one to the other.");
    return 0;
}

json_t *inquiry_design(const json_t *base, const json_t *other, const json_t *options,
                       const json_t *names, struct error *error)
{
    if (check_ends(base, other, error))
        return NULL;
    struct design design = {.base_case = json_object_get(base, "case"),
                            .other_case = json_object_get(other, "case"),
                            .names = names,
                            .cases = json_array(),
                            .entries = json_array()};
    json_t *settings = differences_in_settings(design.base_case, design.other_case);
    size_t count = json_object_size(settings);
    design.all = (uint32_t)((UINT64_C(1) << count) - 1);
    design.inquiry = json_pack("{s:s, s:s, s:o, s:o, s:{}}", "base", json_get_text(base, "id"),
                               "other", json_get_text(other, "id"), "settings", settings,
                               "conditions", differences_in_conditions(base, other), "mixes");
    json_set_figure(design.inquiry, "ratio", metric_ratio(base, other, "time").value);
    json_t *result = NULL;
    if (!count || !add_mixes(&design, count, error))
        result =
            json_pack("{s:o?, s:O}", "spec", count ? spec_of(&design, base, other, options) : NULL,
                      "inquiry", design.inquiry);
    json_decref(design.inquiry);
    json_decref(design.entries);
    json_decref(design.cases);
    return result;
}
