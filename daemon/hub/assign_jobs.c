#include "hub/assign_jobs.h"

#include "base/clock.h"
#include "base/units.h"
#include "hub/lifecycle.h"
#include "hub/routing.h"
#include "store/machines.h"

#include <string.h>

/* A job that was overtaken this often is overdue, and goes next whatever its priority. */
enum { MAX_OVERTAKEN = 16 };

struct round {
    struct db *db;
    struct lines lines; /* as they were when the round began */
    struct machines machines;
    bool *closed; /* for each machine: it takes no more jobs in this round */
};

static bool is_overdue(const struct line *line)
{
    return line->oldest.overtaken >= MAX_OVERTAKEN;
}

static const struct queued_job *head_of(const struct line *line)
{
    return is_overdue(line) ? &line->oldest : &line->first;
}

static int by_urgency(const void *left, const void *right)
{
    const struct queued_job *a = head_of(left);
    const struct queued_job *b = head_of(right);
    if (is_overdue(left) != is_overdue(right))
        return is_overdue(left) ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return a->seq < b->seq ? -1 : 1;
}

static bool has_room(const struct round *round, const struct machine *machine)
{
    return !round->closed[machine - round->machines.items] &&
           (int64_t)machine->jobs.count < machine->workers;
}

/* The least loaded, and of those the one that has waited longest. */
static struct machine *choose_machine(const struct round *round, const struct route *route)
{
    LOCAL_ARENA(scratch);
    struct candidates best = routing_best(&scratch, route, round->machines);
    struct machine *chosen = NULL;
    FOR_EACH (candidate, best) {
        struct machine *machine = *candidate;
        if (has_room(round, machine) &&
            (!chosen || machine->jobs.count < chosen->jobs.count ||
             (machine->jobs.count == chosen->jobs.count && machine->turn < chosen->turn)))
            chosen = machine;
    }
    return chosen;
}

/* Counts the start against the oldest job that could have had the machine instead. */
static void note_overtaking(const struct round *round, int64_t started,
                            const struct machine *machine)
{
    int64_t oldest = started;
    FOR_EACH (line, round->lines)
        if (line->oldest.seq < oldest && routing_matches(&line->route, machine))
            oldest = line->oldest.seq;
    if (oldest != started)
        queue_note_overtaken(round->db, oldest);
}

static bool start_head(const struct round *round, const struct line *line)
{
    const struct queued_job *job = head_of(line);
    struct machine *machine = choose_machine(round, &line->route);
    if (!machine || queue_has_active_child(round->db, line->route.turns))
        return false;
    /* It is closed even while the job only waits, so that shared jobs cannot starve it. */
    round->closed[machine - round->machines.items] = job->exclusive;
    if (job->exclusive && machine->jobs.count)
        return false;
    LIST_ADD(store_arena(round->db), &machine->jobs, job->id);
    note_overtaking(round, job->seq, machine);
    lifecycle_start(round->db, job->id, machine);
    return true;
}

/* Takes the lines in order of urgency. A line whose head has started takes its place again. */
static void start_heads(const struct round *round)
{
    size_t count = round->lines.count;
    struct line *pending = ARENA_NEW(store_arena(round->db), struct line, count);
    memcpy(pending, round->lines.items, count * sizeof *pending);
    list_sort(pending, count, sizeof *pending, by_urgency);
    for (size_t first = 0; first < count;) {
        const struct line *rest = start_head(round, &pending[first])
                                      ? queue_find_line(round->db, pending[first].route_text)
                                      : NULL;
        if (!rest) {
            first++;
            continue;
        }
        size_t place = first;
        for (; place + 1 < count && by_urgency(&pending[place + 1], rest) < 0; place++)
            pending[place] = pending[place + 1];
        pending[place] = *rest;
    }
}

/* Why a job that is meant for one machine will never start, or NULL. */
static const char *why_hopeless(const struct lab *lab, const struct round *round,
                                const struct route *route)
{
    struct arena *arena = store_arena(round->db);
    FOR_EACH (machine, round->machines) {
        if (!string_is(machine->id, route->machine))
            continue;
        if (!routing_matches(route, machine))
            return arena_printf(arena, "%s no longer has the platform, targets or corpus for it",
                                machine->name);
        /* No machine could come back while the hub was down, so that time does not count. */
        if (machine->offline_since <= 0 ||
            clock_steady_ns() - lab->started_ns < lab->offline_wait_ns ||
            clock_unix_ms() - machine->offline_since < lab->offline_wait_ns / MILLISECOND)
            return NULL;
        return arena_printf(arena, "%s has been offline since %s", machine->name,
                            units_time(machine->offline_since).text);
    }
    return "its machine was retired";
}

void assign_jobs(const struct lab *lab, struct db *db)
{
    struct lines lines = queue_lines(db);
    if (!lines.count)
        return;
    struct round round = {.db = db, .machines = machines_of_lab(db)};
    FOR_EACH (line, lines) {
        const char *reason = line->route.machine ? why_hopeless(lab, &round, &line->route) : NULL;
        if (!reason) {
            LIST_ADD(store_arena(db), &round.lines, *line);
            continue;
        }
        struct queue_entries jobs = queue_in_line(db, line->route_text);
        FOR_EACH (job, jobs)
            lifecycle_end(db, job, JOB_FAILED, reason);
    }
    round.closed = ARENA_NEW(store_arena(db), bool, round.machines.count);
    bool any_room = false;
    FOR_EACH (machine, round.machines) {
        bool listening = machine->kind == MACHINE_KIND_HUB ||
                         heartbeats_is_listening(lab->heartbeats, machine->id);
        round.closed[machine - round.machines.items] = !listening || machine->exclusive;
        any_room |= has_room(&round, machine);
    }
    if (any_room && round.lines.count)
        start_heads(&round);
}
