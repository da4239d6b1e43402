#include "hub/submission.h"

#include "base/clock.h"
#include "hub/code_jobs.h"
#include "hub/slurm.h"
#include "runner/monitor.h"
#include "spec/spec.h"
#include "store/queue.h"
#include "store/tables.h"

#include <string.h>

enum { MAX_QUEUED = 100000 };

static void add_distinct(struct arena *arena, struct strings *list, struct strings more)
{
    FOR_EACH (item, more)
        strings_add_once(arena, list, *item);
}

int submission_names(struct arena *arena, const struct lab *lab, struct lab_names *names,
                     struct error *error)
{
    *names = (struct lab_names){host_names(arena, lab->host),
                                .platforms = map_names(arena, lab->partitions)};
    add_distinct(arena, &names->platforms, lab->platforms);
    names->offers.projects =
        map_names(arena, lab->projects ? lab->projects->repositories : (struct map){0});
    struct db *db = store_read(lab->store, arena);
    names->in_lab = machines_roster(db);
    FOR_EACH (machine, names->in_lab) {
        add_distinct(arena, &names->offers.targets, machine->offers.targets);
        add_distinct(arena, &names->offers.runtimes, machine->offers.runtimes);
        add_distinct(arena, &names->offers.working_runtimes, machine->offers.working_runtimes);
        FOR_EACH (kind, machine->offers.runtime_kinds)
            if (!map_find(names->offers.runtime_kinds, kind->name))
                map_set(arena, &names->offers.runtime_kinds, kind->name, kind->value);
        add_distinct(arena, &names->offers.corpora, machine->offers.corpora);
        LIST_ADD(arena, &names->machines, machine->name);
        if (machine->kind != MACHINE_KIND_SLURM)
            add_distinct(arena, &names->platforms, machine->platforms);
    }
    return store_end(db, error);
}

int submission_forbid_code(struct error *error)
{
    return error_set(error, ERROR_FORBIDDEN,
                     "Running a project's code needs a token with the role run.");
}

int submission_plan(struct arena *arena, const struct lab *lab, struct map spec, bool may_run_code,
                    struct submission *submission, struct error *error)
{
    struct lab_names names;
    *submission = (struct submission){.spec = spec};
    if (submission_names(arena, lab, &names, error))
        return -1;
    /* What a Slurm node offers is not known before it runs. */
    const char *tag = map_get_text(spec, "platform");
    bool for_slurm = tag && map_find(lab->partitions, tag);
    const struct offers *offers = for_slurm ? NULL : &names.offers;
    if (spec_plan(arena, spec, offers, &submission->plan, error))
        return -1;
    if (!plan_runs_code(&submission->plan))
        return 0;
    if (!may_run_code)
        return submission_forbid_code(error);
    submission->repository = ARENA_NEW(arena, struct repository, 1);
    if (code_open(arena, lab, submission->plan.settings.origin.project, submission->repository,
                  error))
        return -1;
    return code_complete_plan(submission->repository, offers, submission);
}

struct router {
    struct arena *arena;
    const struct lab *lab;
    struct submission *submission;
    struct lab_names names;
    struct route route; /* what the job asks of any machine */
    struct error *error;
};

static const struct machine *machine_named(struct machines machines, const char *name)
{
    FOR_EACH (machine, machines)
        if (string_is(machine->name, name))
            return machine;
    return NULL;
}

static int set_platform(struct router *router, const char *tag)
{
    bool has_agents = false;
    FOR_EACH (machine, router->names.in_lab)
        has_agents |= machine->kind == MACHINE_KIND_AGENT;
    router->route.platform = tag;
    router->route.slurm = map_find(router->lab->partitions, tag);
    router->route.or_hub = !router->names.platforms.count && !has_agents;
    if (strings_has(router->names.platforms, tag))
        return 0;
    FOR_EACH (machine, router->names.in_lab)
        router->route.by_system |= machine->kind != MACHINE_KIND_SLURM && !router->route.or_hub &&
                                   string_is(offers_system(&machine->offers), tag);
    if (router->route.or_hub || router->route.by_system)
        return 0;
    return suggest_error(router->error, ERROR_INVALID, "platform", tag, "a platform of this lab",
                         router->names.platforms);
}

/* The sentence goes on with what the route demands. */
static int refuse_demands(const struct router *router, const char *field, const char *opening)
{
    const char *demands = routing_demands(router->arena, &router->route);
    return error_at(router->error, ERROR_INVALID, field, "%s %s; /machines shows what each has.",
                    opening, *demands ? demands : "a benchd agent");
}

