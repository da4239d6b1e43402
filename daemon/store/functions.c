/* benchd's own SQL functions. */
#include "model/metric.h"
#include "store/db.h"

#include <math.h>
#include <string.h>

/* A run may have any number of counters. Those past this many are read from its document. */
enum { MAX_MEDIANS = 100 };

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

static const char *key_of(struct arena *arena, const struct metric *metric)
{
    return metric->is_counter ? arena_printf(arena, COUNTER_PREFIX "%s", metric->figure)
                              : metric->name;
}

const char *medians_path(struct arena *arena, const struct metric *metric)
{
    const char *key = key_of(arena, metric);
    return strpbrk(key, "\"\\") ? NULL : arena_printf(arena, "$.\"%s\"", key);
}

int64_t medians_position(const struct metric *metric)
{
    return metric->is_counter ? INT64_MAX : metric - metric_table;
}

struct map medians_of(struct arena *arena, const struct run *run)
{
    struct map medians = {0};
    LIST_ADD(arena, &medians, {"known", value_of_integer((int64_t)metric_names(arena).count)});
    struct metric_list list = metrics_of_run(arena, run);
    FOR_EACH (metric, list)
        if (*metric != DEFAULT_METRIC && medians.count <= MAX_MEDIANS)
            LIST_ADD(arena, &medians,
                     {key_of(arena, *metric), value_of_number(metric_median(*metric, run))});
    return medians;
}

/* medians_in(document) */
static void medians_in(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_ARENA(arena);
    LOCAL_TEXT(json);
    struct run run = run_in(&arena, arguments[0]);
    text_add_value(&json, value_of_map(medians_of(&arena, &run)), false);
    sqlite3_result_text(context, text_get(&json), -1, SQLITE_TRANSIENT);
}

/* median_in(document, metric) */
static void median_in(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_ARENA(arena);
    struct run run = run_in(&arena, arguments[0]);
    const struct metric *metric = metric_find(&arena, text_of(arguments[1]));
    sqlite3_result_double(context, metric ? metric_median(metric, &run) : NAN);
}

/* interval_in(document, metric) gives an object with ci_low and ci_high. */
static void interval_in(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    LOCAL_ARENA(arena);
    LOCAL_TEXT(json);
    struct run run = run_in(&arena, arguments[0]);
    const struct metric *metric = metric_find(&arena, text_of(arguments[1]));
    struct estimate estimate = metric_estimate(metric ? metric : DEFAULT_METRIC, &run);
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

int db_add_functions(struct db *db)
{
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"medians_in", 1, medians_in},   {"median_in", 2, median_in},
        {"interval_in", 2, interval_in}, {"is_main_line", 2, is_main_line},
        {"commit_url", 2, commit_url},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(db->handle, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, db, functions[i].call, NULL,
                                    NULL) != SQLITE_OK)
            return -1;
    return 0;
}
