/* SQL with structs going in and coming out. Private to store/.
 *
 *     db_execute(db, "UPDATE jobs SET error = :error WHERE id = :id", BIND(id, error));
 *     struct job *job = db_select_one(db, &job_type, "SELECT id, state FROM ...", NULL);
 *
 * Parameters have names, and the first one with a name counts. A name that was not given fails the
 * transaction, except :now, which is the time in Unix milliseconds. Null and NaN are bound as NULL,
 * a choice as its name, text in its printable form unless it is VERBATIM, and lists, maps and
 * records as JSON.
 *
 * A column is read into the field of the same name, which may be in an embedded record. Lists, maps
 * and records are read from JSON. A column without a field fails the transaction, except `seq`.
 * Three kinds of name are special:
 *
 *     AS 'progress.samples_done'   a field of a nested record
 *     AS '*'                       a JSON object whose members are fields of the record itself
 *     AS 'conditions:shared'       a map that is parsed once for all the rows with the same text
 *
 * Results are in the transaction's arena. After a failure they are empty. */
#pragma once

#include "model/metric.h"
#include "store/store.h"

#include <pthread.h>
#include <sqlite3.h>

enum { DB_KEPT_STATEMENTS = 193, DB_BUSY_TIMEOUT_MS = 5000 };

struct db {
    sqlite3 *handle;
    sqlite3_stmt *statements[DB_KEPT_STATEMENTS]; /* by a hash of their text */
    struct error error;
    struct arena *arena;    /* of the transaction */
    struct arena own_arena; /* for the news, and for results outside a transaction */
    struct news news;
    struct index announced;
    bool has_freed_space; /* so the file is due to be cut to its new length */
    bool is_sparse;       /* so many pages are half empty that it is due to be rewritten */
    struct store *store;
    struct db *next_idle;
};

/* Never NULL: a failure is in its error. */
struct db *db_open(const char *path, int flags);
void db_close(struct db *db);
/* store/functions.c lists them. */
int db_add_functions(struct db *db);

/* In SQL these are pack() and unpack(). The second gives false for damaged bytes. */
void document_pack(struct text *out, const char *text, size_t length);
bool document_unpack(struct text *out, const void *packed, size_t length);
/* SQL for the document of the run with that seq, as JSON. */
#define RUN_DOCUMENT(seq)                                                                          \
    "unpack(coalesce((SELECT packed FROM run_documents WHERE run_seq = " seq "),"                  \
    " (SELECT packed FROM run_summaries WHERE run_seq = " seq ")))"

/* The column `medians` of a run. */
void medians_write(struct text *out, const struct run *run);
int64_t medians_position(const struct metric *metric);
/* Gives NaN for a metric that the run lacks, and false when only its document can tell. */
bool medians_read(const uint8_t *bytes, size_t length, int64_t position, const char *counter,
                  double *median);

struct param {
    struct field field;
    const void *data;
};

/* A flag beside those of fields. */
enum { AS_BLOB = 1 << 29 };

/* clang-format off */
/* The list lasts to the end of the block. Pass NULL for a statement without parameters. */
#define PARAMS(...) ((const struct param[]){__VA_ARGS__, {.data = NULL}})
/* A string, a number, a bool, or any other type that FIELD() takes. An enum is its number. */
#define PARAM(key, value) PARAM_WITH(key, value, 0)
/* A list of one to three variables, each under its own name. */
#define BIND(a, ...) PARAMS(PARAM(#a, a) __VA_OPT__(, BIND_SECOND(__VA_ARGS__)))
#define BIND_SECOND(b, ...) PARAM(#b, b) __VA_OPT__(, BIND_THIRD(__VA_ARGS__))
#define BIND_THIRD(c) PARAM(#c, c)
/* With NULLABLE, an integer that is NONE and a list whose `items` are NULL are bound as NULL. */
#define PARAM_WITH(key, value, field_flags)                                                        \
    {{.name = (key), .type = FIELD_TYPE_OF(PARAM_WIDENED(value)), .flags = (field_flags)},         \
     (__typeof__(PARAM_WIDENED(value))[]){value}}
