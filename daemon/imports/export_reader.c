#include "base/json.h"
#include "base/random.h"
#include "imports/import.h"
#include "spec/document.h"

#define LARGEST_RECORD (32 * MIB)

static const char *after_mark(const char *bytes)
{
    return bytes + (string_starts_with(bytes, UTF8_BYTE_ORDER_MARK) ? 3 : 0);
}

bool export_recognise(const char *bytes)
{
    bytes = after_mark(bytes);
    bytes += string_count_spaces(bytes);
    return *bytes == '{' &&
           string_starts_with(bytes + 1 + string_count_spaces(bytes + 1), "\"" EXPORT_MARK "\"");
}

static void advance(struct export_reader *reader, size_t length)
{
    reader->line += string_line_at(reader->at, length) - 1;
    reader->at += length;
}

/* Records need not be on lines of their own, since curl -d joins the lines. */
static json_t *parse_next(struct export_reader *reader, struct error *error)
{
    advance(reader, string_count_spaces(reader->at));
    if (reader->at == reader->end) {
        error_set(error, ERROR_INVALID, "the export stops before its end, so it was cut short");
        return NULL;
    }
    json_error_t fault;
    json_t *json = json_loadb(reader->at, (size_t)smaller(reader->end - reader->at, LARGEST_RECORD),
                              JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    if (json && !json_is_deeper_than(json, 2 * DOCUMENT_MAX_LEVELS)) {
        advance(reader, (size_t)fault.position);
        return json;
    }
    error_set(error, ERROR_MALFORMED, "%s",
              json ? "it nests too deeply" : document_describe_fault(&fault));
    json_decref(json);
    return NULL;
}

int export_reader_init(struct export_reader *reader, const char *bytes, size_t length,
                       struct error *error)
{
    *reader = (struct export_reader){.at = after_mark(bytes), .end = bytes + length, .line = 1};
    json_auto_t *head = parse_next(reader, error);
    if (head && json_integer_value(json_object_get(head, EXPORT_MARK)) != EXPORT_FORMAT)
        return error_set(error, ERROR_INVALID,
                         "the export comes from benchd %.20s, in a format that this one does "
                         "not know; upgrade it",
                         json_get_text_or(head, "version", "?"));
    return head ? 0 : -1;
}

static int check_end(struct export_reader *reader, const json_t *end, struct error *error)
{
    if (json_integer_value(json_object_get(end, "records")) != reader->count)
        return error_set(error, ERROR_INVALID, "lines are missing from the export, or were added");
    advance(reader, string_count_spaces(reader->at));
    if (reader->at != reader->end)
        return error_set(error, ERROR_INVALID, "more follows the export; import one at a time");
    return 0;
}

/* Only the members that a run cannot do without make it invalid. Other bad ones are left null. */
static const char *read_run(struct arena *arena, struct run *run, struct exported_run *record,
                            const json_t *document)
{
    record_init(&run_type, run);
    for (const struct field *field = run_type.fields; field->name; field++) {
        if (!field_is_in(field, IN_DOCUMENT))
            map_remove(&record->document, field->name);
        else if (!field_from_json(arena, field, run, json_object_get(document, field->name)) &&
                 field->flags & REQUIRED)
            return field->name;
    }
    run->started_at = record->started_at;
    run->conditions = record->conditions;
    const char *flaw = run_find_flaw(run);
    return flaw || run->name ? flaw : "name";
}

static int read_entry(struct arena *arena, struct export_entry *entry, const json_t *json,
                      struct error *error)
{
    while (entry->kind < EXPORT_END && !json_text_is(json, "type", export_types[entry->kind].name))
        entry->kind++;
    if (entry->kind == EXPORT_END)
        return error_set(error, ERROR_INVALID, "the record has no known type");
    const struct record_type *type = &export_types[entry->kind];
    entry->record = record_create(arena, type);
    for (const struct field *field = type->fields; field->name; field++) {
        const json_t *member = json_object_get(json, field->name);
        bool fits = field_from_json(arena, field, entry->record, member);
        json_int_t integer = json_integer_value(member);
        if (!member || json_is_null(member))
            fits = fits && field->flags & NULLABLE;
        else if (field->flags & IS_ID)
            fits = fits && id_is_valid(json_string_value(member));
        else if (field->type == FIELD_INTEGER) /* A count or a time, with room left for sums. */
            fits = fits && integer >= 0 && integer <= TIMESTAMP_LAST_MS;
        entry->flaw = entry->flaw || fits ? entry->flaw : field->name;
    }
    if (entry->kind == EXPORT_MACHINE)
        entry->name = value_from_json(arena, json_object_get(json, "name"));
    if (entry->kind == EXPORT_RUN && !entry->flaw)
        entry->flaw = read_run(arena, &entry->run, entry->record, json_object_get(json, "run"));
    return 0;
}

int export_read_next(struct arena *arena, struct export_reader *reader, struct export_entry *entry,
                     struct error *error)
{
    json_auto_t *json = parse_next(reader, error);
    if (!json)
        return -1;
    bool last = json_text_is(json, "type", "end");
    *entry = (struct export_entry){.kind = last ? EXPORT_END : 0};
    reader->count += !last;
    return last ? check_end(reader, json, error) : read_entry(arena, entry, json, error);
}
