#include "spec/value.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/suggest.h"
#include "base/units.h"
#include "base/utf8.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LONGEST_WARMUP HOUR
enum { MAX_SIZES_SHOWN = 6, LONGEST_META_KEY = 100 };

struct parse {
    const struct setting *setting;
    const char *field;
    const json_t *input;
    const char *text; /* the input, if it is a scalar, as trimmed text */
    const json_t *words;
    struct error *error;
};

static const char *kind_of(const json_t *value)
{
    return json_is_array(value)     ? "a list"
           : json_is_object(value)  ? "an object"
           : json_is_boolean(value) ? "true or false"
           : json_is_null(value)    ? "null"
           : json_is_number(value)  ? "a number"
                                    : "text";
}

static json_t *refuse_kind(const struct parse *parse, const char *wanted)
{
    error_at(parse->error, ERROR_INVALID, parse->field, "%s must be %s, not %s.", parse->field,
             wanted, kind_of(parse->input));
    return NULL;
}

static json_t *refuse(const struct parse *parse, const char *problem)
{
    struct text message = {0};
    text_addf(&message, "%s: \"%.80s\" %s.", parse->field, parse->text, problem);
    const char *nearest = suggest_nearest(parse->text, parse->words);
    if (nearest) {
        text_addf(&message, " Did you mean \"%s\"?", nearest);
    } else if (json_array_size(parse->words)) {
        text_add(&message, " It also takes: ");
        text_add_joined(&message, parse->words, ", ");
        text_add(&message, ".");
    }
    error_at(parse->error, ERROR_INVALID, parse->field, "%s", text_get(&message));
    text_fini(&message);
    return NULL;
}

static struct short_text show_integer(int64_t value)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64, value);
    return out;
}

struct scale {
    const char *wanted;
    const char *(*parse)(const char *text, int64_t *value);
    struct short_text (*show)(int64_t value);
};

static const struct scale integers = {"a whole number", units_parse_integer, show_integer};
static const struct scale sizes = {"a size such as 4096 or \"64MiB\"", units_parse_size,
                                   units_size_exact};
static const struct scale durations = {"seconds or a duration such as \"90s\"",
                                       units_parse_duration, units_duration_exact};

static json_t *parse_number(const struct parse *parse, const struct scale *scale, int64_t max)
{
    if (!parse->text)
        return refuse_kind(parse, scale->wanted);
    int64_t value = 0;
    const char *problem = scale->parse(parse->text, &value);
    if (problem)
        return refuse(parse, problem);
    if (value < parse->setting->min || value > max) {
        char range[160];
        snprintf(range, sizeof range, "is out of range; use %s to %s",
                 scale->show(parse->setting->min).text, scale->show(max).text);
        return refuse(parse, range);
    }
    return scale == &durations ? json_string(scale->show(value).text) : json_integer(value);
}

static json_t *parse_count_or_duration(const struct parse *parse)
{
    size_t length = parse->text ? strlen(parse->text) : 0;
    if (!length || !isalpha((unsigned char)parse->text[length - 1]))
        return parse_number(parse, &integers, parse->setting->max);
    json_t *duration = parse_number(parse, &durations, LONGEST_WARMUP);
    if (!string_is(json_string_value(duration), "0s"))
        return duration;
    json_decref(duration);
    return json_integer(0);
}

static json_t *parse_factor(const struct parse *parse)
{
    if (!parse->text)
        return refuse_kind(parse, "a number");
    char *end;
    double factor = strtod(parse->text, &end);
    if (*end || !(factor > 0 && factor <= (double)parse->setting->max)) {
        char problem[96];
        snprintf(problem, sizeof problem,
                 "is not a number above 0 and at most %" PRId64 ", such as 0.5",
                 parse->setting->max);
        return refuse(parse, problem);
    }
    return json_figure(factor);
}

static json_t *parse_boolean(const struct parse *parse)
{
    if (json_is_boolean(parse->input))
        return json_boolean(json_is_true(parse->input));
    if (!parse->text)
        return refuse_kind(parse, "true or false");
    if (strcasecmp(parse->text, "true") == 0 || strcasecmp(parse->text, "false") == 0)
        return json_boolean(strcasecmp(parse->text, "true") == 0);
    return refuse(parse, "is neither true nor false");
}

