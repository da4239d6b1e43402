#include "hub/submission.h"

#include "base/suggest.h"
#include "hub/routing.h"
#include "hub/slurm.h"
#include "runner/admission.h"
#include "spec/settings.h"
#include "spec/spec.h"
#include "store/allocations.h"
#include "store/jobs.h"
#include "store/machines.h"

static json_t *read_machines(const struct lab *lab, struct error *error)
{
    struct db *db = store_read(lab->store);
    return store_end_with(db, machines_for_routing(db), error);
}

static void add_distinct(json_t *list, const json_t *more)
{
    FOR_EACH_ITEM (item, i, more)
        if (!json_has_item(list, item))
            json_array_append(list, item);
}

static json_t *names_among(const struct lab *lab, const json_t *machines)
{
    json_t *names = host_names(lab->host);
    json_t *platforms = json_keys(lab->partitions);
    json_t *machine_names = json_array();
    add_distinct(platforms, lab->platforms);
    FOR_EACH_ITEM (machine, i, machines) {
        const char *setting;
        json_t *list;
        json_object_foreach (names, setting, list)
            add_distinct(list, json_object_get(json_object_get(machine, "offers"), setting));
        json_array_append(machine_names, json_object_get(machine, "name"));
        if (!json_text_is(machine, "kind", "slurm"))
            add_distinct(platforms, json_object_get(machine, "platforms"));
    }
    json_object_set_new(names, "platform", platforms);
    json_object_set_new(names, "machine", machine_names);
    return names;
}

json_t *submission_names(const struct lab *lab, struct error *error)
{
    json_t *machines = read_machines(lab, error);
    json_t *names = machines ? names_among(lab, machines) : NULL;
    json_decref(machines);
    return names;
}

json_t *submission_plan(const struct lab *lab, const json_t *spec, struct error *error)
{
    json_t *names = submission_names(lab, error);
    if (!names)
        return NULL;
    /* What a Slurm node offers is not known before it runs. */
    if (json_object_get(lab->partitions, json_get_text_or(spec, "platform", "")))
        json_object_set_new(names, SPEC_ANY_NAME, json_true());
    json_t *plan = spec_plan(spec, names, error);
    json_decref(names);
    return plan;
}

struct placing {
    const struct lab *lab;
    json_t *plan;
    const json_t *machines;
    const json_t *names;
    const json_t *wanted; /* the setting `machines` */
    json_t *route;
    struct error *error;
};

static const json_t *machine_named(const json_t *machines, const char *name)
{
    FOR_EACH_ITEM (machine, i, machines)
        if (json_text_is(machine, "name", name))
            return machine;
    return NULL;
}

static bool has_agents(const json_t *machines)
{
    FOR_EACH_ITEM (machine, i, machines)
        if (json_text_is(machine, "kind", "agent"))
            return true;
    return false;
}

static int take_platform(const struct placing *placing, const char *tag)
{
    const json_t *known = json_object_get(placing->names, "platform");
    json_set_text(placing->route, "platform", tag);
    if (json_object_get(placing->lab->partitions, tag))
        json_object_set_new(placing->route, "slurm", json_true());
    else if (!json_array_size(known) && !has_agents(placing->machines))
        json_object_set_new(placing->route, "or_hub", json_true());
    else if (!json_has_text(known, tag))
        return suggest_error(placing->error, ERROR_INVALID, "platform", tag,
                             "a platform of this lab", known);
    return 0;
}

/* `subject` is followed by what the route demands. */
static int refuse_demands(const struct placing *placing, const char *field, const char *subject,
                          const char *verb)
{
    struct text demands = {0};
    routing_add_demands(&demands, placing->route);
    error_at(placing->error, ERROR_INVALID, field, "%s %s %s; /machines shows what each has.",
             subject, verb, demands.length ? text_get(&demands) : "a benchd agent");
    text_fini(&demands);
    return -1;
}

static json_t *pinned(const json_t *route, const char *member, const char *value)
{
    json_t *copy = json_copy((json_t *)route);
    json_set_text(copy, member, value);
    return copy;
}

