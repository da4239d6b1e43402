#include "spec/document.h"

#include "base/utf8.h"

#include <ctype.h>
#include <string.h>

static char last_mark_before(const char *bytes, size_t position)
{
    while (position && isspace((unsigned char)bytes[position - 1]))
        position--;
    if (!position)
        return '\0';
    return bytes[position - 1];
}

static const char *remedy_for(const char *bytes, size_t length, const json_error_t *fault)
{
    size_t position = fault->position > 0 ? (size_t)fault->position - 1 : 0;
    if (json_error_code(fault) == json_error_duplicate_key)
        return "Give each key once; a list sweeps several values.";
    if (memchr(bytes, '\0', length))
        return "Send the body as UTF-8; this looks like UTF-16.";
    if (position < length && strchr("]}", bytes[position]) &&
        last_mark_before(bytes, position) == ',')
        return "Remove the comma before the closing bracket.";
    if (!memchr(bytes, '"', length))
        return "Keys and text need double quotes, which a shell may have removed; put the body in "
               "single quotes, or in a file and use -d @FILE.";
    return "Check the quotes, commas and brackets there.";
}

json_t *document_parse(const char *bytes, size_t length, struct error *error)
{
    if (length >= 3 && memcmp(bytes, UTF8_BYTE_ORDER_MARK, 3) == 0) {
        bytes += 3;
        length -= 3;
    }
    if (!length) {
        error_set(error, ERROR_MALFORMED,
                  "The body is empty. Send a JSON object, such as {\"file_size\": \"64MiB\"}.");
        return NULL;
    }
    json_error_t fault;
    json_t *document = json_loadb(bytes, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    if (json_is_object(document))
        return document;
    if (document)
        error_set(error, ERROR_MALFORMED, "The body must be a JSON object, in braces.");
    else
        error_set(error, ERROR_MALFORMED,
                  "The body is not valid JSON at line %d, column %d: %s. %s", fault.line,
                  fault.column, fault.text, remedy_for(bytes, length, &fault));
    json_decref(document);
    return NULL;
}
