#include "hub/restore.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include "hub/join_request.h"
#include "hub/timing.h"
#include "spec/document.h"
#include "store/archive.h"

#include <string.h>

#define LARGEST_RECORD (32 * MIB)

struct source {
    const char *at;
    const char *end;
    size_t line;
};

static const char *after_mark(const char *bytes)
{
    return bytes + (string_starts_with(bytes, UTF8_BYTE_ORDER_MARK) ? 3 : 0);
}

bool restore_recognise(const char *bytes)
{
    bytes = after_mark(bytes);
    bytes += string_count_spaces(bytes);
    return *bytes == '{' &&
           string_starts_with(bytes + 1 + string_count_spaces(bytes + 1), "\"" ARCHIVE_MARK "\"");
}

static void advance(struct source *source, size_t length)
{
    source->line += string_line_at(source->at, length) - 1;
    source->at += length;
}

/* Records need not be on lines of their own, since curl -d joins those. */
static json_t *next_record(struct source *source, struct error *error)
{
    advance(source, string_count_spaces(source->at));
    if (source->at == source->end) {
        error_set(error, ERROR_INVALID, "the export stops before its end, so it was cut short");
        return NULL;
    }
    json_error_t fault;
    json_t *record =
        json_loadb(source->at, (size_t)smaller(source->end - source->at, LARGEST_RECORD),
                   JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    if (record && !json_is_deeper_than(record, 2 * DOCUMENT_MAX_LEVELS)) {
        advance(source, (size_t)fault.position);
        return record;
    }
    error_set(error, ERROR_MALFORMED, "%s", record ? "it nests too deeply" : fault.text);
    json_decref(record);
    return NULL;
}

/* What the store cannot judge by itself. */
static int check_record(json_t *record, struct error *error)
{
    if (json_text_is(record, "type", "schedule"))
        return json_object_set_new(record, "timing",
                                   timing_parse(json_object_get(record, "timing"), error));
    json_t *name = json_text_is(record, "type", "machine") && !json_get_integer(record, "retired")
                       ? join_request_parse_name(json_object_get(record, "name"), error)
                       : json_null();
    json_decref(name);
    return name ? 0 : -1;
}

static int read_head(struct source *source, struct error *error)
{
    json_t *head = next_record(source, error);
    int failed = !head;
    if (head && json_get_integer(head, ARCHIVE_MARK) != ARCHIVE_FORMAT)
        failed = error_set(error, ERROR_INVALID,
                           "the export comes from benchd %.20s, in a format that this one does "
                           "not know; upgrade it",
                           json_get_text_or(head, "version", "?"));
    json_decref(head);
    return failed ? -1 : 0;
}

static int check_end(struct source *source, const json_t *end, int64_t count, struct error *error)
{
    if (json_get_integer(end, "records") != count)
        return error_set(error, ERROR_INVALID, "lines are missing from the export, or were added");
    advance(source, string_count_spaces(source->at));
    return source->at == source->end
               ? 0
               : error_set(error, ERROR_INVALID, "more follows the export; import one at a time");
}

static int read_records(struct source *source, struct db *db, struct restoration *restoration,
                        struct error *error)
{
    for (int64_t count = 0;; count++) {
        json_t *record = next_record(source, error);
        bool last = json_text_is(record, "type", "end");
        int failed = !record ||
                     (last ? check_end(source, record, count, error) : check_record(record, error));
        if (!failed && !last)
            restoration_add(restoration, record);
        json_decref(record);
        if (failed || store_check(db, error))
            return -1;
        if (last)
            return 0;
    }
}

json_t *restore_export(struct store *store, const char *bytes, size_t length, struct error *error)
{
    struct source source = {after_mark(bytes), bytes + length, 1};
    struct db *db = store_write(store);
    struct restoration *restoration = restoration_begin(db);
    if (read_head(&source, error) || read_records(&source, db, restoration, error)) {
        if (error->kind == ERROR_CONFLICT)
            error->kind = ERROR_INVALID;
        if (error->kind <= ERROR_INVALID)
            error_set(error, error->kind, "Line %zu, read as benchd's export: %s%s", source.line,
                      error->detail, string_ends_with(error->detail, ".") ? "" : ".");
        store_abandon(db, error);
    }
    return store_end_with(db, restoration_end(restoration), error);
}
