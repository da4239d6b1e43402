/* /compare/matrix */

#include "analysis/matrix.h"
#include "api/routes.h"
#include "api/selector.h"
#include "formats/matrix_table.h"
#include "store/history.h"
#include "store/selection.h"

#include <stdlib.h>

enum { MAX_COLUMNS = 256 };

/* Separated by commas; a backslash keeps the next character as it is. */
static json_t *split_columns(const char *text)
{
    json_t *items = json_array();
    struct text item = {0};
    for (const char *at = text;; at++) {
        if (*at && *at != ',') {
            at += *at == '\\' && at[1];
            text_append(&item, at, 1);
            continue;
        }
        json_array_append_new(items, json_string(text_get(&item)));
        text_fini(&item);
        if (!*at)
            return items;
    }
}

/* Runs of different machines never share a column. */
static void add_columns(json_t *columns, const struct selector *selector, const json_t *runs)
{
    json_t *by_machine = json_object();
    FOR_EACH_ITEM (run, i, runs) {
        const char *machine = json_get_text(run, "machine");
        if (!json_object_get(by_machine, machine))
            json_object_set_new(by_machine, machine, json_array());
        json_array_append(json_object_get(by_machine, machine), run);
    }
    if (!json_array_size(runs))
        json_array_append_new(columns, json_pack("{s:s, s:[]}", "name", selector->name, "runs"));
    const char *machine;
    json_t *own_runs;
    json_object_foreach (by_machine, machine, own_runs)
        json_array_append_new(columns,
                              json_pack("{s:o, s:O}", "name",
                                        string_is(selector->kind, "machine")
                                            ? json_string(machine)
                                            : json_sprintf("%s on %s", selector->name, machine),
                                        "runs", own_runs));
    json_decref(by_machine);
}

static int gather(struct call *call, struct db *db, const json_t *items, json_t *columns)
{
    FOR_EACH_ITEM (item, i, items) {
        struct selector selector = {0};
        int failed = selector_read(call, "columns", json_string_value(item), &selector);
        json_t *runs = failed ? NULL : selection_runs(db, selector.kind, selector.name);
        if (!failed)
            add_columns(columns, &selector, runs);
        json_decref(runs);
        free(selector.kind);
        if (failed)
            return -1;
        if (json_array_size(columns) > MAX_COLUMNS)
            return error_at(&call->error, ERROR_INVALID, "columns",
                            "A matrix has at most %d columns.", MAX_COLUMNS);
    }
    return 0;
}

int api_compare_matrix(struct call *call)
{
    const char *metric = call_read_metric(call);
    if (!metric)
        return -1;
    json_t *items = split_columns(json_get_text_or(call->request->query, "columns", ""));
    json_t *columns = json_array();
    struct db *db = store_read(call->service->store);
    json_t *matrix = gather(call, db, items, columns)
                         ? NULL
                         : matrix_of(columns, metric, (struct history_source){history_around, db});
    matrix = store_end_with(db, matrix, &call->error);
    json_decref(columns);
    json_decref(items);
    if (!matrix)
        return -1;
    return call_reply(call, matrix,
                      call->format == FORMAT_CSV        ? matrix_csv
                      : call->format == FORMAT_MARKDOWN ? matrix_markdown
                                                        : matrix_text);
}