static json_t *parse_text(const struct parse *parse)
{
    const struct setting *setting = parse->setting;
    if (!parse->text)
        return refuse_kind(parse, "text");
    /* 1.10 would be stored as 1.1, and a version or a commit must not change on the way. */
    if (json_is_real(parse->input))
        return refuse_kind(parse, "text in quotes");
    int64_t length = (int64_t)utf8_count_characters(parse->text);
    if (length < setting->min)
        return refuse(parse, "is empty; leave it out instead");
    if (length > setting->max) {
        char problem[64];
        snprintf(problem, sizeof problem, "is longer than %" PRId64 " characters", setting->max);
        return refuse(parse, problem);
    }
    for (const char *at = parse->text; *at; at++)
        if (utf8_is_control(at))
            return refuse(parse, "holds a control character, such as a line break; remove it");
    return json_string(parse->text);
}

static json_t *match_word(const struct parse *parse)
{
    json_t *loose_match = NULL;
    FOR_EACH_ITEM (word, i, parse->words) {
        if (string_is(json_string_value(word), parse->text))
            return json_incref(word);
        if (parse->text && strcasecmp(json_string_value(word), parse->text) == 0)
            loose_match = word;
    }
    return json_incref(loose_match);
}

static json_t *refuse_word(const struct parse *parse)
{
    if (!parse->text)
        return refuse_kind(parse, "text");
    char what[64];
    snprintf(what, sizeof what, "a known %s", parse->setting->name);
    suggest_error(parse->error, ERROR_INVALID, parse->field, parse->text, what, parse->words);
    return NULL;
}

static json_t *parse_scalar(const struct parse *parse)
{
    json_t *word = match_word(parse);
    if (word)
        return word;
    switch (parse->setting->type) {
    case TYPE_INTEGER:
        return parse_number(parse, &integers, parse->setting->max);
    case TYPE_SIZE:
    case TYPE_SIZE_SET:
        return parse_number(parse, &sizes, parse->setting->max);
    case TYPE_DURATION:
        return parse_number(parse, &durations, parse->setting->max);
    case TYPE_COUNT_OR_DURATION:
        return parse_count_or_duration(parse);
    case TYPE_FACTOR:
        return parse_factor(parse);
    case TYPE_BOOLEAN:
        return parse_boolean(parse);
    case TYPE_TEXT:
    case TYPE_TEXT_MAP:
    case TYPE_TEXT_LIST:
        return parse_text(parse);
    default:
        return refuse_word(parse);
    }
}

/* Numbers go through text too, so that 4, 4.0 and "4" meet the same rules. */
static char *dup_scalar_text(const json_t *input)
{
    double real = json_real_value(input);
    if (json_is_string(input))
        return xstrdup(json_string_value(input));
    if (json_is_integer(input))
        return xasprintf("%" JSON_INTEGER_FORMAT, json_integer_value(input));
    if (json_is_real(input))
        return xasprintf(real == rint(real) ? "%.0f" : fabs(real) < 1e-4 ? "%.12f" : "%.15g", real);
    return NULL;
}

static json_t *parse_one(const struct setting *setting, const json_t *input, const char *field,
                         const json_t *names, struct error *error)
{
    static const struct setting any_name = {.type = TYPE_TEXT, .min = 1, .max = 200};
    char *text = dup_scalar_text(input);
    json_t *words = setting_words(setting, names);
    struct parse parse = {setting, field, input, text ? string_trim(text) : NULL, words, error};
    if (setting->type == TYPE_NAME && json_get_flag(names, SPEC_ANY_NAME))
        parse.setting = &any_name;
    json_t *value = parse_scalar(&parse);
    json_decref(words);
    free(text);
    return value;
}

static json_t *parse_size_set(const struct setting *setting, const json_t *input, const char *field,
                              struct error *error)
{
    if (!json_is_array(input))
        return json_pack("[o]", parse_one(setting, input, field, NULL, error));
    if (!json_array_size(input) || json_array_size(input) > SPEC_MAX_SIZES) {
        error_at(error, ERROR_INVALID, field,
                 "%s lists %zu sizes; give 1 to %d, and use \"copies\" for more files.", field,
                 json_array_size(input), SPEC_MAX_SIZES);
        return NULL;
    }
    json_t *set = json_array();
    FOR_EACH_ITEM (item, i, input) {
        char place[sizeof error->field];
        snprintf(place, sizeof place, "%s[%zu]", field, i);
        if (json_array_append_new(set, parse_one(setting, item, place, NULL, error))) {
            json_decref(set);
            return NULL;
        }
    }
    return set;
}

