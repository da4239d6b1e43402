/* /compare and /compare/matrix */

#include "analysis/groups.h"
#include "api/routes.h"
#include "formats/formats.h"
#include "hub/history.h"
#include "spec/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 256 };

/* KIND:NAME, which names a side of a comparison. */
struct selector {
    enum selection_kind kind;
    const char *name;
};

static int read_selector(struct call *call, const char *parameter, const char *text,
                         struct selector *selector)
{
    char *name = arena_strdup(call->arena, text);
    const char *kind = strsep(&name, ":");
    if (!name || !*name)
        return error_at(&call->error, ERROR_MALFORMED, parameter,
                        "%s must be run:ID, job:ID, machine:NAME, platform:TAG or baseline:NAME.",
                        parameter);
    *selector = (struct selector){choice_find(selection_kind_names, kind), name};
    return call_check_word(call, parameter, kind, "a thing to compare",
                           choice_names(call->arena, selection_kind_names));
}

/* A name is taken as it is, since runs outlive the targets and runtimes that were configured. */
static int read_varied_value(struct call *call, const struct setting *setting, char *text,
                             struct value *value)
{
    *value = value_of_text(string_trim(text));
    if (setting->type == TYPE_NAME)
        return 0;
    return setting_parse(call->arena, setting, *value, "vary", NULL, value, &call->error);
}

static int read_vary(struct call *call, struct pairing_rule *rule, const char *text)
{
    char *rest = arena_strdup(call->arena, text);
    const char *name = strsep(&rest, ":");
    char *first = strsep(&rest, ",");
    if (!rest || strchr(rest, ','))
        return error_at(&call->error, ERROR_MALFORMED, "vary",
                        "vary must be SETTING:BASE,OTHER, such as runtime:node,go.");
    rule->varied = setting_find(string_is(name, "file_size") ? "file_sizes" : name);
    if (!rule->varied || rule->varied->of_job || rule->varied->replaces) {
        struct strings known = {0};
        for (const struct setting *setting = case_settings(); setting->name; setting++)
            if (!setting->replaces)
                LIST_ADD(call->arena, &known, setting->name);
        return suggest_error(&call->error, ERROR_MALFORMED, "vary", name, "a setting of a case",
                             known);
    }
    if (read_varied_value(call, rule->varied, first, &rule->base_value))
        return -1;
    return read_varied_value(call, rule->varied, rest, &rule->other_value);
}

int api_compare(struct call *call)
{
    const char *base_text = call_parameter(call, "base");
    const char *other_text = call_parameter(call, "other");
    const char *vary = call_parameter(call, "vary");
    const struct metric *metric = call_read_metric(call);
    struct selector base = {0};
    struct selector other = {0};
    struct pairing_rule rule = {0};
    if (!metric || read_selector(call, "base", base_text, &base) ||
        read_selector(call, "other", vary && !other_text ? base_text : other_text, &other) ||
        (vary && read_vary(call, &rule, vary)))
        return -1;
    const char *gate = call_parameter(call, "gate_percent");
    char *end = NULL;
    double percent = gate ? strtod(gate, &end) : 0;
    if (gate && (end == gate || *end || !(percent >= 0 && percent < INFINITY)))
        return error_at(&call->error, ERROR_MALFORMED, "gate_percent",
                        "gate_percent must be a number from 0 up, such as 5.");
    rule.any_two = base.kind == SELECT_RUN && other.kind == SELECT_RUN;
    struct db *db = call_begin_read(call);
    struct runs base_runs = selection_runs(db, base.kind, base.name);
    struct runs other_runs = selection_runs(db, other.kind, other.name);
    struct pairing pairing = pairing_match(call->arena, base_runs, other_runs, &rule);
    struct comparison comparison =
        comparison_of(call->arena, &pairing, metric, (struct history_source){history_around, db});
    if (call_commit(call))
        return -1;
    if (gate) {
        comparison.gate = comparison_gate(call->arena, &comparison, percent);
        call->reply.status = comparison.gate->passed ? 200 : 409;
    }
    if (call->format == FORMAT_JSON)
        return call_reply(call, &comparison_type, &comparison, NULL);
    struct text *out = call_begin_reply(call);
    if (call->format == FORMAT_CSV)
        comparison_csv(out, &comparison);
    else
        comparison_report((struct report){out, call->format == FORMAT_MARKDOWN}, &comparison);
    return 0;
}

/* Separated by commas; a backslash keeps the next character as it is. */
static struct strings split_columns(struct arena *arena, const char *text)
{
    struct strings items = {0};
    struct text item = {0};
    for (const char *at = text ? text : "";; at++) {
        if (*at && *at != ',') {
            at += *at == '\\' && at[1];
            text_append(&item, at, 1);
            continue;
        }
        LIST_ADD(arena, &items, arena_take_text(arena, &item));
        if (!*at)
            return items;
    }
}

/* Runs of different machines never share a column. */
static void add_columns(struct arena *arena, struct matrix_columns *columns,
                        struct selector selector, struct runs runs)
{
    if (!runs.count)
        LIST_ADD(arena, columns, {.name = selector.name});
    struct groups machines = {0};
    for (size_t i = 0; i < runs.count; i++)
        groups_add(arena, &machines, runs.items[i].machine, i);
    FOR_EACH (machine, machines.list) {
        struct matrix_column *column = LIST_ADD(arena, columns, {.name = (*machine)->name});
        if (selector.kind != SELECT_MACHINE)
            column->name = arena_printf(arena, "%s on %s", selector.name, column->name);
        FOR_EACH (position, (*machine)->positions)
            LIST_ADD(arena, &column->runs, &runs.items[*position]);
    }
}

int api_compare_matrix(struct call *call)
{
    const struct metric *metric = call_read_metric(call);
    if (!metric)
        return -1;
    struct db *db = call_begin_read(call);
    struct strings items = split_columns(call->arena, call_parameter(call, "columns"));
    struct matrix_columns columns = {0};
    for (size_t i = 0; i < items.count && !call->error.kind; i++) {
        struct selector side = {0};
        if (read_selector(call, "columns", items.items[i], &side) == 0)
            add_columns(call->arena, &columns, side, selection_runs(db, side.kind, side.name));
        if (columns.count > MAX_COLUMNS)
            error_at(&call->error, ERROR_INVALID, "columns", "A matrix has at most %d columns.",
                     MAX_COLUMNS);
    }
    struct history_source history = {history_around, db};
    const struct matrix *matrix =
        call->error.kind ? NULL : matrix_of(call->arena, columns, metric, history);
    if (call_commit(call) || !matrix)
        return -1;
    if (call->format == FORMAT_JSON)
        return call_reply(call, &matrix_type, matrix, NULL);
    struct text *out = call_begin_reply(call);
    if (call->format == FORMAT_CSV)
        matrix_csv(out, matrix);
    else
        matrix_report((struct report){out, call->format == FORMAT_MARKDOWN}, matrix);
    return 0;
}
