/* Which machines may run a job, and which of those should. */
#include "hub/submission.h"

enum { MAX_NAMED = 5 };

static struct strings names_used(struct arena *arena, struct planned_cases cases, size_t offset)
{
    /* A list without items would be null, and left out of the route's text. */
    struct strings names = {.items = ARENA_NEW(arena, const char *, 0)};
    FOR_EACH (planned, cases) {
        const char *name = *(const char **)((char *)&planned->bench + offset);
        if (name && !planned->unsupported)
            strings_add_once(arena, &names, name);
    }
    strings_sort(&names);
    return names;
}

struct route routing_for_cases(struct arena *arena, struct planned_cases cases)
{
    const char *project = NULL;
    FOR_EACH (planned, cases)
        project = planned->code && !planned->unsupported ? planned->code->project : project;
    return (struct route){
        .project = project,
        .targets = names_used(arena, cases, offsetof(struct bench_case, target)),
        .corpora = names_used(arena, cases, offsetof(struct bench_case, corpus)),
        .runtimes = names_used(arena, cases, offsetof(struct bench_case, runtime)),
    };
}

static size_t count_missing(struct strings needed, struct strings offered)
{
    size_t missing = 0;
    FOR_EACH (name, needed)
        missing += !strings_has(offered, *name);
    return missing;
}

bool routing_matches(const struct route *route, const struct machine *machine)
{
    if (route->slurm || machine->kind == MACHINE_KIND_SLURM ||
        (route->machine && !string_is(route->machine, machine->id)) ||
        count_missing(route->targets, machine->offers.targets) ||
        count_missing(route->corpora, machine->offers.corpora) ||
        (route->project && !projects_include(machine->offers.projects, route->project)))
        return false;
    return !route->platform || strings_has(machine->platforms, route->platform) ||
           (route->by_system && string_is(offers_system(&machine->offers), route->platform)) ||
           (route->or_hub && machine->kind == MACHINE_KIND_HUB);
}

/* Of the machines that match, those that lack the fewest runtimes. */
static struct candidates fittest(struct arena *arena, const struct route *route,
                                 struct machines machines, bool only_in_service)
{
    struct candidates best = {0};
    size_t least = SIZE_MAX;
    FOR_EACH (machine, machines) {
        bool in_service = !machine->drained && machine->offline_since == NONE;
        if ((only_in_service && !in_service) || !routing_matches(route, machine))
            continue;
        size_t drawback = 2 * count_missing(route->runtimes, machine->offers.working_runtimes) +
                          (only_in_service && machine->kind != MACHINE_KIND_HUB);
        if (drawback < least) {
            least = drawback;
            best.count = 0;
        }
        if (drawback == least)
            LIST_ADD(arena, &best, machine);
    }
    return best;
}

static bool have_any_runtime(const struct route *route, struct candidates fit)
{
    return fit.count && count_missing(route->runtimes, fit.items[0]->offers.working_runtimes) <
                            route->runtimes.count;
}

struct candidates routing_best(struct arena *arena, const struct route *route, struct machines lab)
{
    struct candidates best = fittest(arena, route, lab, true);
    /* It is better to wait for a machine that could run the job than to fail on one that cannot. */
    if (!have_any_runtime(route, best) &&
        have_any_runtime(route, fittest(arena, route, lab, false)))
        best.count = 0;
    return best;
}

const char *routing_demands(struct arena *arena, const struct route *route)
{
    struct strings demands = {0};
    if (route->platform)
        strings_add_note(arena, &demands, "platform %s", route->platform);
    FOR_EACH (target, route->targets)
        if (!string_is(*target, "default"))
            strings_add_note(arena, &demands, "target %s", *target);
    FOR_EACH (corpus, route->corpora)
        if (!string_is(*corpus, "site"))
            strings_add_note(arena, &demands, "corpus %s", *corpus);
    if (route->project)
        strings_add_note(arena, &demands, "--allow-project %s", route->project);
    return strings_join(arena, demands, " and ");
}

const char *routing_awaited(struct arena *arena, const struct route *route, struct machines lab)
{
    struct candidates awaited = routing_best(arena, route, lab);
    if (!awaited.count)
        awaited = fittest(arena, route, lab, false);
    if (!awaited.count) {
        const char *demands = routing_demands(arena, route);
        return arena_printf(arena, "a machine%s%s to join", *demands ? " with " : "", demands);
    }
    struct text out = {0};
    for (size_t i = 0; i < awaited.count && i < MAX_NAMED; i++)
        text_addf(&out, "%s%s (%s)", i ? " or " : "", awaited.items[i]->name,
                  machine_state_names[awaited.items[i]->state]);
    if (awaited.count > MAX_NAMED)
        text_addf(&out, " or one of %zu more", awaited.count - MAX_NAMED);
    return arena_take_text(arena, &out);
}

const struct machine *routing_find_node(struct machines machines, const char *node)
{
    FOR_EACH (machine, machines)
        if (machine->kind == MACHINE_KIND_SLURM && string_is(machine->own_name, node))
            return machine;
    return NULL;
}
