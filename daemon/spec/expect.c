#include "spec/expect.h"

#include "base/suggest.h"
#include "spec/strategies.h"
#include "spec/value.h"
#include "stats/metric.h"

#include <stdio.h>

enum { MAX_CLAIMS = 1000, LARGEST_RATIO = 1000000000 };

const struct setting expect_members[] = {
    {.name = "text", .type = TYPE_TEXT, .min = 1, .max = 500},
    {.name = "case", .type = TYPE_TEXT, .min = 1, .max = 200},
    {.name = "base", .type = TYPE_TEXT, .min = 1, .max = 200},
    {.name = "metric", .type = TYPE_CHOICE, .words = METRIC_NAMES, .fallback = "\"time\""},
    {.name = "min_ratio", .type = TYPE_FACTOR, .max = LARGEST_RATIO},
    {.name = "max_ratio", .type = TYPE_FACTOR, .max = LARGEST_RATIO},
    {.name = "published_ratio", .type = TYPE_FACTOR, .max = LARGEST_RATIO},
    {0},
};

struct planning {
    const json_t *cases;
    const json_t *original_cases;
    json_t *claims;
    struct error *error;
    size_t entry;
};

struct place {
    char text[96];
};

static struct place place_of(const struct planning *planning, const char *member)
{
    struct place place;
    snprintf(place.text, sizeof place.text, "expect[%zu].%s", planning->entry, member);
    return place;
}

static json_t *parse_member(const struct planning *planning, const struct setting *member,
                            const json_t *input)
{
    struct place place = place_of(planning, member->name);
    if (!input || json_is_null(input)) {
        json_t *fallback = value_default(member, NULL);
        return fallback ? fallback : json_null();
    }
    if (!string_is(member->name, "case") || !json_array_size(input))
        return value_parse(member, input, place.text, NULL, planning->error);
    json_t *labels = json_array();
    FOR_EACH_ITEM (item, i, input) {
        if (json_array_append_new(labels,
                                  value_parse(member, item, place.text, NULL, planning->error))) {
            json_decref(labels);
            return NULL;
        }
    }
    return labels;
}

static int parse_entry(const struct planning *planning, const json_t *input, json_t *entry)
{
    for (const struct setting *member = expect_members; member->name; member++)
        if (json_object_set_new(
                entry, member->name,
                parse_member(planning, member, json_object_get(input, member->name))))
            return -1;
    int result = 0;
    json_t *known = json_keys(entry);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)input, key, value)
        if (!result && !json_has_text(known, key))
            result = suggest_error(planning->error, ERROR_INVALID, place_of(planning, key).text,
                                   key, "a member of a claim", known);
    json_decref(known);
    return result;
}

static json_t *labels_of(const json_t *entry)
{
    json_t *labels = json_object_get(entry, "case");
    return json_is_array(labels) ? json_incref(labels) : json_pack("[O]", labels);
}

/* A preset's claims may name cases that the user replaced; they end as not run. */
static int check_label(const struct planning *planning, const char *member, const char *label)
{
    json_t *known = json_array();
    FOR_EACH_ITEM (candidate, i, planning->cases)
        if (json_get_text(candidate, "label"))
            json_add_note(known, "%s", json_get_text(candidate, "label"));
    int result =
        planning->original_cases || json_has_text(known, label)
            ? 0
            : suggest_error(planning->error, ERROR_INVALID, place_of(planning, member).text, label,
                            "the label of an entry of \"cases\"", known);
    json_decref(known);
    return result;
}

static int check_entry(const struct planning *planning, const json_t *entry, const json_t *labels)
{
    const char *base = json_get_text(entry, "base");
    double min = json_get_number(entry, "min_ratio");
    double max = json_get_number(entry, "max_ratio");
    if (!base || !json_is_string(json_array_get(labels, 0)) || json_has_text(labels, base))
        return error_at(planning->error, ERROR_INVALID,
                        place_of(planning, base ? "case" : "base").text,
                        "A claim needs \"case\" and \"base\", the labels of two different cases.");
    if (!(min > 0 || max > 0) || min > max)
        return error_at(
            planning->error, ERROR_INVALID, place_of(planning, "min_ratio").text,
            "A claim needs min_ratio, max_ratio or both, the first no larger than the second.");
    FOR_EACH_ITEM (label, i, labels)
        if (check_label(planning, "case", json_string_value(label)))
            return -1;
    return check_label(planning, "base", base);
}

