#include "hub/assign_jobs.h"

#include "base/clock.h"
#include "base/units.h"
#include "hub/routing.h"
#include "store/backlog.h"
#include "store/machines.h"
#include "store/queue.h"

#include <stdlib.h>

static const json_t *route_of(const json_t *head)
{
    return json_object_get(head, "route");
}

static int by_urgency(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"overdue", "priority"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get_integer(a, keys[i]) != json_get_integer(b, keys[i]))
            return json_get_integer(a, keys[i]) > json_get_integer(b, keys[i]) ? -1 : 1;
    return json_get_integer(a, "seq") < json_get_integer(b, "seq") ? -1 : 1;
}

static bool has_room(const json_t *machine)
{
    return !json_get_flag(machine, "closed") &&
           json_get_integer(machine, "running") < json_get_integer(machine, "workers");
}

/* The least loaded, and of those the one that has waited longest. */
static json_t *freest_of(const json_t *machines)
{
    json_t *freest = NULL;
    FOR_EACH_ITEM (machine, i, machines) {
        int64_t more = json_get_integer(machine, "running") - json_get_integer(freest, "running");
        if (has_room(machine) &&
            (!freest || more < 0 ||
             (!more && json_get_integer(machine, "turn") < json_get_integer(freest, "turn"))))
            freest = machine;
    }
    return freest;
}

static void note_overtaking(struct db *db, const json_t *heads, const json_t *started,
                            const json_t *machine)
{
    int64_t oldest = json_get_integer(started, "seq");
    FOR_EACH_ITEM (head, i, heads)
        if (json_get_integer(head, "oldest_seq") < oldest &&
            routing_matches(route_of(head), machine))
            oldest = json_get_integer(head, "oldest_seq");
    if (oldest != json_get_integer(started, "seq"))
        backlog_note_overtaken(db, oldest);
}

static bool place(struct db *db, const json_t *heads, const json_t *head, const json_t *machines)
{
    json_t *best = routing_best(route_of(head), machines);
    json_t *machine = freest_of(best);
    json_decref(best);
    if (!machine || !backlog_is_turn_of(db, json_get_text(route_of(head), "turns")))
        return false;
    bool exclusive = json_get_flag(head, "exclusive");
    /* Also while it only waits, so that a stream of shared jobs cannot starve an exclusive one. */
    json_object_set_new(machine, "closed", json_boolean(exclusive));
    if (exclusive && json_get_integer(machine, "running"))
        return false;
    json_set_integer(machine, "running", json_get_integer(machine, "running") + 1);
    note_overtaking(db, heads, head, machine);
    queue_assign(db, json_get_text(head, "id"), json_get_text(machine, "id"));
    return true;
}

static void insert_in_order(json_t *heads, json_t *head)
{
    size_t place = 0;
    while (place < json_array_size(heads) && by_urgency(json_array_get(heads, place), head) < 0)
        place++;
    json_array_insert_new(heads, place, head);
}

static json_t *list_machines(const struct lab *lab, struct db *db, bool *any_room)
{
    json_t *machines = machines_for_routing(db);
    FOR_EACH_ITEM (machine, i, machines) {
        bool listening = json_text_is(machine, "kind", "hub") ||
                         heartbeats_is_listening(lab->heartbeats, json_get_text(machine, "id"));
        json_object_set_new(machine, "closed",
                            json_boolean(!listening || json_get_flag(machine, "exclusive")));
        *any_room |= has_room(machine);
    }
    return machines;
}

void assign_jobs(const struct lab *lab, struct db *db)
{
    json_t *heads = backlog_heads(db);
    bool any_room = false;
    json_t *machines = json_array_size(heads) ? list_machines(lab, db, &any_room) : NULL;
    json_sort(heads, by_urgency);
    json_t *pending = json_copy(heads);
    while (any_room && json_array_size(pending)) {
        json_t *head = json_incref(json_array_get(pending, 0));
        json_array_remove(pending, 0);
        json_t *next = place(db, heads, head, machines) ? backlog_next_after(db, head) : NULL;
        if (next)
            insert_in_order(pending, next);
        json_decref(head);
    }
    json_decref(pending);
    json_decref(machines);
    json_decref(heads);
}

static char *dup_hopelessness(const struct lab *lab, const json_t *route, const json_t *machines)
{
    FOR_EACH_ITEM (machine, i, machines) {
        if (!json_text_is(machine, "id", json_get_text(route, "machine")))
            continue;
        const char *name = json_get_text(machine, "name");
        int64_t since = json_get_integer(machine, "offline_since");
        if (!routing_matches(route, machine))
            return xasprintf("%s no longer has the platform, targets or corpus for it", name);
        /* While the hub was down, no machine could come back. */
        return since && clock_steady_ns() - lab->started_ns >= lab->offline_wait_ns &&
                       clock_unix_ms() - since >= lab->offline_wait_ns / MILLISECOND
                   ? xasprintf("%s has been offline since %s", name, units_time(since).text)
                   : NULL;
    }
    return xstrdup("its machine was retired");
}

void assign_jobs_give_up(const struct lab *lab, struct db *db)
{
    json_t *heads = backlog_heads(db);
    json_t *machines = NULL;
    FOR_EACH_ITEM (head, i, heads) {
        if (!json_get_text(route_of(head), "machine"))
            continue;
        machines = machines ? machines : machines_for_routing(db);
        char *reason = dup_hopelessness(lab, route_of(head), machines);
        if (reason)
            queue_fail_route(db, json_get_text(head, "route_text"), reason);
        free(reason);
    }
    json_decref(machines);
    json_decref(heads);
}
