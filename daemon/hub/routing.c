#include "hub/routing.h"

#include <string.h>

enum { MAX_NAMED = 5 };

static const char *const essentials[] = {"target", "corpus"};

static int by_text(const json_t *a, const json_t *b)
{
    return strcmp(json_string_value(a), json_string_value(b));
}

json_t *routing_needs_of(const json_t *cases)
{
    json_t *route = json_pack("{s:[], s:[], s:[]}", "target", "corpus", "runtime");
    const char *setting;
    json_t *names;
    json_object_foreach (route, setting, names) {
        FOR_EACH_ITEM (entry, i, cases) {
            const char *name = json_get_text(json_object_get(entry, "case"), setting);
            if (name && !json_get_text(entry, "unsupported"))
                json_add_note(names, "%s", name);
        }
        json_sort(names, by_text);
    }
    return route;
}

static size_t count_missing(const json_t *route, const char *need, const json_t *machine,
                            const char *offer)
{
    const json_t *offered = json_object_get(json_object_get(machine, "offers"), offer);
    size_t missing = 0;
    FOR_EACH_ITEM (name, i, json_object_get(route, need))
        missing += !json_has_item(offered, name);
    return missing;
}

bool routing_matches(const json_t *route, const json_t *machine)
{
    const char *only = json_get_text(route, "machine");
    const char *tag = json_get_text(route, "platform");
    if ((only && !json_text_is(machine, "id", only)) || json_get_flag(route, "slurm") ||
        json_text_is(machine, "kind", "slurm"))
        return false;
    for (size_t i = 0; i < COUNT_OF(essentials); i++)
        if (count_missing(route, essentials[i], machine, essentials[i]))
            return false;
    return !tag || json_has_text(json_object_get(machine, "platforms"), tag) ||
           (json_get_flag(route, "or_hub") && json_text_is(machine, "kind", "hub"));
}

json_t *routing_matching(const json_t *route, const json_t *machines)
{
    json_t *matching = json_array();
    FOR_EACH_ITEM (machine, i, machines)
        if (routing_matches(route, machine))
            json_array_append(matching, machine);
    return matching;
}

/* Of the machines that match, in service or not, those with the least drawback. */
static json_t *fittest(const json_t *route, const json_t *machines, bool in_service)
{
    json_t *best = json_array();
    size_t least = SIZE_MAX;
    FOR_EACH_ITEM (machine, i, machines) {
        if (!routing_matches(route, machine) || (in_service && (json_get_flag(machine, "drained") ||
                                                                json_get_flag(machine, "offline"))))
            continue;
        size_t drawback = 2 * count_missing(route, "runtime", machine, "working_runtime") +
                          (in_service && !json_text_is(machine, "kind", "hub"));
        if (drawback < least) {
            least = drawback;
            json_array_clear(best);
        }
        if (drawback == least)
            json_array_append(best, machine);
    }
    return best;
}

static bool has_any_runtime(const json_t *route, const json_t *machines)
{
    return count_missing(route, "runtime", json_array_get(machines, 0), "working_runtime") <
           json_array_size(json_object_get(route, "runtime"));
}

json_t *routing_best(const json_t *route, const json_t *machines)
{
    json_t *best = fittest(route, machines, true);
    json_t *absent = has_any_runtime(route, best) ? NULL : fittest(route, machines, false);
    /* Waiting for one that could run it beats failing on one that cannot. */
    if (has_any_runtime(route, absent))
        json_array_clear(best);
    json_decref(absent);
    return best;
}

void routing_add_demands(struct text *out, const json_t *route)
{
    json_t *demands = json_array();
    if (json_get_text(route, "platform"))
        json_add_note(demands, "platform %s", json_get_text(route, "platform"));
    for (size_t i = 0; i < COUNT_OF(essentials); i++)
        FOR_EACH_ITEM (name, j, json_object_get(route, essentials[i]))
            if (!string_is(json_string_value(name), i ? "site" : "default"))
                json_add_note(demands, "%s %s", essentials[i], json_string_value(name));
    text_add_joined(out, demands, " and ");
    json_decref(demands);
}

static void add_machines(struct text *out, const json_t *machines)
{
    size_t count = json_array_size(machines);
    for (size_t i = 0; i < count && i < MAX_NAMED; i++) {
        const json_t *machine = json_array_get(machines, i);
        text_addf(out, "%s%s (%s)", i ? " or " : "", json_get_text(machine, "name"),
                  json_get_text(machine, "state"));
    }
    if (count > MAX_NAMED)
        text_addf(out, " or one of %zu more", count - MAX_NAMED);
}

json_t *routing_awaited(const json_t *route, const json_t *machines)
{
    json_t *awaited = routing_best(route, machines);
    if (!json_array_size(awaited)) {
        json_decref(awaited);
        awaited = fittest(route, machines, false);
    }
    struct text out = {0};
    struct text demands = {0};
    routing_add_demands(&demands, route);
    if (json_array_size(awaited))
        add_machines(&out, awaited);
    else
        text_addf(&out, "a machine%s%s to join", demands.length ? " with " : "",
                  text_get(&demands));
    json_t *text = json_string(text_get(&out));
    text_fini(&demands);
    text_fini(&out);
    json_decref(awaited);
    return text;
}
