/* benchd's own SQL functions. */
#include "model/metric.h"
#include "store/db.h"
#include "store/search.h"

#include <math.h>
#include <stdlib.h>

static const char *text_of(sqlite3_value *argument)
{
    return (const char *)sqlite3_value_text(argument);
}

static struct run run_in(struct arena *arena, sqlite3_value *document)
{
    struct run run;
    const char *text = text_of(document);
    record_parse(arena, &run_type, &run, text, (size_t)sqlite3_value_bytes(document));
    return run;
}

/* pack(text) */
static void pack(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_TEXT(packed);
    const char *text = text_of(arguments[0]);
    document_pack(&packed, text, (size_t)sqlite3_value_bytes(arguments[0]));
    sqlite3_result_blob64(context, packed.data, packed.length, SQLITE_TRANSIENT);
}

/* unpack(blob) */
static void unpack(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_TEXT(text);
    const void *packed = sqlite3_value_blob(arguments[0]);
    if (document_unpack(&text, packed, (size_t)sqlite3_value_bytes(arguments[0])))
        sqlite3_result_text(context, text_release(&text), -1, free);
    else
        sqlite3_result_error_code(context, SQLITE_CORRUPT);
}

/* medians_in(document) */
static void medians_in(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_ARENA(arena);
    LOCAL_TEXT(medians);
    struct run run = run_in(&arena, arguments[0]);
    medians_write(&medians, &run);
    sqlite3_result_blob64(context, medians.data, medians.length, SQLITE_TRANSIENT);
}

/* median_among(medians, position, counter) gives 'none' for a metric that the run lacks, and NULL
 * when only its document can tell. */
static void median_among(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const uint8_t *medians = sqlite3_value_blob(arguments[0]);
    double median;
    if (medians_read(medians, (size_t)sqlite3_value_bytes(arguments[0]),
                     sqlite3_value_int64(arguments[1]), text_of(arguments[2]), &median) &&
        !isfinite(median))
        sqlite3_result_text(context, "none", -1, SQLITE_STATIC);
    else
        sqlite3_result_double(context, median);
}

/* median_in(document, metric) */
static void median_in(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_ARENA(arena);
    struct run run = run_in(&arena, arguments[0]);
    const struct metric *metric = metric_find(&arena, text_of(arguments[1]));
    sqlite3_result_double(context, metric ? metric_median(metric, &run) : NAN);
}

/* interval_in(document, metric) gives an estimate. A metric of NULL is the main one. */
static void interval_in(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_ARENA(arena);
    LOCAL_TEXT(json);
    struct run run = run_in(&arena, arguments[0]);
    const struct metric *metric = metric_find(&arena, text_of(arguments[1]));
    struct estimate estimate = metric_estimate(metric ? metric : metric_main(&arena, &run), &run);
    text_add_record(&json, &estimate_type, &estimate, IN_DOCUMENT);
    sqlite3_result_text(context, text_get(&json), -1, SQLITE_TRANSIENT);
}

/* is_main_line(project, branch) */
static void is_main_line(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct projects *projects = store_projects(sqlite3_user_data(context));
    sqlite3_result_int(
        context, projects_is_main_line(projects, text_of(arguments[0]), text_of(arguments[1])));
}

/* commit_url(project, commit) */
static void commit_url(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_ARENA(arena);
    const char *url = projects_commit_url(&arena, store_projects(sqlite3_user_data(context)),
                                          text_of(arguments[0]), text_of(arguments[1]));
    sqlite3_result_text(context, url, -1, SQLITE_TRANSIENT);
}

/* contains(text, part) ignores case, which SQLite's own functions do only for ASCII. */
static void contains(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const char *text = text_of(arguments[0]);
    const char *part = text_of(arguments[1]);
    sqlite3_result_int(context, text && part && search_finds(text, part));
}

int db_add_functions(struct db *db)
{
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"medians_in", 1, medians_in},   {"median_in", 2, median_in},
        {"interval_in", 2, interval_in}, {"is_main_line", 2, is_main_line},
        {"commit_url", 2, commit_url},   {"pack", 1, pack},
        {"unpack", 1, unpack},           {"median_among", 3, median_among},
        {"contains", 2, contains},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(db->handle, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, db, functions[i].call, NULL,
                                    NULL) != SQLITE_OK)
            return -1;
    return 0;
}
