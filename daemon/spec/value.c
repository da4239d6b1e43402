/* Parsing and formatting the value of one setting. */
#include "spec/settings.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_WARMUP HOUR
#define HOLDS_CONTROL "holds a control character, such as a line break; remove it"
enum { MAX_SIZES_SHOWN = 6, MAX_WEIGHTED_SIZES = 64, MAX_META_KEY = 100 };

struct parse {
    struct arena *arena;
    const struct setting *setting;
    const char *field;
    struct value input;
    const char *text; /* the input, if it is a scalar, as trimmed text */
    struct strings words;
    struct error *error;
};

/* The functions that return a value give null when they have refused the input. */

#define FAIL(parse, ...)                                                                           \
    (error_at((parse)->error, ERROR_INVALID, (parse)->field, __VA_ARGS__), (struct value){0})

static struct value refuse_kind(const struct parse *parse, const char *wanted)
{
    static const char *const kinds[] = {
        [VALUE_NULL] = "null",     [VALUE_FLAG] = "true or false", [VALUE_INTEGER] = "a number",
        [VALUE_REAL] = "a number", [VALUE_TEXT] = "text",          [VALUE_LIST] = "a list",
        [VALUE_MAP] = "an object"};
    return FAIL(parse, "%s must be %s, not %s.", parse->field, wanted, kinds[parse->input.kind]);
}

static struct value refuse(const struct parse *parse, const char *problem)
{
    struct arena *arena = parse->arena;
    const char *nearest = suggest_nearest(parse->text, parse->words);
    const char *hint = "";
    if (nearest)
        hint = arena_printf(arena, " Did you mean \"%s\"?", nearest);
    else if (parse->words.count)
        hint = arena_printf(arena, " It also takes: %s.", strings_join(arena, parse->words, ", "));
    return FAIL(parse, "%s: \"%.80s\" %s.%s", parse->field, parse->text, problem, hint);
}

static struct value refuse_word(const struct parse *parse)
{
    const char *name = parse->setting->name;
    const char *what = arena_printf(parse->arena, "a known %s", name);
    /* Each setting of this type has a flag of the same name. */
    if (parse->setting->type == TYPE_NAME && strpbrk(parse->text, "/\\"))
        what = arena_printf(
            parse->arena, "%s. Give the path a name with --%s NAME=PATH, and use that", what, name);
    suggest_error(parse->error, ERROR_INVALID, parse->field, parse->text, what, parse->words);
    return (struct value){0};
}

