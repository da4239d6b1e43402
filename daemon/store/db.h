/* SQL with JSON going in and coming out. Private to store/.
 *
 * Parameters are named (:name) and taken from an object, which the call consumes; objects and lists
 * are bound as JSON text. Each row becomes an object. A column named "x:json" is parsed, "x:time"
 * turns Unix milliseconds into RFC 3339, and "x:flag" becomes true or false. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <sqlite3.h>

enum { DB_KEPT_STATEMENTS = 97 };

struct db {
    sqlite3 *handle;
    sqlite3_stmt *statements[DB_KEPT_STATEMENTS]; /* by a hash of their text */
    struct error error;
    json_t *news; /* of the writer: ids, as keys */
    struct store *store;
    struct db *next_idle;
};

/* Never NULL: a failure is in its error. */
struct db *db_open(const char *path, int flags);
void db_close(struct db *db);

bool db_failed(const struct db *db);
/* Records SQLite's latest error, unless an earlier one stands. */
void db_note_failure(struct db *db);
/* Fails the transaction for a reason of ours. */
void db_refuse(struct db *db, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Names a job or a machine to the store's listener, once the transaction is committed. */
void db_announce(struct db *db, const char *id);

void db_script(struct db *db, const char *sql);
/* For more rows than are worth turning into JSON. `visit` must not use the database. */
void db_each(struct db *db, const char *sql, json_t *parameters,
             void (*visit)(void *context, sqlite3_stmt *row), void *context);
/* Never NULL. */
json_t *db_rows(struct db *db, const char *sql, json_t *parameters);
/* Ends with the row whose text passes `bytes`. `more`, if given, says whether that left any out. */
json_t *db_rows_within(struct db *db, const char *sql, json_t *parameters, int64_t bytes,
                       bool *more);
/* The first row, or NULL. */
json_t *db_row(struct db *db, const char *sql, json_t *parameters);
/* The first column of every row. */
json_t *db_values(struct db *db, const char *sql, json_t *parameters);
/* The first column of the first row, or 0. */
int64_t db_integer(struct db *db, const char *sql, json_t *parameters);
void db_run(struct db *db, const char *sql, json_t *parameters);
json_t *db_with_id(const char *id);
/* Adds :now, and gives `parameters` back. */
json_t *db_with_now(json_t *parameters);
