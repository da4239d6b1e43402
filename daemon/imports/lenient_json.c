/* JSON as benchmark tools write it: perhaps amid other text, and with NaN. It remembers where each
 * object began, so that an error can name the line. */
#include "imports/reading.h"
#include "spec/document.h"

#include <ctype.h>
#include <string.h>

/* These bound the memory of the tree, which takes far more than its text. */
enum { MAX_VALUES = 2000000, MAX_CONTAINERS = 500000, MAX_OTHER_LINES = 50 };

const char *lenient_json_find_start(const char *text)
{
    for (; (text = strpbrk(text, "{[")); text++) {
        const char *object = *text == '[' ? text + 1 + string_count_spaces(text + 1) : text;
        if (*object == '{' && object[1 + string_count_spaces(object + 1)] == '"')
            return text;
    }
    return NULL;
}

static size_t length_of_non_number(const char *at)
{
    static const char *const words[] = {"infinity", "inf", "nan"};
    size_t sign = *at == '-';
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (tolower((unsigned char)at[sign]) == *words[i] &&
            strncasecmp(at + sign, words[i], strlen(words[i])) == 0)
            return sign + strlen(words[i]);
    return 0;
}

static size_t length_of_string(const char *at)
{
    size_t length = 1;
    while (at[length] && at[length] != '"' && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] == '"');
}

/* Copies one value as strict JSON. Gives where it ends, or NULL. */
static const char *copy_strictly(struct reading *reading, struct text *strict, const char *at,
                                 size_t line)
{
    int values = 0;
    int containers = 0;
    int depth = 0;
    do {
        size_t odd = length_of_non_number(at);
        size_t length = odd ? odd : *at == '"' ? length_of_string(at) : 1;
        text_append(strict, odd ? "null" : at, odd ? strlen("null") : length);
        if (*at == '{')
            LIST_ADD(reading->arena, &reading->object_lines, (int64_t)line);
        line += *at == '\n';
        values += *at == ',';
        containers += *at == '{' || *at == '[';
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at += length;
        if (values > MAX_VALUES || containers > MAX_CONTAINERS || depth > DOCUMENT_MAX_LEVELS) {
            error_set(reading->error, ERROR_TOO_LARGE,
                      "Line %zu: the file is past the limit of %d values, %d objects and lists, or "
                      "%d levels.",
                      line, MAX_VALUES, MAX_CONTAINERS, DOCUMENT_MAX_LEVELS);
            return NULL;
        }
    } while (*at && depth);
    return at;
}

static void keep_lines(struct reading *reading, const char *from, const char *to)
{
    struct strings *lines = &reading->other_lines;
    LOCAL_ARENA(scratch);
    char *rest = ARENA_NEW(&scratch, char, (size_t)(to - from) + 1);
    memcpy(rest, from, (size_t)(to - from));
    while (rest && lines->count <= MAX_OTHER_LINES) {
        const char *line = string_trim(strsep(&rest, "\n"));
        if (!*line)
            continue;
        line = lines->count < MAX_OTHER_LINES ? line : "(and more)";
        strings_add_note(reading->arena, lines, "%.500s", line);
        strings_add_note(reading->arena, &reading->notes, "beside the JSON: %.500s", line);
    }
}

int lenient_json_parse_next(struct reading *reading)
{
    const char *start = reading->next_document;
    size_t line = reading->next_document_line;
    size_t flags = JSON_DECODE_INT_AS_REAL | (reading->repeats_keys ? 0 : JSON_REJECT_DUPLICATES);
    LOCAL_TEXT(strict);
    reading->object_lines.count = 0;
    const char *end = copy_strictly(reading, &strict, start, line);
    if (!end)
        return -1;
    json_error_t fault;
    json_decref(reading->json);
    reading->json = json_loadb(text_get(&strict), strict.length, flags, &fault);
    if (!reading->json) {
        document_explain(text_get(&strict), strict.length, &fault, document_describe_fault(&fault),
                         line - 1, reading->error);
        return -1;
    }
    const char *next = reading->next_document = lenient_json_find_start(end);
    if (next)
        reading->next_document_line += string_line_at(start, (size_t)(next - start)) - 1;
    keep_lines(reading, end, next ? next : end + strlen(end));
    return 0;
}

int lenient_json_parse(struct reading *reading, const char *text, const char *start, bool repeats)
{
    reading->text = text;
    reading->repeats_keys = repeats;
    reading->next_document = start;
    reading->next_document_line = string_line_at(text, (size_t)(start - text));
    keep_lines(reading, text, start);
    return lenient_json_parse_next(reading);
}

int lenient_json_refuse_second(const struct reading *reading, size_t line)
{
    return error_set(reading->error, ERROR_MALFORMED,
                     "Line %zu: a second JSON document starts. Import one at a time.", line);
}

static bool count_objects_before(json_t *value, const json_t *wanted, size_t *count)
{
    if (value == wanted)
        return true;
    *count += json_is_object(value);
    FOR_EACH_ITEM (item, i, value)
        if (count_objects_before(item, wanted, count))
            return true;
    FOR_EACH_MEMBER (member, key, value)
        if (count_objects_before(member, wanted, count))
            return true;
    return false;
}

size_t lenient_json_line_of(const struct reading *reading, const json_t *object)
{
    size_t index = 0;
    if (!json_is_object(object) || !count_objects_before(reading->json, object, &index))
        index = 0;
    return (size_t)reading->object_lines.items[index];
}