static json_t *route_to_named(const struct placing *placing, const char *name)
{
    const json_t *machine = machine_named(placing->machines, name);
    if (json_get_flag(placing->route, "slurm"))
        return pinned(placing->route, "node", json_get_text_or(machine, "own_name", name));
    if (!machine)
        suggest_error(placing->error, ERROR_INVALID, "machines", name, "a machine of this lab",
                      json_object_get(placing->names, "machine"));
    else if (json_text_is(machine, "kind", "slurm"))
        error_at(placing->error, ERROR_INVALID, "platform",
                 "%s is a Slurm node; give the platform that leads to it.", name);
    else if (!routing_matches(placing->route, machine))
        refuse_demands(placing, "machines", name, "does not have");
    else
        return pinned(placing->route, "machine", json_get_text(machine, "id"));
    return NULL;
}

static json_t *names_of_nodes(const struct placing *placing)
{
    const char *tag = json_get_text(placing->route, "platform");
    struct db *db = store_read(placing->lab->store);
    json_t *excluded = store_end_with(db, allocations_excluded_nodes(db), placing->error);
    json_t *nodes = excluded ? slurm_list_nodes(json_get_text(placing->lab->partitions, tag), false,
                                                placing->error)
                             : NULL;
    for (size_t i = json_array_size(nodes); i--;)
        if (json_text_is(excluded, json_string_value(json_array_get(nodes, i)), "retired"))
            json_array_remove(nodes, i);
    json_decref(excluded);
    FOR_EACH_ITEM (machine, i, placing->machines)
        FOR_EACH_ITEM (node, j, nodes)
            if (json_text_is(machine, "kind", "slurm") &&
                json_text_is(machine, "own_name", json_string_value(node)))
                json_array_set(nodes, j, json_object_get(machine, "name"));
    return nodes;
}

static json_t *names_of_all(const struct placing *placing)
{
    bool slurm = json_get_flag(placing->route, "slurm");
    json_t *candidates = slurm ? names_of_nodes(placing) : json_array();
    if (!candidates)
        return NULL;
    FOR_EACH_ITEM (machine, i, placing->machines)
        if (routing_matches(placing->route, machine))
            json_array_append(candidates, json_object_get(machine, "name"));
    json_t *names = json_array();
    FOR_EACH_ITEM (name, i, candidates) {
        if (json_get_flag(machine_named(placing->machines, json_string_value(name)), "drained"))
            json_add_note(json_object_get(placing->plan, "notes"), "%s is drained, and left out",
                          json_string_value(name));
        else
            json_array_append(names, name);
    }
    json_decref(candidates);
    if (json_array_size(names))
        return names;
    json_decref(names);
    refuse_demands(placing, "machines", "No machine in service", "has");
    return NULL;
}

static int route_to_several(const struct placing *placing)
{
    json_t *names = json_is_array(placing->wanted) ? json_copy((json_t *)placing->wanted)
                                                   : names_of_all(placing);
    json_t *routes = json_array();
    int failed = !names;
    FOR_EACH_ITEM (name, i, names)
        failed = failed ||
                 json_array_append_new(routes, route_to_named(placing, json_string_value(name)));
    json_object_set_new(placing->plan, "routes", routes);
    json_decref(names);
    return failed ? -1 : 0;
}

static int route_to_any(const struct placing *placing)
{
    json_t *matching = routing_matching(placing->route, placing->machines);
    bool awaits_first_machine = !json_array_size(placing->machines);
    bool takers = json_array_size(matching) || json_get_flag(placing->route, "slurm");
    json_decref(matching);
    if (!takers && !json_get_text(placing->route, "platform") &&
        json_object_size(placing->lab->partitions)) {
        struct text tags = {0};
        text_add_joined(&tags, json_object_get(placing->names, "platform"), ", ");
        error_at(placing->error, ERROR_INVALID, "platform",
                 "Only Slurm could run this, so it needs a platform: %s.", text_get(&tags));
        text_fini(&tags);
        return -1;
    }
    if (!takers && !awaits_first_machine)
        return refuse_demands(placing, "", "No machine", "has");
    return json_object_set(placing->plan, "route", placing->route);
}

