#include "store/db.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/numbers.h"
#include "base/random.h"
#include "model/metric.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLACES_PER_STATEMENT = 4, MAX_SHARED_MAPS = 32 };

bool db_failed(const struct db *db)
{
    return db->error.kind != ERROR_NONE;
}

void db_refuse(struct db *db, enum error_kind kind, const char *format, ...)
{
    if (db_failed(db))
        return;
    va_list arguments;
    va_start(arguments, format);
    db->error = (struct error){.kind = kind};
    vsnprintf(db->error.detail, sizeof db->error.detail, format, arguments);
    va_end(arguments);
}

/* Records SQLite's latest error, unless there was an earlier one. */
static void note_failure(struct db *db)
{
    int code = sqlite3_errcode(db->handle);
    /* Some writes to a full disk come as plain I/O errors. */
    int cause = code == SQLITE_IOERR ? sqlite3_system_errno(db->handle) : 0;
    bool full = code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT;
    db_refuse(db,
              full                        ? ERROR_NO_SPACE
              : code == SQLITE_BUSY       ? ERROR_BUSY
              : code == SQLITE_CONSTRAINT ? ERROR_CONFLICT
                                          : ERROR_SYSTEM,
              "The database failed: %s.%s", sqlite3_errmsg(db->handle),
              full                     ? " Free some space on the state directory's disk."
              : code == SQLITE_CORRUPT ? " Restore a backup."
                                       : "");
}