static int route_to_named(const struct router *router, const char *name, struct route *route)
{
    const struct machine *machine = machine_named(router->names.in_lab, name);
    *route = router->route;
    if (route->slurm) {
        route->node = machine ? machine->own_name : name;
        /* sbatch would take it for a list of nodes, or for the path of a file that has one. */
        if (strpbrk(route->node, "/,[ "))
            return error_at(router->error, ERROR_INVALID, "machines",
                            "\"%.80s\" is not the name of one Slurm node; list each by its name.",
                            name);
        return 0;
    }
    if (!machine)
        return suggest_error(router->error, ERROR_INVALID, "machines", name,
                             "a machine of this lab", router->names.machines);
    if (machine->kind == MACHINE_KIND_SLURM)
        return error_at(router->error, ERROR_INVALID, "platform",
                        "%s is a Slurm node; give the platform that leads to it.", name);
    if (!routing_matches(route, machine))
        return refuse_demands(router, "machines",
                              arena_printf(router->arena, "%s does not have", name));
    route->machine = machine->id;
    return 0;
}

/* The platform's nodes that are not retired, under the names that they have here. */
static int list_nodes(const struct router *router, struct strings *names)
{
    const char *place = map_get_text(router->lab->partitions, router->route.platform);
    struct db *db = store_read(router->lab->store, router->arena);
    struct machines excluded = machines_excluded_nodes(db);
    struct strings nodes;
    if (store_end(db, router->error) ||
        slurm_list_nodes(router->arena, place, false, &nodes, router->error))
        return -1;
    FOR_EACH (node, nodes) {
        const struct machine *known = routing_find_node(router->names.in_lab, *node);
        if (known || !routing_find_node(excluded, *node))
            LIST_ADD(router->arena, names, known ? known->name : *node);
    }
    return 0;
}

static int list_all(const struct router *router, struct strings *names)
{
    struct strings matching = {0};
    if (router->route.slurm && list_nodes(router, &matching))
        return -1;
    FOR_EACH (machine, router->names.in_lab)
        if (routing_matches(&router->route, machine))
            LIST_ADD(router->arena, &matching, machine->name);
    struct strings drained = {0};
    FOR_EACH (name, matching) {
        const struct machine *machine = machine_named(router->names.in_lab, *name);
        LIST_ADD(router->arena, machine && machine->drained ? &drained : names, *name);
    }
    if (drained.count)
        strings_add_note(router->arena, &router->submission->plan.notes,
                         "%s %s drained, and left out",
                         strings_join_some(router->arena, drained, ", ", A_FEW_NAMES),
                         drained.count > 1 ? "are" : "is");
    return names->count ? 0 : refuse_demands(router, "machines", "No machine in service has");
}

static int route_to_any(const struct router *router, struct route *route)
{
    *route = router->route;
    bool can_go = route->slurm;
    FOR_EACH (machine, router->names.in_lab)
        can_go |= routing_matches(route, machine);
    if (!can_go && !route->platform && router->lab->partitions.count)
        return error_at(
            router->error, ERROR_INVALID, "platform",
            "Only Slurm could run this, so it needs a platform: %s.",
            strings_join_some(router->arena, router->names.platforms, ", ", A_FEW_NAMES));
    /* In a lab without machines, the job waits for the first to join. */
    return can_go || !router->names.in_lab.count ? 0 : refuse_demands(router, "", "No machine has");
}

/* Only the hub's own limits are known here. */
static int check_admission(const struct router *router)
{
    const struct plan *plan = &router->submission->plan;
    const struct route *route = router->submission->route;
    struct candidates best =
        route ? routing_best(router->arena, route, router->names.in_lab) : (struct candidates){0};
    bool hopeless = true;
    FOR_EACH (planned, plan->cases)
        hopeless &= planned->unsupported != NULL;
    const struct planned_case *first = plan->cases.items;
    if (hopeless)
        error_set(router->error, ERROR_INVALID, "No case can run. For %s, %s.", first->name,
                  first->unsupported);
    else if (!best.count || best.items[0]->kind != MACHINE_KIND_HUB ||
             !monitor_check_plan(router->arena, router->lab->host, plan,
                                 &router->submission->unchecked, router->error))
        return 0;
    /* A refusal gives the reason of the first case. */
    if (router->error->kind == ERROR_INVALID && first->unsupported_field)
        error_name_field(router->error, first->unsupported_field);
    return spec_locate_field(router->submission->spec, 0, router->error);
}