/* Only the hub's own limits are known here. */
static int check_fit(const struct placing *placing)
{
    json_t *best = routing_best(json_object_get(placing->plan, "route"), placing->machines);
    bool runs_here = json_object_get(placing->plan, "route") &&
                     json_text_is(json_array_get(best, 0), "kind", "hub");
    json_decref(best);
    if (runs_here)
        return fit_check_plan(placing->lab->host, placing->plan, placing->error);
    const json_t *cases = json_object_get(placing->plan, "cases");
    FOR_EACH_ITEM (entry, i, cases)
        if (!json_get_text(entry, "unsupported"))
            return 0;
    const json_t *first = json_array_get(cases, 0);
    return error_at(placing->error, ERROR_INVALID, "strategy", "No case can run. For %s, %s.",
                    json_get_text(first, "name"), json_get_text(first, "unsupported"));
}

static int place(const struct placing *placing)
{
    const char *tag = json_get_text(json_object_get(placing->plan, "settings"), "platform");
    const char *only = json_get_text(placing->plan, "machine");
    if (tag && take_platform(placing, tag))
        return -1;
    int failed = only ? json_object_set_new(placing->plan, "route", route_to_named(placing, only))
                 : json_is_null(placing->wanted) ? route_to_any(placing)
                                                 : route_to_several(placing);
    return failed || check_fit(placing) ? -1 : 0;
}

int submission_route(const struct lab *lab, json_t *plan, struct error *error)
{
    const json_t *cases = json_object_get(plan, "cases");
    if (!json_array_size(cases))
        return json_object_set_new(plan, "route", json_object());
    json_t *machines = read_machines(lab, error);
    if (!machines)
        return -1;
    json_t *names = names_among(lab, machines);
    struct placing placing = {
        .lab = lab,
        .plan = plan,
        .machines = machines,
        .names = names,
        .wanted = json_object_get(json_object_get(plan, "settings"), "machines"),
        .route = routing_needs_of(cases),
        .error = error,
    };
    int result = place(&placing);
    json_decref(placing.route);
    json_decref(names);
    json_decref(machines);
    return result;
}

/* BRIDGE: the rest of this file. */

int submission_names_typed(struct arena *arena, const struct lab *lab, struct lab_names *names,
                           struct error *error)
{
    json_t *json = submission_names(lab, error);
    if (!json)
        return -1;
    record_from_json(arena, &offers_type, &names->offers, json);
    names->platforms = strings_from_json(arena, json_object_get(json, "platform"));
    names->machines = strings_from_json(arena, json_object_get(json, "machine"));
    json_decref(json);
    return 0;
}

int submission_plan_typed(struct arena *arena, const struct lab *lab, struct map spec,
                          struct submission *submission, struct error *error)
{
    json_t *json = value_to_json(value_of_map(spec));
    json_t *plan = submission_plan(lab, json, error);
    int result = plan ? 0 : -1;
    *submission = (struct submission){.spec = spec};
    record_from_json(arena, &plan_type, &submission->plan, plan);
    json_decref(plan);
    json_decref(json);
    return result;
}

int submission_route_typed(struct arena *arena, const struct lab *lab,
                           struct submission *submission, struct error *error)
{
    json_t *plan = record_to_json(&plan_type, &submission->plan, IN_DOCUMENT);
    json_set_text(plan, "machine", submission->machine);
    int result = submission_route(lab, plan, error);
    submission->plan.notes = strings_from_json(arena, json_object_get(plan, "notes"));
    if (json_object_get(plan, "route")) {
        submission->route = ARENA_NEW(arena, struct route, 1);
        record_from_json(arena, &route_type, submission->route, json_object_get(plan, "route"));
    }
    FOR_EACH_ITEM (route, i, json_object_get(plan, "routes"))
        record_from_json(arena, &route_type, LIST_ADD(arena, &submission->child_routes, {0}),
                         route);
    json_decref(plan);
    return result;
}

struct id submission_queue(struct db *db, const struct submission *submission)
{
    json_t *spec = value_to_json(value_of_map(submission->spec));
    json_t *plan = record_to_json(&plan_type, &submission->plan, IN_DOCUMENT);
    json_set_text(plan, "schedule", submission->schedule_id);
    json_object_set_new(plan, "route", record_to_json(&route_type, submission->route, IN_DOCUMENT));
    if (!submission->route)
        json_object_set_new(plan, "routes", json_array());
    FOR_EACH (route, submission->child_routes)
        json_array_append_new(json_object_get(plan, "routes"),
                              record_to_json(&route_type, route, IN_DOCUMENT));
    struct id id = jobs_insert(db, spec, plan, submission->idempotency_key);
    json_decref(plan);
    json_decref(spec);
    return id;
}
