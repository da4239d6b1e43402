/* BRIDGE */
#include "runner/admission.h"
#include "runner/estimate.h"
#include "runner/slots.h"

static struct slots_options old;

static void on_progress(void *context, const struct assignment *assignment,
                        const struct progress *progress)
{
    json_t *claim = record_to_json(&attempt_type, &assignment->attempt, IN_MESSAGE);
    json_set_text(claim, "parent", assignment->parent);
    json_t *json = record_to_json(&progress_type, progress, IN_MESSAGE);
    json_copy_member(json, json, "case");
    old.progress(context, claim, json);
    json_decref(claim);
}

static void on_finished(void *context, const struct job_result *result,
                        const struct cancel_token *stopping)
{
    json_t *json = record_to_json(&job_result_type, result, IN_MESSAGE);
    old.finished(context, json, stopping);
    json_decref(json);
}

struct slots *slots_create(const struct slots_options *options, struct error *error)
{
    old = *options;
    return slots_create_typed(
        &(struct slots_options_typed){old.host, old.slots, on_progress, on_finished, old.context},
        error);
}

json_t *slots_dup_holding(struct slots *slots)
{
    struct arena arena = {0};
    struct attempts holding = slots_holding(&arena, slots);
    json_t *list = json_array();
    FOR_EACH (held, holding)
        json_array_append_new(list, record_to_json(&attempt_type, held, IN_MESSAGE));
    arena_fini(&arena);
    return list;
}

void slots_obey(struct slots *slots, const json_t *json)
{
    struct arena arena = {0};
    struct orders orders;
    record_from_json(&arena, &orders_type, &orders, json);
    slots_obey_typed(slots, &orders);
    arena_fini(&arena);
}

json_t *host_names(const struct host *host)
{
    struct arena arena = {0};
    struct offers names = host_names_typed(&arena, host);
    json_t *json = record_to_json(&offers_type, &names, IN_ALL);
    json_object_del(json, "working_runtime");
    arena_fini(&arena);
    return json;
}

json_t *host_offers(const struct host *host)
{
    struct arena arena = {0};
    struct host_report report = {0};
    host_describe(&arena, host, &report);
    json_t *all = record_to_json(&host_report_type, &report, IN_ALL);
    json_t *json = json_object();
    json_copy_member(json, all, "description");
    json_copy_member(json, all, "runtimes");
    json_copy_member(json, all, "offers");
    json_decref(all);
    arena_fini(&arena);
    return json;
}

int fit_check_plan(const struct host *host, const json_t *json, struct error *error)
{
    struct arena arena = {0};
    struct plan plan;
    record_from_json(&arena, &plan_type, &plan, json);
    int result = admission_check_plan(host, plan.cases, error);
    arena_fini(&arena);
    return result;
}

json_t *needs_of(const json_t *json, const json_t *by_key)
{
    struct arena arena = {0};
    struct plan plan;
    struct numbers medians = {0};
    record_from_json(&arena, &plan_type, &plan, json);
    FOR_EACH (planned, plan.cases)
        LIST_ADD(&arena, &medians, json_get_number(by_key, planned->series_key));
    struct plan_estimate estimate = estimate_plan(&arena, &plan, medians);
    json_t *needs = record_to_json(&plan_estimate_type, &estimate, IN_REPLY);
    arena_fini(&arena);
    return needs;
}