static struct short_text show_integer(int64_t value)
{
    return short_printf("%" PRId64, value);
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

static struct value parse_number(const struct parse *parse, const struct scale *scale, int64_t max)
{
    if (!parse->text)
        return refuse_kind(parse, scale->wanted);
    int64_t value = 0;
    const char *problem = scale->parse(parse->text, &value);
    if (problem)
        return refuse(parse, problem);
    if (value < parse->setting->min || value > max)
        return refuse(parse,
                      arena_printf(parse->arena, "is out of range; use %s to %s",
                                   scale->show(parse->setting->min).text, scale->show(max).text));
    return scale == &durations ? value_of_text(arena_strdup(parse->arena, scale->show(value).text))
                               : value_of_integer(value);
}

static struct value parse_count_or_duration(const struct parse *parse)
{
    size_t length = parse->text ? strlen(parse->text) : 0;
    if (!length || !isalpha((unsigned char)parse->text[length - 1]))
        return parse_number(parse, &integers, parse->setting->max);
    struct value duration = parse_number(parse, &durations, MAX_WARMUP);
    return string_is(value_text(duration), "0s") ? value_of_integer(0) : duration;
}

static struct value parse_factor(const struct parse *parse)
{
    if (!parse->text)
        return refuse_kind(parse, "a number");
    char *end;
    double factor = strtod(parse->text, &end);
    if (!*end && factor > 0 && factor <= (double)parse->setting->max)
        return value_of_number(factor);
    return refuse(parse,
                  arena_printf(parse->arena,
                               "is not a number above 0 and at most %" PRId64 ", such as 0.5",
                               parse->setting->max));
}

/* A number of chunks, or a size, for each second. "100MiB" needs no "/s", since it is no count. */
static struct value parse_rate(struct parse parse)
{
    if (!parse.text)
        return refuse_kind(&parse, "chunks a second, or text such as \"100MiB/s\"");
    char *amount = arena_strdup(parse.arena, parse.text);
    char *slash = strrchr(amount, '/');
    if (slash && (strcasecmp(slash, "/s") == 0 || strcasecmp(slash, "/sec") == 0))
        *slash = '\0';
    parse.text = string_trim(amount);
    int last = *parse.text ? toupper((unsigned char)parse.text[strlen(parse.text) - 1]) : 0;
    if (!isalpha(last))
        return parse_number(&parse, &integers, parse.setting->max);
    if (last != 'B')
        return refuse(&parse, "could be chunks or bytes; write a plain number such as 10000, or a "
                              "size such as \"10MiB/s\"");
    struct value bytes = parse_number(&parse, &sizes, TIB);
    return bytes.kind ? value_of_text(
                            arena_printf(parse.arena, "%s/s", units_size_exact(bytes.integer).text))
                      : bytes;
}

static struct value parse_distribution(const struct parse *parse)
{
    static const char prefix[] = "zipf:";
    if (!parse->text)
        return refuse_kind(parse, "text");
    char *end = NULL;
    double theta = strncasecmp(parse->text, prefix, strlen(prefix))
                       ? 0
                       : strtod(parse->text + strlen(prefix), &end);
    if (end && !*end && theta >= 0.01 && theta <= 10)
        return value_of_text(arena_printf(parse->arena, "%s%g", prefix, theta));
    return refuse(parse, "is not \"zipf:\" and a number from 0.01 to 10, such as \"zipf:1.2\"");
}

static struct value parse_boolean(const struct parse *parse)
{
    if (parse->input.kind == VALUE_FLAG)
        return parse->input;
    if (!parse->text)
        return refuse_kind(parse, "true or false");
    if (strcasecmp(parse->text, "true") == 0 || strcasecmp(parse->text, "false") == 0)
        return value_of_flag(strcasecmp(parse->text, "true") == 0);
    return refuse(parse, "is neither true nor false");
}

static struct value parse_text(const struct parse *parse)
{
    const struct setting *setting = parse->setting;
    if (!parse->text)
        return refuse_kind(parse, "text");
    /* 1.10 would be stored as 1.1, and a version or a commit must not change on the way. */
    if (parse->input.kind == VALUE_REAL)
        return refuse_kind(parse, "text in quotes");
    int64_t length = (int64_t)utf8_count_characters(parse->text);
    if (length < setting->min)
        return refuse(parse, "is empty; leave it out instead");
    if (length > setting->max)
        return refuse(parse, arena_printf(parse->arena, "is longer than %" PRId64 " characters",
                                          setting->max));
    return string_has_control(parse->text) ? refuse(parse, HOLDS_CONTROL)
                                           : value_of_text(parse->text);
}

/* Ranges and searches stand for no single commit, and a dash would start an option. */
static struct value parse_revision(const struct parse *parse)
{
    struct value value = parse_text(parse);
    if (value.kind &&
        (strchr("-^", *value.text) || strpbrk(value.text, " :{\\") || strstr(value.text, "..")))
        return refuse(parse, "is not the name of a branch, a tag or one commit");
    return value;
}

/* Numbers go through text too, so that 4, 4.0 and "4" meet the same rules. */
char *scalar_text(struct arena *arena, struct value input)
{
    if (input.kind == VALUE_INTEGER)
        return arena_printf(arena, "%" PRId64, input.integer);
    if (input.kind != VALUE_REAL)
        return arena_strdup(arena, value_text(input));
    if (input.real == rint(input.real))
        return arena_printf(arena, "%.0f", input.real);
    return arena_printf(arena, fabs(input.real) < 1e-4 ? "%.12f" : "%.15g", input.real);
}

/* Parses `input`, which is the whole input or an item of it. */
static struct value parse_scalar(struct parse parse, struct value input, const char *field)
{
    char *text = scalar_text(parse.arena, input);
    parse.input = input;
    parse.field = field;
    parse.text = text ? string_trim(text) : NULL;
    /* An exact match wins over one that differs in case. */
    const char *word = NULL;
    FOR_EACH (known, parse.words)
        if (parse.text && strcasecmp(*known, parse.text) == 0 && !string_is(word, parse.text))
            word = *known;
    if (word)
        return value_of_text(arena_strdup(parse.arena, word));
    switch (parse.setting->type) {
    case TYPE_INTEGER:
        return parse_number(&parse, &integers, parse.setting->max);
    case TYPE_SIZE:
    case TYPE_SIZE_SET:
        return parse_number(&parse, &sizes, parse.setting->max);
    case TYPE_DURATION:
        return parse_number(&parse, &durations, parse.setting->max);
    case TYPE_COUNT_OR_DURATION:
        return parse_count_or_duration(&parse);
    case TYPE_FACTOR:
        return parse_factor(&parse);
    case TYPE_QUANTITY:
        return parse.text ? value_of_text(parse.text)
                          : refuse_kind(&parse, "a number, or text such as \"10ms\"");
    case TYPE_RATE:
        return parse_rate(parse);
    case TYPE_DISTRIBUTION:
        return parse_distribution(&parse);
    case TYPE_BOOLEAN:
        return parse_boolean(&parse);
    case TYPE_REVISION:
        return parse_revision(&parse);
    case TYPE_TEXT:
    case TYPE_TEXT_MAP:
    case TYPE_TEXT_LIST:
        return parse_text(&parse);
    default:
        if (!parse.text)
            return refuse_kind(&parse, "text");
        return refuse_word(&parse);
    }
}

static struct value parse_size_set(const struct parse *parse, struct values inputs)
{
    if (!inputs.count || inputs.count > SPEC_MAX_SIZES)
        return FAIL(parse, "%s lists %zu sizes; give 1 to %d, and use \"copies\" for more files.",
                    parse->field, inputs.count, SPEC_MAX_SIZES);
    struct values set = {.items = ARENA_NEW(parse->arena, struct value, inputs.count)};
    for (; set.count < inputs.count; set.count++) {
        char place[sizeof parse->error->field];
        snprintf(place, sizeof place, "%s[%zu]", parse->field, set.count);
        set.items[set.count] = parse_scalar(*parse, inputs.items[set.count],
                                            parse->input.kind == VALUE_LIST ? place : parse->field);
        if (!set.items[set.count].kind)
            return (struct value){0};
    }
    return value_of_list(set);
}

static struct value parse_text_map(const struct parse *parse)
{
    if (parse->input.kind != VALUE_MAP || parse->input.map.count > SPEC_MAX_META_KEYS)
        return FAIL(
            parse,
            "%s must be an object of at most %d text values, such as {\"commit\": \"4f2a\"}.",
            parse->field, SPEC_MAX_META_KEYS);
    struct map map = {0};
    FOR_EACH (entry, parse->input.map) {
        const char *key = string_trim(arena_strdup(parse->arena, entry->name));
        if (!*key || utf8_count_characters(key) > MAX_META_KEY)
            return FAIL(parse, "A key of %s must be 1 to %d characters long.", parse->field,
                        MAX_META_KEY);
        const char *problem = string_has_control(key) ? HOLDS_CONTROL
                              : map_find(map, key)    ? "is there twice, but for spaces; remove one"
                                                      : NULL;
        if (problem)
            return FAIL(parse, "%s: the key \"%s\" %s.", parse->field,
                        arena_printable(parse->arena, key), problem);
        struct value value = parse_scalar(*parse, entry->value,
                                          arena_printf(parse->arena, "%s.%s", parse->field, key));
        if (!value.kind)
            return value;
        map_set(parse->arena, &map, key, value);
    }
    return value_of_map(map);
}

static int by_size(const void *a, const void *b)
{
    int64_t left = ((const struct weighted_size *)a)->size;
    int64_t right = ((const struct weighted_size *)b)->size;
    return (left > right) - (left < right);
}

/* It is stored in the order of its sizes, so that equal mixes share a series. */
static struct value parse_weights(const struct parse *parse)
{
    static const struct setting size_setting = {.type = TYPE_SIZE, .min = 1, .max = GIB};
    static const struct setting weight_setting = {
        .type = TYPE_INTEGER, .min = 1, .max = SPEC_MAX_WEIGHTS};
    if (parse->input.kind != VALUE_MAP || !parse->input.map.count ||
        parse->input.map.count > MAX_WEIGHTED_SIZES)
        return FAIL(parse,
                    "%s must be an object of 1 to %d sizes with their weights, such as {\"4KiB\": "
                    "80, \"64KiB\": 20}.",
                    parse->field, MAX_WEIGHTED_SIZES);
    struct weighted_sizes mix = {0};
    int64_t total = 0;
    FOR_EACH (entry, parse->input.map) {
        struct parse part = *parse;
        part.setting = &size_setting;
        struct value size = parse_scalar(part, value_of_text(entry->name), parse->field);
        part.setting = &weight_setting;
        struct value weight = size.kind ? parse_scalar(part, entry->value, parse->field) : size;
        if (!weight.kind)
            return weight;
        LIST_ADD(parse->arena, &mix, {size.integer, weight.integer});
        total += weight.integer;
    }
    if (total > SPEC_MAX_WEIGHTS)
        return FAIL(parse, "The weights of %s add up to more than %d; use smaller ones.",
                    parse->field, SPEC_MAX_WEIGHTS);
    LIST_SORT(&mix, by_size);
    struct map map = {0};
    FOR_EACH (part, mix) {
        const char *name = arena_strdup(parse->arena, units_size_exact(part->size).text);
        if (map_find(map, name))
            return FAIL(parse, "%s has the size %s twice; give it one weight.", parse->field, name);
        map_set(parse->arena, &map, name, value_of_integer(part->weight));
    }
    return value_of_map(map);
}

/* The setting's one word, or a list of names without repeats. */
static struct value parse_text_list(const struct parse *parse, struct values inputs)
{
    if (!inputs.count || inputs.count > SPEC_MAX_MACHINES)
        return FAIL(parse, "%s lists %zu names; give 1 to %d, or \"%s\".", parse->field,
                    inputs.count, SPEC_MAX_MACHINES, parse->setting->words);
    struct values list = {0};
    FOR_EACH (input, inputs) {
        struct value name = parse_scalar(*parse, *input, parse->field);
        if (!name.kind ||
            (parse->input.kind != VALUE_LIST && strings_has(parse->words, value_text(name))))
            return name;
        if (!values_has(list, name))
            LIST_ADD(parse->arena, &list, name);
    }
    return value_of_list(list);
}

int setting_parse(struct arena *arena, const struct setting *setting, struct value input,
                  const char *field, const struct offers *names, struct value *value,
                  struct error *error)
{
    static const struct setting any_name = {.type = TYPE_TEXT, .min = 1, .max = 200};
    struct parse parse = {arena, setting, field, input, .error = error};
    if (setting->type == TYPE_NAME && !names)
        parse.setting = &any_name;
    parse.words = setting_words(arena, setting, names);
    /* A single value is a list of one. */
    struct values list =
        input.kind == VALUE_LIST ? input.list : (struct values){.items = &input, .count = 1};
    *value = setting->type == TYPE_SIZE_SET    ? parse_size_set(&parse, list)
             : setting->type == TYPE_TEXT_LIST ? parse_text_list(&parse, list)
             : setting->type == TYPE_WEIGHTS   ? parse_weights(&parse)
             : setting->type == TYPE_VARIABLES
                 ? variables_parse(arena, setting, input, field, error)
             : setting->type == TYPE_TEXT_MAP ? parse_text_map(&parse)
                                              : parse_scalar(parse, input, field);
    return value->kind ? 0 : -1;
}

static void format_size_set(struct text *out, struct values set)
{
    int64_t total = 0;
    /* Runs are ranked together by this text, so it must tell long sets apart too. */
    uint64_t fingerprint = 0;
    FOR_EACH (item, set) {
        int64_t size = item->kind == VALUE_INTEGER ? item->integer : 0;
        total = saturating_sum(total, size);
        fingerprint = random_mix(fingerprint + 1) ^ (uint64_t)size;
        if (set.count <= MAX_SIZES_SHOWN)
            text_addf(out, "%s%s", item == set.items ? "" : "+", units_size_exact(size).text);
    }
    if (set.count > MAX_SIZES_SHOWN)
        text_addf(out, "%zu sizes (%s, set %08" PRIx32 ")", set.count, units_size_exact(total).text,
                  (uint32_t)random_mix(fingerprint));
}

void setting_format(struct text *out, const struct setting *setting, struct value value)
{
    LOCAL_ARENA(arena);
    if (setting && setting->type == TYPE_REVISION)
        text_add(out, commit_shortened(&arena, value_text(value)));
    else if (setting && setting->type == TYPE_VARIABLES && value.kind == VALUE_MAP)
        FOR_EACH (entry, value.map)
            text_addf(out, "%s%s=%s", entry == value.map.items ? "" : ",", entry->name,
                      value_text(entry->value) ? entry->value.text : "");
    else if (value.kind == VALUE_TEXT)
        text_add(out, value.text);
    else if (setting && setting->type == TYPE_SIZE && value.kind == VALUE_INTEGER)
        text_add(out, units_size_exact(value.integer).text);
    else if (setting && setting->type == TYPE_SIZE_SET)
        format_size_set(out, value_list(value));
    else if (setting && setting->type == TYPE_WEIGHTS && value.kind == VALUE_MAP)
        FOR_EACH (entry, value.map)
            text_addf(out, "%s%s:%" PRId64, entry == value.map.items ? "" : "+", entry->name,
                      entry->value.integer);
    else
        text_add_value(out, value, false);
}