static json_t *parse_text_map(const struct setting *setting, const json_t *input, const char *field,
                              struct error *error)
{
    if (!json_is_object(input) || json_object_size(input) > SPEC_MAX_META_KEYS) {
        error_at(error, ERROR_INVALID, field,
                 "%s must be an object of at most %d text values, such as {\"commit\": \"4f2a\"}.",
                 field, SPEC_MAX_META_KEYS);
        return NULL;
    }
    json_t *map = json_object();
    const char *key;
    json_t *item;
    json_object_foreach ((json_t *)input, key, item) {
        char place[sizeof error->field];
        snprintf(place, sizeof place, "%s.%s", field, key);
        json_t *value = NULL;
        if (!*key || strlen(key) > LONGEST_META_KEY)
            error_at(error, ERROR_INVALID, field, "A key of %s must be 1 to %d bytes long.", field,
                     LONGEST_META_KEY);
        else
            value = parse_one(setting, item, place, NULL, error);
        if (json_object_set_new(map, key, value)) {
            json_decref(map);
            return NULL;
        }
    }
    return map;
}

/* One of the setting's words, or a list without repeats; a single name is a list of one. */
static json_t *parse_text_list(const struct setting *setting, const json_t *input,
                               const char *field, struct error *error)
{
    if (!json_is_array(input)) {
        json_t *value = parse_one(setting, input, field, NULL, error);
        return string_is(json_string_value(value), setting->words) ? value
                                                                   : json_pack("[o]", value);
    }
    if (!json_array_size(input) || json_array_size(input) > SPEC_MAX_MACHINES) {
        error_at(error, ERROR_INVALID, field, "%s lists %zu names; give 1 to %d, or \"%s\".", field,
                 json_array_size(input), SPEC_MAX_MACHINES, setting->words);
        return NULL;
    }
    json_t *list = json_array();
    FOR_EACH_ITEM (item, i, input) {
        json_t *value = parse_one(setting, item, field, NULL, error);
        if (!value) {
            json_decref(list);
            return NULL;
        }
        json_add_note(list, "%s", json_string_value(value));
        json_decref(value);
    }
    return list;
}

json_t *value_parse(const struct setting *setting, const json_t *input, const char *field,
                    const json_t *names, struct error *error)
{
    if (setting->type == TYPE_SIZE_SET)
        return parse_size_set(setting, input, field, error);
    if (setting->type == TYPE_TEXT_LIST)
        return parse_text_list(setting, input, field, error);
    if (setting->type == TYPE_TEXT_MAP)
        return parse_text_map(setting, input, field, error);
    return parse_one(setting, input, field, names, error);
}

json_t *value_default(const struct setting *setting, const json_t *settings)
{
    const char *special =
        settings && setting->fallback_for ? setting->fallback_for(settings) : NULL;
    const char *source = special ? special : setting->fallback;
    json_t *input = source ? json_loads(source, JSON_DECODE_ANY, NULL) : NULL;
    if (!input || setting->type == TYPE_NAME)
        return input;
    struct error error;
    json_t *value = value_parse(setting, input, setting->name, NULL, &error);
    json_decref(input);
    return value;
}

bool value_is_default(const struct setting *setting, const json_t *settings)
{
    const json_t *value = json_object_get(settings, setting->name);
    json_t *fallback = value ? value_default(setting, settings) : NULL;
    bool is_default = !value || json_equal(value, fallback);
    json_decref(fallback);
    return is_default;
}

static void format_size_set(struct text *out, const json_t *set)
{
    size_t count = json_array_size(set);
    int64_t total = 0;
    uint64_t fingerprint =
        0; /* runs are ranked together by this text, so it must tell sets apart */
    FOR_EACH_ITEM (size, i, set) {
        total = saturating_sum(total, json_integer_value(size));
        fingerprint = random_mix(fingerprint + 1) ^ (uint64_t)json_integer_value(size);
        if (count <= MAX_SIZES_SHOWN)
            text_addf(out, "%s%s", i ? "+" : "", units_size_exact(json_integer_value(size)).text);
    }
    if (count > MAX_SIZES_SHOWN)
        text_addf(out, "%zu sizes (%s, set %08" PRIx32 ")", count, units_size_exact(total).text,
                  (uint32_t)random_mix(fingerprint));
}

void value_format(struct text *out, const struct setting *setting, const json_t *value)
{
    if (json_is_string(value))
        text_add(out, json_string_value(value));
    else if (setting && setting->type == TYPE_SIZE)
        text_add(out, units_size_exact(json_integer_value(value)).text);
    else if (setting && setting->type == TYPE_SIZE_SET)
        format_size_set(out, value);
    else
        text_add_json(out, value, JSON_COMPACT);
}

int64_t value_nanoseconds(const json_t *settings, const char *name)
{
    int64_t nanoseconds = 0;
    units_parse_duration(json_get_text_or(settings, name, "0"), &nanoseconds);
    return nanoseconds;
}