/* A `struct text` as a BLOB. `text` must be an lvalue. */
#define PARAM_BYTES(key, text) {{.name = (key), .flags = AS_BLOB}, &(text)}
/* Every field of a record, each under its own name. */
#define PARAM_FIELDS(of, pointer) {{.type = FIELD_EMBEDDED, .record = (of)}, (pointer)}
/* A record as one JSON document. A NULL pointer is bound as NULL. */
#define PARAM_RECORD(key, of, pointer)                                                             \
    {{.name = (key), .type = FIELD_POINTER, .record = (of)}, (const void *[]){pointer}}
/* A list of records as a JSON array. `list` must be an lvalue. */
#define PARAM_RECORDS(key, of, list) {{.name = (key), .type = FIELD_RECORDS, .record = (of)}, &(list)}
/* All the parameters of another list, which may be NULL. */
#define PARAMS_OF(others) {{.type = FIELD_EMBEDDED}, (const struct param *[]){others}}
/* The texts of a map, verbatim and each under its own name. `map` must be an lvalue. */
#define PARAM_TEXTS(map) {{.type = FIELD_MAP}, &(map)}
#define PARAM_WIDENED(value)                                                                       \
    _Generic((value), char *: (const char *)0, void *: (const char *)0, int: INT64_C(0),           \
             unsigned: INT64_C(0), size_t: INT64_C(0), default: (value))
/* clang-format on */

/* Several statements without parameters. */
void db_script(struct db *db, const char *sql);
/* Gives the number of rows that an INSERT, UPDATE or DELETE changed. */
int64_t db_execute(struct db *db, const char *sql, const struct param *params);

/* Every row. LIST_AS() gives the list its type. */
struct records db_select(struct db *db, const struct record_type *type, const char *sql,
                         const struct param *params);
/* The first row, or NULL. */
void *db_select_one(struct db *db, const struct record_type *type, const char *sql,
                    const struct param *params);

struct row_limit {
    int64_t rows;
    int64_t bytes;    /* the list ends with the row whose text passes this */
    bool more;        /* set when a row was left out */
    int64_t last_seq; /* set from the column `seq` of the last row that was read */
};
struct records db_select_some(struct db *db, const struct record_type *type, const char *sql,
                              const struct param *params, struct row_limit *limit);

/* The first column of the first row, or 0. */
int64_t db_select_integer(struct db *db, const char *sql, const struct param *params);
/* The only column of the first row, or NULL. */
const char *db_select_text(struct db *db, const char *sql, const struct param *params);
/* The only column of every row. */
struct strings db_select_strings(struct db *db, const char *sql, const struct param *params);
/* The columns `name` and `value` of every row. */
struct figures db_select_figures(struct db *db, const char *sql, const struct param *params);

/* For more rows than are worth keeping. `visit` returns false to stop, and must not use `db`. */
typedef bool row_visitor(void *context, sqlite3_stmt *row);
void db_visit(struct db *db, const char *sql, const struct param *params, row_visitor *visit,
              void *context);

/* SQL for the labels that :q finds, and for whether it finds the series `s`, by its name or by the
 * label of one of its runs. */
#define FOUND_LABELS "(SELECT name FROM labels WHERE contains(name, :q))"
#define SERIES_IS_FOUND                                                                            \
    "(contains(s.name, :q) OR s.seq IN (SELECT series_seq FROM runs WHERE label IN " FOUND_LABELS  \
    "))"
/* SQL for the seq of the run that is the latest point of the series `s`. */
#define LATEST_POINT                                                                               \
    "(SELECT seq FROM runs WHERE series_seq = s.seq AND usable"                                    \
    " ORDER BY started_at DESC, seq DESC LIMIT 1)"
/* SQL for whether the change `c` counts when no metric is named: it is one of time, or its series
 * has no time. */
#define IS_MAIN_CHANGE                                                                             \
    "(c.metric = 'time' OR (SELECT median_ns IS NULL FROM runs WHERE id = c.run_id))"
/* SQL for when the run `r` began. Its column `started_at` is its place in its series. */
#define RUN_BEGAN "coalesce(r.measured_at, r.started_at)"
/* SQL for whether the commit of the job `j` is :commit. When no job has that very commit, it is
 * taken as a prefix. A run of a project's code has a commit of its own. */
