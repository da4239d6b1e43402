/* /compare */

#include "analysis/comparison.h"
#include "analysis/pairing.h"
#include "api/routes.h"
#include "api/selector.h"
#include "base/suggest.h"
#include "formats/comparison_table.h"
#include "spec/value.h"
#include "store/history.h"
#include "store/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct query {
    struct selector base;
    struct selector other;
    const char *metric;
    double gate_percent; /* NaN without a gate */
    struct pairing_rule rule;
    json_t *values; /* of the varied setting */
};

static const struct setting *varied_setting(struct call *call, const char *name)
{
    const struct setting *setting =
        setting_find(string_is(name, "file_size") ? "file_sizes" : name);
    if (setting && !setting->of_job && !setting->replaces)
        return setting;
    json_t *known = json_array();
    for (setting = setting_table; !setting->of_job; setting++)
        if (!setting->replaces)
            json_array_append_new(known, json_string(setting->name));
    suggest_error(&call->error, ERROR_MALFORMED, "vary", name, "a setting of a case", known);
    json_decref(known);
    return NULL;
}

/* A name is taken as it is, since runs outlive the targets and runtimes that were configured. */
static json_t *varied_value(struct call *call, const struct setting *setting, char *text)
{
    json_t *input = json_string(string_trim(text));
    json_t *value = setting->type == TYPE_NAME
                        ? json_incref(input)
                        : value_parse(setting, input, "vary", NULL, &call->error);
    json_decref(input);
    return value;
}

static int read_vary(struct call *call, struct query *query, const char *text)
{
    char *copy = xstrdup(text);
    char *rest = copy;
    const char *name = strsep(&rest, ":");
    char *first = strsep(&rest, ",");
    if (!rest || strchr(rest, ','))
        error_at(&call->error, ERROR_MALFORMED, "vary",
                 "vary must be SETTING:BASE,OTHER, such as runtime:node,go.");
    else
        query->rule.varied = varied_setting(call, name);
    if (query->rule.varied)
        query->values = json_pack("[o, o]", varied_value(call, query->rule.varied, first),
                                  varied_value(call, query->rule.varied, rest));
    free(copy);
    query->rule.base_value = json_array_get(query->values, 0);
    query->rule.other_value = json_array_get(query->values, 1);
    return query->values ? 0 : -1;
}

static int read_gate(struct call *call, struct query *query)
{
    const char *text = call_parameter(call, "gate_percent");
    char *end = NULL;
    query->gate_percent = text ? strtod(text, &end) : NAN;
    if (text &&
        (end == text || *end || !(query->gate_percent >= 0 && query->gate_percent < INFINITY)))
        return error_at(&call->error, ERROR_MALFORMED, "gate_percent",
                        "gate_percent must be a number from 0 up, such as 5.");
    return 0;
}

static int read_query(struct call *call, struct query *query)
{
    const char *base = call_parameter(call, "base");
    const char *other = call_parameter(call, "other");
    const char *vary = call_parameter(call, "vary");
    query->metric = call_read_metric(call);
    if (!query->metric || selector_read(call, "base", base, &query->base) ||
        selector_read(call, "other", vary && !other ? base : other, &query->other) ||
        (vary && read_vary(call, query, vary)) || read_gate(call, query))
        return -1;
    query->rule.any_two = string_is(query->base.kind, "run") && string_is(query->other.kind, "run");
    return 0;
}

static json_t *compare(struct call *call, const struct query *query)
{
    struct db *db = store_read(call->service->store);
    json_t *base = selection_runs(db, query->base.kind, query->base.name);
    json_t *other = selection_runs(db, query->other.kind, query->other.name);
    json_t *matching = pairing_match(base, other, &query->rule);
    json_t *comparison =
        comparison_of(matching, query->metric, (struct history_source){history_around, db});
    json_decref(matching);
    json_decref(other);
    json_decref(base);
    return store_end_with(db, comparison, &call->error);
}

int api_compare(struct call *call)
{
    struct query query = {0};
    json_t *comparison = read_query(call, &query) ? NULL : compare(call, &query);
    if (comparison && !isnan(query.gate_percent)) {
        json_t *failures = comparison_gate_failures(comparison, query.gate_percent);
        bool passed = !json_array_size(failures);
        call->reply.status = passed ? 200 : 409;
        json_object_set_new(comparison, "gate",
                            json_pack("{s:o, s:b, s:o}", "percent", json_figure(query.gate_percent),
                                      "passed", passed, "failures", failures));
    }
    free(query.base.kind);
    free(query.other.kind);
    json_decref(query.values);
    if (!comparison)
        return -1;
    return call_reply(call, comparison,
                      call->format == FORMAT_CSV        ? comparison_csv
                      : call->format == FORMAT_MARKDOWN ? comparison_markdown
                                                        : comparison_text);
}