static void note_offline(const struct router *router, struct strings names)
{
    struct strings offline = {0};
    FOR_EACH (name, names) {
        const struct machine *machine = machine_named(router->names.in_lab, *name);
        if (machine && machine->state == MACHINE_OFFLINE && !router->route.slurm)
            LIST_ADD(router->arena, &offline, *name);
    }
    if (offline.count)
        strings_add_note(router->arena, &router->submission->plan.notes,
                         "%s %s offline as the job is submitted, so it waits up to %s for that",
                         strings_join_some(router->arena, offline, ", ", A_FEW_NAMES),
                         offline.count > 1 ? "are" : "is",
                         units_duration_exact(router->lab->offline_wait_ns).text);
}

/* What a machine gets as one of five is not what it gets alone, or as one of twenty. */
static void give_group_its_own_series(struct arena *arena, struct planned_cases cases, size_t size)
{
    FOR_EACH (planned, cases) {
        case_extend_series_key(arena, planned, "together", arena_printf(arena, "%zu", size));
        planned->name = arena_printf(arena, "%s together=%zu", planned->name, size);
    }
}

int submission_route(struct arena *arena, const struct lab *lab, struct submission *submission,
                     struct error *error)
{
    const struct plan *plan = &submission->plan;
    bool several = plan->cases.count && !submission->machine &&
                   (plan->settings.machines.count || plan->settings.machines_word);
    submission->route = several ? NULL : ARENA_NEW(arena, struct route, 1);
    submission->child_routes = (struct routes){0};
    if (!plan->cases.count)
        return 0;
    struct router router = {.arena = arena, .lab = lab, .submission = submission, .error = error};
    if (submission_names(arena, lab, &router.names, error))
        return -1;
    router.route = routing_for_cases(arena, plan->cases);
    if (plan->settings.platform && set_platform(&router, plan->settings.platform))
        return -1;
    struct strings names = plan->settings.machines;
    if (several && !names.count && list_all(&router, &names))
        return -1;
    for (size_t i = 0; several && i < names.count; i++)
        if (route_to_named(&router, names.items[i],
                           LIST_ADD(arena, &submission->child_routes, {0})))
            return -1;
    if (submission->machine && route_to_named(&router, submission->machine, submission->route))
        return -1;
    if (!several && !submission->machine && route_to_any(&router, submission->route))
        return -1;
    if (several)
        note_offline(&router, names);
    if (several && plan->settings.together)
        give_group_its_own_series(arena, plan->cases, names.count);
    return check_admission(&router);
}

static const char *title_of(struct arena *arena, const struct plan *plan)
{
    if (plan->settings.name || !plan->cases.count)
        return plan->settings.name;
    const struct planned_case *first = plan->cases.items;
    FOR_EACH (planned, plan->cases)
        if (!string_is(planned->work, first->work))
            return arena_printf(arena, "%s, and more", first->work);
    return plan->cases.count == 1 ? first->name : first->work;
}

struct id submission_queue(struct db *db, const struct submission *submission)
{
    const struct job *earlier = jobs_find_by_key(db, submission->idempotency_key);
    if (earlier && !value_equal(value_of_map(earlier->spec), value_of_map(submission->spec)))
        db_refuse(db, ERROR_INVALID,
                  "This Idempotency-Key was used for job %s, with another spec; use a new key.",
                  earlier->id);
    if (earlier)
        return id_from(earlier->id);
    if (queue_has_at_least(db, MAX_QUEUED))
        db_refuse(db, ERROR_BUSY, "The queue holds %d jobs already; try again later.", MAX_QUEUED);

    const struct plan *plan = &submission->plan;
    struct id id = id_generate();
    int64_t now = clock_unix_ms();
    int64_t samples = (int64_t)plan->cases.count * plan->settings.samples;
    struct job job = {
        .id = id.text,
        .state = plan->cases.count ? JOB_QUEUED : JOB_DONE,
        .name = plan->settings.name,
        .title = title_of(store_arena(db), plan),
        .platform = plan->settings.platform,
        .schedule_id = submission->schedule_id,
        .created_at = now,
        .finished_at = plan->cases.count ? NONE : now,
        .case_count = (int64_t)plan->cases.count,
        .spec = submission->spec,
        .settings = plan->settings,
        .notes = plan->notes,
        .findings = plan->findings,
        .progress.samples_total =
            samples * (submission->route ? 1 : (int64_t)submission->child_routes.count),
    };
    jobs_insert(db, &job, plan->cases, submission->route, submission->idempotency_key);

    job.parent = id.text;
    job.schedule_id = NULL;
    job.progress.samples_total = samples;
    FOR_EACH (child_route, submission->child_routes) {
        struct route route = *child_route;
        route.turns = plan->settings.one_at_a_time ? id.text : NULL;
        route.group = plan->settings.together ? id.text : NULL;
        job.id = db_new_id(db);
        jobs_insert(db, &job, plan->cases, &route, NULL);
    }
    return id;
}
