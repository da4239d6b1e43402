#include "spec/document.h"

#include "base/encoding.h"

#include <ctype.h>
#include <string.h>

static const char *remedy_for(const char *bytes, size_t length, const json_error_t *fault)
{
    size_t position = fault->position > 0 ? (size_t)fault->position - 1 : 0;
    enum json_error_code code = json_error_code(fault);
    if (code == json_error_duplicate_key)
        return "Give each key once; in a spec, a list sweeps several values.";
    if (code == json_error_invalid_utf8)
        return "Save it as UTF-8.";
    if (code == json_error_null_character || code == json_error_null_byte_in_key)
        return "Text cannot hold \\u0000.";
    /* The position is that of the last byte which the parser read. */
    const char *last = bytes + (position < length ? position : length);
    bool curly = position >= 2 && position < length &&
                 (string_starts_with(last - 2, "\u201C") || string_starts_with(last - 2, "\u201D"));
    if (curly || (strstr(bytes, "\u201C") && !memchr(bytes, '"', length)))
        return "Its quotes are typographic; use straight ones.";
    if (code == json_error_invalid_syntax && *last == '\\')
        return "Its quotes are escaped once too often; remove the backslashes.";
    if (code != json_error_premature_end_of_input && (*last == '/' || *last == '#'))
        return "JSON has no comments.";
    size_t before = position < length ? position : 0;
    while (before && isspace((unsigned char)bytes[before - 1]))
        before--;
    if (before && bytes[before - 1] == ',' && strchr("]}", bytes[position]))
        return "Remove the comma before the closing bracket.";
    if (code == json_error_premature_end_of_input)
        return "It ends early: it was cut short, or a bracket or quote is not closed.";
    if (!memchr(bytes, '"', length))
        return "Keys and text need double quotes, which a shell may have removed; put the body in "
               "single quotes, or in a file and use -d @FILE.";
    return "Check the quotes, commas and brackets there.";
}

const char *document_describe_fault(const json_error_t *fault)
{
    switch (json_error_code(fault)) {
    case json_error_duplicate_key:
        return "a duplicate key";
    case json_error_invalid_utf8:
        return "a byte that is not UTF-8";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "a null character";
    case json_error_premature_end_of_input:
        return "an unexpected end";
    case json_error_end_of_input_expected:
        return "more text follows its end";
    case json_error_numeric_overflow:
        return "a number that is too large";
    case json_error_stack_overflow:
        return "it nests too deeply";
    default:
        return "a character that JSON does not allow there";
    }
}

int document_explain(const char *bytes, size_t length, const json_error_t *fault, const char *cause,
                     size_t lines_before, struct error *error)
{
    return error_set(
        error, ERROR_MALFORMED, "The body is not valid JSON at line %zu, column %d: %s. %s",
        lines_before + (size_t)fault->line, fault->column, cause, remedy_for(bytes, length, fault));
}

/* Someone typed the spec, and jansson's text quotes the place. */
static const char *describe_in_spec(const json_error_t *fault)
{
    bool is_null = json_error_code(fault) == json_error_null_character;
    return is_null ? document_describe_fault(fault) : fault->text;
}

json_t *document_parse_json(const char *bytes, size_t length, struct error *error)
{
    LOCAL_TEXT(text);
    if (encoding_add_utf8(&text, bytes, length, "The body", error))
        return NULL;
    json_error_t fault;
    json_auto_t *document =
        json_loadb(text_get(&text), text.length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    if (json_is_object(document) && !json_is_deeper_than(document, DOCUMENT_MAX_LEVELS))
        return json_incref(document);
    if (!text.length)
        error_set(error, ERROR_MALFORMED,
                  "The body is empty. Send a JSON object, such as {\"file_size\": \"64MiB\"}.");
    else if (json_is_object(document) ||
             (!document && json_error_code(&fault) == json_error_stack_overflow))
        error_set(error, ERROR_MALFORMED, "The body nests deeper than the limit of %d levels.",
                  DOCUMENT_MAX_LEVELS);
    else if (document)
        error_set(error, ERROR_MALFORMED, "The body must be a JSON object, in braces.");
    else
        document_explain(text.data, text.length, &fault, describe_in_spec(&fault), 0, error);
    return NULL;
}

int document_parse(struct arena *arena, const char *bytes, size_t length, struct map *object,
                   struct error *error)
{
    json_auto_t *document = document_parse_json(bytes, length, error);
    *object = value_map(value_from_json(arena, document));
    return document ? 0 : -1;
}