/* The settings that take several values under a label, each with those values. */
static json_t *sweeps_of(const json_t *cases, const char *label)
{
    json_t *sweeps = json_object();
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        json_t *values = json_array();
        FOR_EACH_ITEM (entry, i, cases) {
            json_t *value = json_object_get(json_object_get(entry, "case"), setting->name);
            if (value && json_text_is(entry, "label", label) && !json_has_item(values, value))
                json_array_append(values, value);
        }
        if (json_array_size(values) > 1)
            json_object_set(sweeps, setting->name, values);
        json_decref(values);
    }
    return sweeps;
}

/* Two cases belong to one combination when they agree on whatever both labels sweep through. */
static json_t *shared_sweeps(const json_t *first, const json_t *second)
{
    json_t *names = json_array();
    const char *name;
    json_t *values;
    json_object_foreach ((json_t *)first, name, values)
        FOR_EACH_ITEM (value, i, values)
            if (json_has_item(json_object_get(second, name), value))
                json_add_note(names, "%s", name);
    return names;
}

static const json_t *settings_at(const json_t *cases, size_t index)
{
    return json_object_get(json_array_get(cases, index), "case");
}

static bool agree_on(const json_t *names, const json_t *a, const json_t *b)
{
    FOR_EACH_ITEM (name, i, names) {
        const json_t *first = json_object_get(a, json_string_value(name));
        const json_t *second = json_object_get(b, json_string_value(name));
        if (first && second && !json_equal(first, second))
            return false;
    }
    return true;
}

/* Another Node.js is no alteration: a preset's `node` is whichever the machine has. */
static json_t *differences(const json_t *settings, const json_t *original)
{
    json_t *names = json_array();
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        const json_t *a = json_object_get(settings, setting->name);
        const json_t *b = json_object_get(original, setting->name);
        bool same = string_is(setting->name, "runtime")
                        ? string_is(runtime_family(json_string_value(a)),
                                    runtime_family(json_string_value(b)))
                        : (!a && !b) || json_equal(a, b);
        if (!same)
            json_array_append_new(names, json_string(setting->name));
    }
    return names;
}

/* Notes how a case differs from the nearest that the preset has under its label. */
static void note_alterations(const struct planning *planning, json_t *claim, size_t index)
{
    const char *label = json_get_text(json_array_get(planning->cases, index), "label");
    json_t *fewest = NULL;
    FOR_EACH_ITEM (original, i, planning->original_cases) {
        if (!json_text_is(original, "label", label))
            continue;
        json_t *names =
            differences(settings_at(planning->cases, index), json_object_get(original, "case"));
        bool nearer = !fewest || json_array_size(names) < json_array_size(fewest);
        json_decref(nearer ? fewest : names);
        if (nearer)
            fewest = names;
    }
    FOR_EACH_ITEM (name, i, fewest)
        json_add_note(json_object_get(claim, "altered"), "%s", json_string_value(name));
    json_decref(fewest);
}

static void note_combination(json_t *claim, const json_t *sweeps, const json_t *settings)
{
    const char *name;
    json_t *values;
    json_object_foreach ((json_t *)sweeps, name, values)
        if (json_object_get(settings, name))
            json_copy_member(json_object_get(claim, "where"), settings, name);
}

static json_t *new_claim(const json_t *entry)
{
    json_t *claim = json_copy((json_t *)entry);
    json_object_update_new(claim, json_pack("{s:{}, s:[], s:[], s:n, s:n, s:n, s:s}", "where",
                                            "altered", "case_runs", "base_run", "ratio", "ratio_ci",
                                            "verdict", "not_run"));
    return claim;
}

/* A claim about several cases cannot hold on just some of them. */
static void note_missing_labels(const struct planning *planning, json_t *claim,
                                const json_t *labels)
{
    json_t *positions = json_object_get(claim, "case_runs");
    json_t *present = json_object();
    FOR_EACH_ITEM (position, i, positions)
        json_object_set_new(
            present,
            json_get_text(json_array_get(planning->cases, (size_t)json_integer_value(position)),
                          "label"),
            json_true());
    FOR_EACH_ITEM (label, i, labels)
        if (!json_object_get(present, json_string_value(label)))
            json_array_append_new(positions, json_null());
    json_decref(present);
}

static void word_claim(json_t *claim, const json_t *labels)
{
    struct text text = {0};
    text_add(&text, json_get_text_or(claim, "text", ""));
    if (!text.length) {
        text_add_joined(&text, labels, ", ");
        text_addf(&text, " against %s", json_get_text(claim, "base"));
    }
    if (json_array_size(json_object_get(claim, "altered"))) {
        text_add(&text, " (cases altered: ");
        text_add_joined(&text, json_object_get(claim, "altered"), ", ");
        text_add(&text, ")");
    }
    json_set_text(claim, "text", text_get(&text));
    text_fini(&text);
}

