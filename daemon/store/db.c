#include "store/db.h"

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUSY_TIMEOUT_MS = 5000 };

struct db *db_open(const char *path, int flags)
{
    struct db *db = xcalloc(1, sizeof *db);
    if (sqlite3_open_v2(path, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        db_note_failure(db);
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    db_script(db, "PRAGMA temp_store = MEMORY");
    return db;
}

void db_close(struct db *db)
{
    for (size_t i = 0; i < COUNT_OF(db->statements); i++)
        sqlite3_finalize(db->statements[i]);
    sqlite3_close(db->handle);
    json_decref(db->news);
    free(db);
}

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

void db_note_failure(struct db *db)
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

void db_announce(struct db *db, const char *id)
{
    if (id)
        json_object_set_new(db->news, id, json_true());
}

void db_script(struct db *db, const char *sql)
{
    if (!db_failed(db) && sqlite3_exec(db->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        db_note_failure(db);
}

static int bind(sqlite3_stmt *statement, int index, const json_t *value)
{
    if (!value || json_is_null(value))
        return sqlite3_bind_null(statement, index);
    if (json_is_string(value))
        return sqlite3_bind_text(statement, index, json_string_value(value), -1, SQLITE_STATIC);
    if (json_is_real(value))
        return sqlite3_bind_double(statement, index, json_real_value(value));
    if (json_is_integer(value))
        return sqlite3_bind_int64(statement, index, json_integer_value(value));
    if (json_is_boolean(value))
        return sqlite3_bind_int(statement, index, json_is_true(value));
    return sqlite3_bind_text(statement, index, json_dup_compact(value), -1, free);
}

static json_t *column_value(sqlite3_stmt *statement, int column, const char *form)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return json_null();
    if (string_is(form, ":time"))
        return json_time(sqlite3_column_int64(statement, column));
    if (string_is(form, ":flag"))
        return json_boolean(sqlite3_column_int(statement, column));
    if (type == SQLITE_INTEGER)
        return json_integer(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return json_figure(sqlite3_column_double(statement, column));
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return string_is(form, ":json") ? json_loads(text, JSON_DECODE_ANY, NULL) : json_string(text);
}

static json_t *read_row(struct db *db, sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        const char *name = sqlite3_column_name(statement, column);
        size_t length = strcspn(name, ":");
        if (json_object_setn_new(row, name, length, column_value(statement, column, name + length)))
            db_refuse(db, ERROR_SYSTEM, "The database holds a damaged value for %s.", name);
    }
    return row;
}

/* Preparing a statement takes longer than running most of ours. */
static int prepare(struct db *db, const char *sql, sqlite3_stmt **statement)
{
    size_t hash = 0;
    for (const char *at = sql; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    sqlite3_stmt **kept = &db->statements[hash % COUNT_OF(db->statements)];
    int status = SQLITE_OK;
    if (!*kept || !string_is(sqlite3_sql(*kept), sql)) {
        sqlite3_finalize(*kept);
        status = sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, kept, NULL);
    }
    *statement = *kept;
    return status;
}

static void visit_until(struct db *db, const char *sql, json_t *parameters,
                        void (*visit)(void *context, sqlite3_stmt *row), void *context,
                        const bool *enough)
{
    sqlite3_stmt *statement = NULL;
    int status = db_failed(db) ? SQLITE_DONE : prepare(db, sql, &statement);
    for (int i = 1; status == SQLITE_OK && i <= sqlite3_bind_parameter_count(statement); i++)
        status = bind(statement, i,
                      json_object_get(parameters, sqlite3_bind_parameter_name(statement, i) + 1));
    if (status == SQLITE_OK)
        while (!*enough && (status = sqlite3_step(statement)) == SQLITE_ROW)
            visit(context, statement);
    if (status != SQLITE_DONE && !*enough)
        db_note_failure(db);
    if (statement) {
        sqlite3_reset(statement);
        sqlite3_clear_bindings(statement);
    }
    json_decref(parameters);
}

void db_each(struct db *db, const char *sql, json_t *parameters,
             void (*visit)(void *context, sqlite3_stmt *row), void *context)
{
    visit_until(db, sql, parameters, visit, context, &(bool){false});
}

struct collection {
    struct db *db;
    json_t *rows;
    int64_t bytes_left;
    bool full;
};

static void collect_row(void *context, sqlite3_stmt *row)
{
    struct collection *collection = context;
    collection->full = collection->bytes_left <= 0;
    if (collection->full)
        return;
    for (int column = 0; column < sqlite3_column_count(row); column++)
        if (sqlite3_column_type(row, column) == SQLITE_TEXT)
            collection->bytes_left -= sqlite3_column_bytes(row, column);
    json_array_append_new(collection->rows, read_row(collection->db, row));
}

json_t *db_rows_within(struct db *db, const char *sql, json_t *parameters, int64_t bytes,
                       bool *more)
{
    struct collection collection = {db, json_array(), bytes, false};
    visit_until(db, sql, parameters, collect_row, &collection, &collection.full);
    if (db_failed(db))
        json_array_clear(collection.rows);
    if (more)
        *more = collection.full && !db_failed(db);
    return collection.rows;
}

json_t *db_rows(struct db *db, const char *sql, json_t *parameters)
{
    return db_rows_within(db, sql, parameters, INT64_MAX, NULL);
}

json_t *db_row(struct db *db, const char *sql, json_t *parameters)
{
    json_t *rows = db_rows(db, sql, parameters);
    json_t *row = json_incref(json_array_get(rows, 0));
    json_decref(rows);
    return row;
}

json_t *db_values(struct db *db, const char *sql, json_t *parameters)
{
    json_t *rows = db_rows(db, sql, parameters);
    FOR_EACH_ITEM (row, i, rows)
        json_array_set(rows, i, json_object_iter_value(json_object_iter(row)));
    return rows;
}

int64_t db_integer(struct db *db, const char *sql, json_t *parameters)
{
    json_t *row = db_row(db, sql, parameters);
    int64_t value = json_integer_value(json_object_iter_value(json_object_iter(row)));
    json_decref(row);
    return value;
}

void db_run(struct db *db, const char *sql, json_t *parameters)
{
    json_decref(db_rows(db, sql, parameters));
}

json_t *db_with_id(const char *id)
{
    return json_pack("{s:o}", "id", json_printable(id));
}

json_t *db_with_now(json_t *parameters)
{
    json_set_integer(parameters, "now", clock_unix_ms());
    return parameters;
}