/* Nobody reads that count, and keeping it takes a lock for each allocation. */
static void stop_counting_memory(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

struct db *db_open(const char *path, int flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, stop_counting_memory);
    struct db *db = xcalloc(1, sizeof *db);
    db->arena = &db->own_arena;
    if (sqlite3_open_v2(path, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK ||
        db_add_functions(db))
        note_failure(db);
    sqlite3_busy_timeout(db->handle, DB_BUSY_TIMEOUT_MS);
    db_script(db, "PRAGMA temp_store = MEMORY");
    return db;
}

void db_close(struct db *db)
{
    for (size_t i = 0; i < COUNT_OF(db->statements); i++)
        sqlite3_finalize(db->statements[i]);
    sqlite3_close(db->handle);
    arena_fini(&db->own_arena);
    free(db);
}

const char *db_new_id(struct db *db)
{
    return arena_strdup(db->arena, id_generate().text);
}

void db_announce(struct db *db, const char *id)
{
    if (!id || index_get(&db->announced, id))
        return;
    id = *LIST_ADD(&db->own_arena, &db->news.ids, arena_strdup(&db->own_arena, id));
    index_set(&db->own_arena, &db->announced, id, id);
}

void db_script(struct db *db, const char *sql)
{
    if (!db_failed(db) && sqlite3_exec(db->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(db);
}

/* Looks in embedded records too, and follows dots into nested ones. The field that it gives has its
 * offset from the start of `type`, and no name when there is none. */
static struct field find_field(const struct record_type *type, const char *name, size_t length)
{
    for (const struct field *field = type->fields; field->name; field++) {
        size_t own = strlen(field->name);
        bool begins = own <= length && memcmp(field->name, name, own) == 0;
        if (begins && own == length)
            return *field;
        struct field inner = {0};
        if (begins && name[own] == '.' && field->type == FIELD_RECORD)
            inner = find_field(field->record, name + own + 1, length - own - 1);
        else if (field->type == FIELD_EMBEDDED)
            inner = find_field(field->record, name, length);
        inner.offset += field->offset;
        if (inner.name)
            return inner;
    }
    return (struct field){0};
}

/* Its `data` is NULL when there is none. */
static struct param find_param(const struct param *params, const char *name)
{
    for (const struct param *param = params; param && param->data; param++) {
        struct param found = *param;
        bool is_texts = param->field.type == FIELD_MAP && !param->field.name;
        const struct value *value =
            is_texts ? map_find(*(const struct map *)param->data, name) : NULL;
        if (value)
            return (struct param){{name, .type = FIELD_TEXT, .flags = VERBATIM}, &value->text};
        if (param->field.type == FIELD_EMBEDDED && param->field.record)
            found.field = find_field(param->field.record, name, strlen(name));
        else if (param->field.type == FIELD_EMBEDDED)
            found = find_param(*(const struct param *const *)param->data, name);
        else if (!string_is(param->field.name, name))
            continue;
        if (found.field.name)
            return found;
    }
    return (struct param){0};
}

static int bind_param(sqlite3_stmt *statement, int index, const struct param *param)
{
    const struct field *field = &param->field;
    const void *at = (const char *)param->data + field->offset;
    const struct text *blob = field->flags & AS_BLOB ? at : NULL;
    if (blob)
        return sqlite3_bind_blob64(statement, index, text_get(blob), blob->length, SQLITE_STATIC);
    struct text text = {0};
    /* A parameter that is left alone is NULL. */
    switch (field->type) {
    case FIELD_INTEGER:
        if (*(const int64_t *)at == NONE && field->flags & (NULLABLE | OPTIONAL))
            return SQLITE_OK;
        return sqlite3_bind_int64(statement, index, *(const int64_t *)at);
    case FIELD_NUMBER:
        if (!isfinite(*(const double *)at))
            return SQLITE_OK;
        return sqlite3_bind_double(statement, index, *(const double *)at);
    case FIELD_FLAG:
        return sqlite3_bind_int(statement, index, *(const bool *)at);
    case FIELD_ANSWER:
        if (*(const enum answer *)at == ANSWER_UNKNOWN)
            return SQLITE_OK;
        return sqlite3_bind_int(statement, index, *(const enum answer *)at == ANSWER_YES);
    case FIELD_CHOICE: {
        const char *name = field->choices[*(const int *)at];
        return sqlite3_bind_text(statement, index, *name ? name : NULL, -1, SQLITE_STATIC);
    }
    case FIELD_TEXT:
        if (!*(const char *const *)at || field->flags & VERBATIM)
            return sqlite3_bind_text(statement, index, *(const char *const *)at, -1, SQLITE_STATIC);
        text_add_printable(&text, *(const char *const *)at);
        return sqlite3_bind_text(statement, index, text_release(&text), -1, free);
    case FIELD_POINTER:
        if (!*(const void *const *)at)
            return SQLITE_OK;
        text_add_record(&text, field->record, *(const void *const *)at, IN_DOCUMENT);
        return sqlite3_bind_text(statement, index, text_release(&text), -1, free);
    default: {
        json_t *json = field_to_json(field, param->data, IN_DOCUMENT);
        char *document = json && !json_is_null(json) ? json_dup_compact(json) : NULL;
        json_decref(json);
        return sqlite3_bind_text(statement, index, document, -1, free);
    }
    }
}

/* Statements are kept, because preparing one takes longer than running most of ours. */
static sqlite3_stmt *prepare(struct db *db, const char *sql)
{
    size_t hash = 0;
    for (const char *at = sql; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    /* Each has a few places, or two that every job needs might keep replacing each other. */
    sqlite3_stmt **kept = NULL;
    for (size_t i = 0; i < PLACES_PER_STATEMENT; i++) {
        kept = &db->statements[(hash + i) % COUNT_OF(db->statements)];
        if (!*kept || string_is(sqlite3_sql(*kept), sql))
            break;
    }
    if (!*kept || !string_is(sqlite3_sql(*kept), sql)) {
        sqlite3_finalize(*kept);
        if (sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, kept, NULL))
            note_failure(db);
    }
    return *kept;
}

void db_visit(struct db *db, const char *sql, const struct param *params, row_visitor *visit,
              void *context)
{
    sqlite3_stmt *statement = db_failed(db) ? NULL : prepare(db, sql);
    if (!statement)
        return;
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i) + 1;
        struct param param = find_param(params, name);
        if (!param.data && !string_is(name, "now"))
            db_refuse(db, ERROR_SYSTEM, "A query lacks its parameter :%s.", name);
        else if (param.data ? bind_param(statement, i, &param)
                            : sqlite3_bind_int64(statement, i, clock_unix_ms()))
            note_failure(db);
    }
    while (!db_failed(db)) {
        int status = sqlite3_step(statement);
        if (status != SQLITE_ROW && status != SQLITE_DONE)
            note_failure(db);
        if (status != SQLITE_ROW || (visit && !visit(context, statement)))
            break;
    }
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

int64_t db_execute(struct db *db, const char *sql, const struct param *params)
{
    db_visit(db, sql, params, NULL, NULL);
    return db_failed(db) ? 0 : sqlite3_changes64(db->handle);
}

struct column {
    struct field field;
    bool is_seq;
    bool is_shared;
};

struct reader {
    struct db *db;
    const struct record_type *type;
    struct row_limit *limit;
    struct arena scratch;
    struct column *columns;
    void *record;      /* the row that is being read */
    struct map shared; /* by their text */
    struct text rows;  /* a list that grew in the arena would leave its old copies there */
};

/* A row that is one string, whatever its column is called. */
static const struct field string_fields[] = {{.name = "text", .type = FIELD_TEXT}, {0}};
static const struct record_type string_type = {.size = sizeof(char *), .fields = string_fields};

static struct column find_column(struct db *db, const struct record_type *type, const char *name)
{
    if (type == &string_type)
        return (struct column){.field = string_fields[0]};
    if (string_is(name, "*"))
        return (struct column){.field = {"document", .type = FIELD_EMBEDDED, .record = type}};
    struct column column = {find_field(type, name, strcspn(name, ":")), string_is(name, "seq"),
                            string_ends_with(name, ":shared")};
    if (!column.field.name && !column.is_seq)
        db_refuse(db, ERROR_SYSTEM, "A query has a column %s without a field.", name);
    return column;
}

/* Unlike record_from_json(), this leaves the fields alone that other columns have set. */
static void read_members(struct arena *arena, const struct record_type *type, void *record,
                         const json_t *object)
{
    for (const struct field *field = type->fields; field->name; field++) {
        if (field->type == FIELD_EMBEDDED)
            read_members(arena, field->record, (char *)record + field->offset, object);
        else
            field_from_json(arena, field, record, json_object_get(object, field->name));
    }
}

static void read_json(struct reader *reader, const struct column *column, const char *text)
{
    const struct field *field = &column->field;
    void *at = (char *)reader->record + field->offset;
    const struct value *known = column->is_shared ? map_find(reader->shared, text) : NULL;
    if (known) {
        *(struct map *)at = known->map;
        return;
    }
    struct db *db = reader->db;
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json)
        db_refuse(db, ERROR_SYSTEM, "The database holds a damaged value for %s.", field->name);
    else if (field->type == FIELD_EMBEDDED)
        read_members(db->arena, field->record, at, json);
    else
        field_from_json(db->arena, field, reader->record, json);
    json_decref(json);
    if (column->is_shared) {
        reader->shared.count %= MAX_SHARED_MAPS;
        LIST_ADD(&reader->scratch, &reader->shared,
                 {arena_strdup(&reader->scratch, text), value_of_map(*(struct map *)at)});
    }
}

static const char *column_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static void read_column(struct reader *reader, sqlite3_stmt *row, int index)
{
    const struct field *field = &reader->columns[index].field;
    void *at = (char *)reader->record + field->offset;
    if (field->type == FIELD_TEXT)
        *(const char **)at = arena_strdup(reader->db->arena, column_text(row, index));
    else if (field->type == FIELD_INTEGER)
        *(int64_t *)at = sqlite3_column_int64(row, index);
    else if (field->type == FIELD_NUMBER)
        *(double *)at = sqlite3_column_double(row, index);
    else if (field->type == FIELD_FLAG)
        *(bool *)at = sqlite3_column_int(row, index);
    else if (field->type == FIELD_ANSWER)
        *(enum answer *)at = sqlite3_column_int(row, index) ? ANSWER_YES : ANSWER_NO;
    else if (field->type == FIELD_CHOICE)
        *(int *)at = (int)larger(0, choice_find(field->choices, column_text(row, index)));
    else
        read_json(reader, &reader->columns[index], column_text(row, index));
}

static bool read_record(void *context, sqlite3_stmt *row)
{
    struct reader *reader = context;
    struct row_limit *limit = reader->limit;
    limit->more = limit->rows <= 0 || limit->bytes <= 0;
    if (limit->more)
        return false;
    limit->rows--;

    int count = sqlite3_column_count(row);
    if (!reader->columns) {
        reader->record = arena_alloc(&reader->scratch, 1, reader->type->size);
        reader->columns = ARENA_NEW(&reader->scratch, struct column, (size_t)count);
        for (int i = 0; i < count; i++)
            reader->columns[i] = find_column(reader->db, reader->type, sqlite3_column_name(row, i));
    }
    record_init(reader->type, reader->record);
    for (int i = 0; i < count; i++) {
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_TEXT)
            limit->bytes -= sqlite3_column_bytes(row, i);
        if (reader->columns[i].is_seq)
            limit->last_seq = sqlite3_column_int64(row, i);
        if (reader->columns[i].field.name && type != SQLITE_NULL)
            read_column(reader, row, i);
    }
    text_append(&reader->rows, reader->record, reader->type->size);
    return true;
}

