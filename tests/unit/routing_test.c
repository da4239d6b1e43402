#include "hub/submission.h"
#include "unit.h"

/* An agent in service, with the default target and the given working runtimes. */
static struct machine *add_machine(struct arena *arena, struct machines *lab, const char *name,
                                   const char *runtimes)
{
    struct machine *machine = LIST_ADD(arena, lab, {.offline_since = NONE});
    machine->id = machine->name = name;
    machine->kind = MACHINE_KIND_AGENT;
    machine->offers.targets = strings_from_words(arena, "default");
    machine->offers.working_runtimes = strings_from_words(arena, runtimes);
    return machine;
}

static const char *best_for(struct arena *arena, const char *runtimes, struct machines lab)
{
    struct route route = {.runtimes = strings_from_words(arena, runtimes)};
    struct candidates best = routing_best(arena, &route, lab);
    struct strings names = {0};
    FOR_EACH (machine, best)
        LIST_ADD(arena, &names, (*machine)->name);
    return strings_join(arena, names, " ");
}

TEST(a_route_has_the_text_that_earlier_releases_stored)
{
    struct arena arena = {0};
    struct planned_cases cases = {0};
    LIST_ADD(&arena, &cases, {.bench = {.runtime = "node", .target = "ssd"}});
    LIST_ADD(&arena, &cases, {.bench = {.runtime = "native", .target = "ssd"}});
    LIST_ADD(&arena, &cases, {.bench = {.runtime = "go", .target = "hdd"}, .unsupported = "no"});
    struct route route = routing_for_cases(&arena, cases);
    route.turns = "parent";
    route.node = "n1";
    route.slurm = true;
    route.platform = "gpu";
    struct text text = {0};
    text_add_record(&text, &route_type, &route, IN_DOCUMENT);
    text_add_record(&text, &route_type, &(struct route){0}, IN_DOCUMENT);
    assert_string_equal(arena_take_text(&arena, &text),
                        "{\"target\":[\"ssd\"],\"corpus\":[],\"runtime\":[\"native\",\"node\"],"
                        "\"platform\":\"gpu\",\"slurm\":true,\"node\":\"n1\",\"turns\":\"parent\"}"
                        "{}");
    arena_fini(&arena);
}

TEST(a_machine_matches_a_route_only_with_its_platform_targets_and_corpora)
{
    struct arena arena = {0};
    struct machine *machine = add_machine(&arena, &(struct machines){0}, "a", "native");
    machine->platforms = strings_from_words(&arena, "ssd arm");
    struct strings other = strings_from_words(&arena, "other");
    assert_true(routing_matches(&(struct route){.platform = "arm", .machine = "a"}, machine));
    assert_true(routing_matches(&(struct route){.runtimes = other}, machine));
    assert_false(routing_matches(&(struct route){.platform = "hdd"}, machine));
    assert_false(routing_matches(&(struct route){.targets = other}, machine));
    assert_false(routing_matches(&(struct route){.corpora = other}, machine));
    assert_false(routing_matches(&(struct route){.machine = "b"}, machine));
    assert_false(routing_matches(&(struct route){.slurm = true}, machine));

    struct route labelled = {.platform = "label", .or_hub = true};
    assert_false(routing_matches(&labelled, machine));
    machine->kind = MACHINE_KIND_HUB;
    assert_true(routing_matches(&labelled, machine));
    machine->kind = MACHINE_KIND_SLURM;
    assert_false(routing_matches(&(struct route){0}, machine));
    arena_fini(&arena);
}

TEST(the_hub_is_preferred_unless_an_agent_has_more_of_the_runtimes)
{
    struct arena arena = {0};
    struct machines lab = {0};
    add_machine(&arena, &lab, "hub", "native")->kind = MACHINE_KIND_HUB;
    add_machine(&arena, &lab, "a", "native node");
    add_machine(&arena, &lab, "b", "native node");
    assert_string_equal(best_for(&arena, "native", lab), "hub");
    assert_string_equal(best_for(&arena, "native node", lab), "a b");
    lab.items[0].drained = true;
    lab.items[1].offline_since = 1;
    assert_string_equal(best_for(&arena, "native", lab), "b");
    arena_fini(&arena);
}

TEST(a_job_waits_for_an_absent_machine_if_no_other_could_run_any_of_it)
{
    struct arena arena = {0};
    struct machines lab = {0};
    add_machine(&arena, &lab, "a", "native");
    struct machine *absent = add_machine(&arena, &lab, "b", "native go");
    absent->offline_since = 1;
    absent->state = MACHINE_OFFLINE;
    assert_string_equal(best_for(&arena, "native go", lab), "a");
    assert_string_equal(best_for(&arena, "node", lab), "a");
    assert_string_equal(best_for(&arena, "go", lab), "");
    struct route route = {.runtimes = strings_from_words(&arena, "go")};
    assert_string_equal(routing_awaited(&arena, &route, lab), "b (offline)");
    arena_fini(&arena);
}

TEST(what_a_job_waits_for_names_its_demands_or_at_most_five_machines)
{
    struct arena arena = {0};
    struct machines lab = {0};
    assert_string_equal(routing_awaited(&arena, &(struct route){0}, lab), "a machine to join");
    for (int i = 0; i < 7; i++)
        add_machine(&arena, &lab, arena_printf(&arena, "m%d", i), "")->state = MACHINE_BUSY;
    assert_contains(routing_awaited(&arena, &(struct route){0}, lab),
                    "m3 (busy) or m4 (busy) or one of 2 more");
    struct route route = {.platform = "ssd", .targets = strings_from_words(&arena, "default nvme")};
    assert_string_equal(routing_awaited(&arena, &route, lab),
                        "a machine with platform ssd and target nvme to join");
    arena_fini(&arena);
}
