/* /compare, /compare/matrix and /compare/fleet, and a job's `against`. */

#include "analysis/groups.h"
#include "api/routes.h"
#include "formats/formats.h"
#include "hub/history.h"
#include "hub/sides.h"
#include "spec/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 512 };

/* KIND:NAME */
static int read_selector(struct call *call, const char *parameter, const char *text,
                         struct selector *selector)
{
    char *name = arena_strdup(call->arena, text);
    const char *kind = strsep(&name, ":");
    if (!name || !*name)
        return error_at(&call->error, ERROR_MALFORMED, parameter,
                        "%s must be run:ID, job:ID, machine:NAME, platform:TAG, baseline:NAME, "
                        "branch:NAME or commit:ID.",
                        parameter);
    *selector = (struct selector){choice_find(selection_kind_names, kind), name,
                                  .project = call_filled_parameter(call, "project")};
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

static int read_gate(struct call *call, struct comparison_request *request)
{
    const char *text = call_parameter(call, "gate_percent");
    struct gate_rule *rule = ARENA_NEW(call->arena, struct gate_rule, 1);
    if (call_read_flag(call, "strict", &rule->strict))
        return -1;
    if (!text)
        return rule->strict
                   ? error_at(&call->error, ERROR_MALFORMED, "strict", "strict needs gate_percent.")
                   : 0;
    char *end;
    rule->percent = strtod(text, &end);
    if (end == text || *end || !(rule->percent >= 0 && rule->percent < INFINITY))
        return error_at(&call->error, ERROR_MALFORMED, "gate_percent",
                        "gate_percent must be a number from 0 up, such as 5.");
    request->gate = rule;
    return 0;
}

int api_read_against(struct call *call, struct comparison_request *request)
{
    const char *against = call_parameter(call, "against");
    *request = (struct comparison_request){0};
    if (call_read_metrics(call, &request->metrics) || read_gate(call, request) ||
        call_read_flag(call, "any_processors", &request->rule.any_processors))
        return -1;
    return against ? read_selector(call, "against", against, &request->base) : 0;
}

int api_check_gate(struct call *call, bool has_revisions)
{
    if (has_revisions || call_parameter(call, "against") || !call_parameter(call, "gate_percent"))
        return 0;
    return error_at(&call->error, ERROR_MALFORMED, "against",
                    "gate_percent needs something to compare with, such as against=branch:main.");
}

int api_compare(struct call *call)
{
    const char *base = call_parameter(call, "base");
    const char *other = call_parameter(call, "other");
    const char *vary = call_parameter(call, "vary");
    struct comparison_request request = {0};
    if (call_read_metrics(call, &request.metrics) ||
        read_selector(call, "base", base, &request.base) ||
        read_selector(call, "other", vary && !other ? base : other, &request.other) ||
        (vary && read_vary(call, &request.rule, vary)) || read_gate(call, &request) ||
        call_read_flag(call, "any_processors", &request.rule.any_processors))
        return -1;
    const struct comparison *comparison = sides_compare(call_begin_read(call), request);
    if (call_commit(call))
        return -1;
    if (comparison->gate && !comparison->gate->passed)
        call->reply.status = 409;
    if (call->format == FORMAT_JSON)
        return call_reply(call, &comparison_type, comparison, NULL);
    struct text *out = call_begin_reply(call);
    if (call->format == FORMAT_CSV)
        comparison_csv(out, comparison);
    else
        comparison_report(call_begin_report(call), comparison);
    return 0;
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

/* Where two jobs ran on the same machines, the question is what changed on each. The first side has
 * the first `base_count` columns. */
static void pair_machines(struct matrix_columns columns, size_t base_count)
{
    bool paired = false;
    for (size_t i = base_count; base_count > 1 && i < columns.count; i++) {
        struct matrix_column *column = &columns.items[i];
        for (size_t base = 0; column->runs.count && base < base_count; base++) {
            if (!string_is(column->runs.items[0]->machine,
                           columns.items[base].runs.items[0]->machine))
                continue;
            column->against = base;
            paired = true;
        }
    }
    for (size_t base = 0; paired && base < base_count; base++)
        columns.items[base].against = base;
}

int api_compare_matrix(struct call *call)
{
    const struct metric *metric = call_read_metric(call);
    bool any_processors = false;
    if (!metric || call_read_flag(call, "any_processors", &any_processors))
        return -1;
    struct db *db = call_begin_read(call);
    struct strings items = call_read_list(call, "columns");
    struct matrix_columns columns = {0};
    size_t base_count = 0;
    for (size_t i = 0; i < items.count && !call->error.kind; i++) {
        struct selector side = {0};
        if (read_selector(call, "columns", items.items[i], &side) == 0)
            add_columns(call->arena, &columns, side, sides_read(db, side));
        base_count = i ? base_count : columns.count;
        if (columns.count > MAX_COLUMNS)
            error_at(&call->error, ERROR_INVALID, "columns", "A matrix has at most %d columns.",
                     MAX_COLUMNS);
    }
    pair_machines(columns, base_count);
    struct history_source history = {history_around, db};
    const struct matrix *matrix =
        call->error.kind
            ? NULL
            : matrix_of(call->arena, columns, call_parameter(call, "metric") ? metric : NULL,
                        history, any_processors);
    if (call_commit(call) || !matrix)
        return -1;
    if (call->format == FORMAT_JSON)
        return call_reply(call, &matrix_type, matrix, NULL);
    struct text *out = call_begin_reply(call);
    if (call->format == FORMAT_CSV)
        matrix_csv(out, matrix);
    else
        matrix_report(call_begin_report(call), matrix);
    return 0;
}

int api_compare_fleet(struct call *call)
{
    const char *platform = call_filled_parameter(call, "platform");
    const char *job = call_filled_parameter(call, "job");
    struct metric_choice metrics;
    if (!platform == !job)
        return error_at(&call->error, ERROR_MALFORMED, "platform",
                        "Name the fleet by either platform=TAG or job=ID.");
    if (call_read_metrics(call, &metrics))
        return -1;
    struct selector selector = {job ? SELECT_JOB : SELECT_PLATFORM, job ? job : platform,
                                .project = call_filled_parameter(call, "project")};
    struct runs runs = sides_read(call_begin_read(call), selector);
    if (call_commit(call))
        return -1;
    struct fleet fleet = fleet_of(call->arena, runs, metrics);
    if (call->format == FORMAT_JSON)
        return call_reply(call, &fleet_type, &fleet, NULL);
    struct text *out = call_begin_reply(call);
    if (call->format == FORMAT_CSV)
        fleet_csv(out, &fleet);
    else
        fleet_report(call_begin_report(call), &fleet);
    return 0;
}