struct records db_select_some(struct db *db, const struct record_type *type, const char *sql,
                              const struct param *params, struct row_limit *limit)
{
    struct reader reader = {.db = db, .type = type, .limit = limit};
    db_visit(db, sql, params, read_record, &reader);
    size_t bytes = db_failed(db) ? 0 : reader.rows.length;
    struct records records = {arena_alloc(db->arena, bytes, 1), .count = bytes / type->size};
    memcpy(records.items, text_get(&reader.rows), bytes);
    text_fini(&reader.rows);
    arena_fini(&reader.scratch);
    return records;
}

struct records db_select(struct db *db, const struct record_type *type, const char *sql,
                         const struct param *params)
{
    return db_select_some(db, type, sql, params,
                          &(struct row_limit){.rows = INT64_MAX, .bytes = INT64_MAX});
}

void *db_select_one(struct db *db, const struct record_type *type, const char *sql,
                    const struct param *params)
{
    struct records records =
        db_select_some(db, type, sql, params, &(struct row_limit){.rows = 1, .bytes = INT64_MAX});
    return records.count ? records.items : NULL;
}

static bool read_integer(void *integer, sqlite3_stmt *row)
{
    *(int64_t *)integer = sqlite3_column_int64(row, 0);
    return false;
}

int64_t db_select_integer(struct db *db, const char *sql, const struct param *params)
{
    int64_t integer = 0;
    db_visit(db, sql, params, read_integer, &integer);
    return integer;
}

struct strings db_select_strings(struct db *db, const char *sql, const struct param *params)
{
    return LIST_AS(strings, db_select(db, &string_type, sql, params));
}

const char *db_select_text(struct db *db, const char *sql, const struct param *params)
{
    const char *const *text = (const char *const *)db_select_one(db, &string_type, sql, params);
    return text ? *text : NULL;
}

#define RECORD struct figure
PRIVATE_RECORD_TYPE(figure_type, NULL, NULL) = {FIELD(name, 0), FIELD(value, 0), {0}};

struct figures db_select_figures(struct db *db, const char *sql, const struct param *params)
{
    return LIST_AS(figures, db_select(db, &figure_type, sql, params));
}

const char *db_forgive(struct db *db)
{
    if (db->error.kind != ERROR_NOT_FOUND && db->error.kind != ERROR_INVALID)
        return NULL;
    db->error.kind = ERROR_NONE;
    return arena_strdup(db->arena, db->error.detail);
}