#define COMMIT_MATCHES                                                                             \
    "j.commit_id BETWEEN :commit AND iif(EXISTS (SELECT 1 FROM jobs WHERE commit_id = :commit),"   \
    " :commit, :commit || char(1114111))"
#define OWN_COMMIT_MATCHES "commit_id BETWEEN :commit AND :commit || char(1114111)"
#define LABELLED_JOBS "SELECT j.seq FROM jobs j WHERE " COMMIT_MATCHES
#define JOBS_OF_COMMIT LABELLED_JOBS " UNION ALL SELECT job_seq FROM runs WHERE " OWN_COMMIT_MATCHES
#define RUNS_OF_COMMIT                                                                             \
    "SELECT seq FROM runs WHERE +commit_id IS NULL AND job_seq IN (" LABELLED_JOBS ")"             \
    " UNION ALL SELECT seq FROM runs WHERE " OWN_COMMIT_MATCHES
/* SQL for the name of the machine `m`, or else of the Slurm node that the job `j` is meant for. */
#define JOB_MACHINE_NAME "coalesce(m.name, j.route ->> 'node')"
/* Whether the job `j` is done only in part. An explanation needs only its two ends. */
#define JOB_PARTLY_DONE                                                                            \
    "(j.state = 'done' AND (j.error IS NOT NULL"                                                   \
    " OR EXISTS (SELECT 1 FROM jobs c WHERE c.parent_seq = j.seq AND +c.state <> 'done')"          \
    " OR EXISTS (SELECT 1 FROM runs WHERE +state <> 'done' AND job_seq IN"                         \
    "  (SELECT j.seq UNION ALL SELECT seq FROM jobs WHERE parent_seq = j.seq)"                     \
    "  AND (coalesce(j.inquiry, 'null') = 'null' OR label IN ('base', 'other')))))"
#define JOBS_AND_MACHINES " FROM jobs j LEFT JOIN machines m ON m.seq = j.machine_seq"
/* SQL for the running jobs of the machine `m`, as the end of a subquery, and for its state. */
#define MACHINE_JOBS                                                                               \
    " FROM jobs j INDEXED BY jobs_running WHERE j.state = 'running' AND j.machine_seq = m.seq)"
#define MACHINE_STATE_IF_BUSY(busy)                                                                \
    "CASE WHEN m.retired THEN 'retired' WHEN m.kind = 'imported' THEN 'imported'"                  \
    " WHEN m.offline_since IS NOT NULL THEN 'offline' WHEN m.drained THEN 'drained'"               \
    " WHEN " busy " THEN 'busy' ELSE 'idle' END AS state"
#define MACHINE_STATE MACHINE_STATE_IF_BUSY("EXISTS (SELECT 1" MACHINE_JOBS)
/* All that is stored of the machine `m`, but for its turn and the two long documents. */
#define MACHINE_COLUMNS                                                                            \
    "m.seq, m.id, m.name, m.kind, m.version, m.workers, m.drained, m.offline_since, m.platforms,"  \
    " m.offers, m.retired, m.own_name, m.key_digest, m.session_digest, m.instance"

/* A store has one, for store/roster.c. */
struct roster_cache {
    pthread_mutex_t lock;
    struct roster *roster;
};
struct roster_cache *store_roster_cache(const struct db *db);
/* Accepts NULL. */
void roster_release(void *released);

/* Opens a database, and refuses one that is damaged, not ours, or from a newer release. It writes
 * nothing. NULL means that the files were not fit to open; any other failure is in the result. */
struct db *migrate_open(const char *path, int flags, struct error *error);
/* 0 for a new database. */
int64_t migrate_version(struct db *db);
/* Brings the database up to the newest of the numbered files in schema/migrations/. */
void migrate_apply(struct db *db);
/* Rewrites the database without gaps, and so that it gives free pages back from then on. A failure
 * leaves it as it was, and is only logged. */
void migrate_compact(struct db *db);
/* Writes the database's header again, unchanged. */
void migrate_touch(struct db *db);