struct pairing {
    const json_t *entry;
    const json_t *labels;
    json_t *sweeps; /* by label */
    json_t *shared; /* by label: what it sweeps together with the base */
};

/* A list of labels makes one claim about all of them; a single label, one about each of its cases.
 */
static void add_claims_for_base(struct planning *planning, const struct pairing *pairing,
                                size_t base)
{
    const json_t *base_settings = settings_at(planning->cases, base);
    bool collective = json_is_array(json_object_get(pairing->entry, "case"));
    json_t *claim = NULL;
    FOR_EACH_ITEM (candidate, i, planning->cases) {
        const char *label = json_get_text_or(candidate, "label", "");
        const json_t *settings = settings_at(planning->cases, i);
        if (!json_has_text(pairing->labels, label) ||
            !agree_on(json_object_get(pairing->shared, label), settings, base_settings))
            continue;
        if (!claim || !collective) {
            claim = new_claim(pairing->entry);
            json_array_append_new(planning->claims, claim);
            json_set_integer(claim, "base_run", (int64_t)base);
            note_combination(claim, json_object_get(pairing->sweeps, json_get_text(claim, "base")),
                             base_settings);
            note_alterations(planning, claim, base);
        }
        if (!collective)
            note_combination(claim, json_object_get(pairing->sweeps, label), settings);
        json_array_append_new(json_object_get(claim, "case_runs"), json_integer((json_int_t)i));
        note_alterations(planning, claim, i);
    }
}

static int add_claims(struct planning *planning, const json_t *entry, const json_t *labels)
{
    const char *base = json_get_text(entry, "base");
    json_t *base_sweeps = sweeps_of(planning->cases, base);
    struct pairing pairing = {entry, labels, json_pack("{s:o}", base, base_sweeps), json_object()};
    FOR_EACH_ITEM (label, i, labels) {
        if (json_object_get(pairing.sweeps, json_string_value(label)))
            continue;
        json_t *sweeps = sweeps_of(planning->cases, json_string_value(label));
        json_object_set_new(pairing.shared, json_string_value(label),
                            shared_sweeps(sweeps, base_sweeps));
        json_object_set_new(pairing.sweeps, json_string_value(label), sweeps);
    }

    size_t first = json_array_size(planning->claims);
    FOR_EACH_ITEM (candidate, i, planning->cases)
        if (json_text_is(candidate, "label", base) &&
            json_array_size(planning->claims) <= MAX_CLAIMS)
            add_claims_for_base(planning, &pairing, i);
    if (json_array_size(planning->claims) == first)
        json_array_append_new(planning->claims, new_claim(entry));
    for (size_t i = first; i < json_array_size(planning->claims); i++) {
        note_missing_labels(planning, json_array_get(planning->claims, i), labels);
        word_claim(json_array_get(planning->claims, i), labels);
    }
    json_decref(pairing.sweeps);
    json_decref(pairing.shared);
    if (json_array_size(planning->claims) <= MAX_CLAIMS)
        return 0;
    return error_at(planning->error, ERROR_INVALID, "expect",
                    "With the sweeps, expect makes more than %d claims; sweep less.", MAX_CLAIMS);
}

static int plan_entry(struct planning *planning, const json_t *input)
{
    if (!json_is_object(input))
        return error_at(planning->error, ERROR_INVALID, "expect",
                        "expect must be a list of objects, such as [{\"case\": \"new\", \"base\": "
                        "\"old\", \"max_ratio\": 1.1}].");
    json_t *entry = json_object();
    json_t *labels = parse_entry(planning, input, entry) ? NULL : labels_of(entry);
    bool failed =
        !labels || check_entry(planning, entry, labels) || add_claims(planning, entry, labels);
    json_decref(labels);
    json_decref(entry);
    return failed ? -1 : 0;
}

json_t *expect_plan(const json_t *expect, const json_t *cases, const json_t *original_cases,
                    struct error *error)
{
    struct planning planning = {cases, original_cases, json_array(), error, 0};
    /* One claim may stand without its list. */
    int failed = expect && !json_is_array(expect) ? plan_entry(&planning, expect) : 0;
    for (; !failed && planning.entry < json_array_size(expect); planning.entry++)
        failed = plan_entry(&planning, json_array_get(expect, planning.entry));
    if (!failed)
        return planning.claims;
    json_decref(planning.claims);
    return NULL;
}
