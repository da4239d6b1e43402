#include "hub/dispatcher.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "hub/barriers.h"
#include "hub/code_jobs.h"
#include "hub/deadlines.h"
#include "hub/lifecycle.h"
#include "hub/submission.h"
#include "runner/runner.h"

#include <string.h>

#define STORE_RETRY (2 * SECOND)

/* A job that was overtaken this often is overdue, and goes next whatever its priority. */
enum { MAX_OVERTAKEN = 16 };
/* This is well within the time by which a group's start is set ahead. */
enum { MEETING_PAUSE_MS = 15 };

struct round {
    struct db *db;
    struct lines lines;       /* as they were when the round began */
    struct machines machines; /* one that takes no more jobs in this round has no `workers` */
    struct strings groups;    /* those that have had their turn */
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

static bool has_room(const struct machine *machine)
{
    return (int64_t)machine->jobs.count < machine->workers;
}

/* The least loaded, and of those the one that has waited longest. */
static struct machine *choose_machine(const struct round *round, const struct route *route)
{
    LOCAL_ARENA(scratch);
    struct candidates best = routing_best(&scratch, route, round->machines);
    struct machine *chosen = NULL;
    FOR_EACH (candidate, best) {
        struct machine *machine = *candidate;
        if (has_room(machine) &&
            (!chosen || machine->jobs.count < chosen->jobs.count ||
             (machine->jobs.count == chosen->jobs.count && machine->turn < chosen->turn)))
            chosen = machine;
    }
    return chosen;
}

static void start_on(const struct round *round, const struct queued_job *job,
                     struct machine *machine)
{
    LIST_ADD(store_arena(round->db), &machine->jobs, job->id);
    /* The start counts against the oldest job that could have had the machine instead. */
    int64_t oldest = job->seq;
    FOR_EACH (other, round->lines)
        if (other->oldest.seq < oldest && routing_matches(&other->route, machine))
            oldest = other->oldest.seq;
    if (oldest != job->seq)
        queue_note_overtaken(round->db, oldest);
    lifecycle_start(round->db, job->id, machine);
}

/* A group starts on all its machines at once, so it never holds some and waits for others. Until
 * then it keeps less urgent jobs away from them, unless one of them is out of service. */
static void start_group(struct round *round, const char *group)
{
    struct arena *arena = store_arena(round->db);
    if (strings_has(round->groups, group))
        return;
    LIST_ADD(arena, &round->groups, group);
    struct candidates machines = {0};
    DEFINE_LIST(members, const struct queued_job *) members = {0};
    bool ready = true;
    FOR_EACH (line, round->lines) {
        if (!string_is(line->route.group, group))
            continue;
        struct candidates own = routing_best(arena, &line->route, round->machines);
        if (!own.count)
            return;
        ready &= has_room(own.items[0]) && !(line->first.exclusive && own.items[0]->jobs.count);
        LIST_ADD(arena, &machines, own.items[0]);
        LIST_ADD(arena, &members, &line->first);
    }
    for (size_t i = 0; i < members.count; i++) {
        if (ready)
            start_on(round, members.items[i], machines.items[i]);
        if (!ready || members.items[i]->exclusive)
            machines.items[i]->workers = 0;
    }
}

/* Returns whether its line may have another job to start. */
static bool start_head(struct round *round, const struct line *line)
{
    if (line->route.group) {
        start_group(round, line->route.group);
        return false;
    }
    const struct queued_job *job = head_of(line);
    struct machine *machine = choose_machine(round, &line->route);
    if (!machine || queue_has_active_child(round->db, line->route.turns))
        return false;
    /* This holds even while the job only waits, so that shared jobs cannot starve it. */
    machine->workers = job->exclusive ? 0 : machine->workers;
    if (job->exclusive && machine->jobs.count)
        return false;
    start_on(round, job, machine);
    return true;
}

/* Takes the lines in order of urgency. A line whose head has started takes its place again. */
static void start_heads(struct round *round)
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
            return arena_printf(arena, "%s no longer has the platform, targets%s or corpus for it",
                                machine->name, route->project ? ", project" : "");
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
    bool any_room = false;
    FOR_EACH (machine, round.machines) {
        bool listening = machine->kind == MACHINE_KIND_HUB ||
                         heartbeats_is_listening(lab->heartbeats, machine->id);
        machine->workers =
            listening && !machine->exclusive && !deadlines_is_stuck(lab->deadlines, machine->id)
                ? machine->workers
                : 0;
        any_room |= has_room(machine);
    }
    if (!any_room || !round.lines.count)
        return;
    machines_read_turns(db, round.machines);
    start_heads(&round);
}

static void on_progress(void *context, const struct assignment *assignment,
                        const struct progress *progress)
{
    const struct lab *lab = ((struct dispatcher *)context)->lab;
    store_settle(lab->store);
    job_status_report(lab, assignment->attempt.id, assignment->parent, *progress);
}

static struct group_start on_meeting(void *context, struct arena *arena, struct arrival arrival,
                                     const struct cancel_token *cancel)
{
    const struct lab *lab = ((struct dispatcher *)context)->lab;
    struct group_start start;
    do {
        LOCAL_ARENA(scratch);
        barriers_arrive(&scratch, lab, lab->machine_id.text, arrival, &start, &(struct id){0},
                        &(struct error){0});
        start.absent = arena_strdup(arena, start.absent);
    } while (!start.time_ns && !cancel_sleep(cancel, MEETING_PAUSE_MS));
    return start;
}

static int on_fetch(void *context, const struct assignment *job, const char *commit,
                    const char *path, const struct cancel_token *cancel, struct error *error)
{
    return code_write_source(((struct dispatcher *)context)->lab, job, commit, path, cancel, error);
}

/* Keeps trying, so that a full disk delays the results but does not lose them. */
static void on_finished(void *context, const struct job_result *result,
                        const struct cancel_token *stopping)
{
    const struct lab *lab = ((struct dispatcher *)context)->lab;
    struct error error;
    do {
        LOCAL_ARENA(arena);
        if (lifecycle_hand_in(&arena, lab->store, lab->machine_id.text, *result, &error) == 0)
            return;
        log_warning("cannot store the end of job %s. %s", result->attempt.id, error.detail);
    } while (!cancel_sleep(stopping, STORE_RETRY / MILLISECOND));
}

/* Gives the report's digest, and sets the time of the next report. */
static struct secret describe_hub(struct arena *arena, struct dispatcher *dispatcher,
                                  struct host_report *report)
{
    dispatcher->next_report_ns = clock_steady_ns() + dispatcher->lab->lease_ns;
    *report = *dispatcher->identity;
    host_describe(arena, dispatcher->lab->host, report);
    struct text text = {0};
    text_add_record(&text, &host_report_type, report, IN_MESSAGE);
    return secret_digest(arena_take_text(arena, &text));
}

/* A runtime may have been installed since the last report. */
static void report_if_changed(struct arena *arena, struct dispatcher *dispatcher)
{
    struct host_report report;
    struct secret digest = describe_hub(arena, dispatcher, &report);
    if (string_is(digest.text, dispatcher->stored_report.text))
        return;
    struct db *db = store_write(dispatcher->lab->store, arena);
    joining_admit_hub(db, &report);
    if (store_end(db, &(struct error){0}) == 0)
        dispatcher->stored_report = digest;
}

static int64_t dispatch(void *context, const struct cancel_token *stop)
{
    struct dispatcher *dispatcher = context;
    const struct lab *lab = dispatcher->lab;
    LOCAL_ARENA(arena);
    struct error error;
    if (dispatcher->identity->workers && clock_steady_ns() >= dispatcher->next_report_ns)
        report_if_changed(&arena, dispatcher);

    int64_t delay = heartbeats_take_silent(&dispatcher->arena, lab->heartbeats, lab->lease_ns,
                                           &dispatcher->silent);
    struct db *db = store_write_briefly(lab->store, &arena, INT64_MAX);
    FOR_EACH (id, dispatcher->silent)
        if (!heartbeats_is_listening(lab->heartbeats, *id))
            joining_lose(db, *id);
    assign_jobs(lab, db);
    bool assigned = store_end(db, &error) == 0;
    if (assigned)
        dispatcher->silent.count = 0;

    struct attempts holding = slots_holding(&arena, dispatcher->slots);
    db = store_read(lab->store, &arena);
    struct orders orders = lifecycle_orders(db, lab->machine_id.text, holding);
    bool ordered = store_end(db, &error) == 0;
    if (ordered)
        slots_obey(dispatcher->slots, &orders);
    if (assigned && ordered)
        return delay;
    log_warning("cannot take jobs from the queue. %s", error.detail);
    return smaller(delay, STORE_RETRY);
}

int dispatcher_start(struct dispatcher *dispatcher, struct error *error)
{
    const struct lab *lab = dispatcher->lab;
    LOCAL_ARENA(arena);
    struct host_report report;
    dispatcher->stored_report = describe_hub(&arena, dispatcher, &report);
    struct db *db = store_write(lab->store, &arena);
    lifecycle_take_back(db, lab->machine_id.text, (struct attempts){0}, "benchd died");
    joining_admit_hub(db, &report);
    if (!lab->partitions.count) {
        struct queue_entries jobs = queue_unfinished_for_slurm(db);
        FOR_EACH (job, jobs)
            lifecycle_end(db, job, JOB_FAILED, "the hub no longer uses Slurm");
        allocations_close(db, NULL);
    }
    /* No agent could be heard while the hub was down, so each gets a whole lease to come back. */
    struct machines machines = machines_of_lab(db);
    FOR_EACH (machine, machines)
        if (machine->kind == MACHINE_KIND_AGENT &&
            (machine->offline_since == NONE || machine->jobs.count))
            heartbeats_expect(lab->heartbeats, machine->id);
    struct slots_options options = {
        lab->host, (int)report.workers, on_progress, on_finished, on_meeting, on_fetch, dispatcher};
    dispatcher->slots = store_end(db, error) ? NULL : slots_create(&options, error);
    return dispatcher->slots ? ticker_start(lab->dispatcher, dispatch, dispatcher, error) : -1;
}

void dispatcher_stop(struct dispatcher *dispatcher)
{
    if (!dispatcher->slots)
        return;
    const struct lab *lab = dispatcher->lab;
    ticker_stop(lab->dispatcher);
    slots_destroy(dispatcher->slots);
    struct error error;
    struct db *db = store_write(lab->store, &dispatcher->arena);
    lifecycle_take_back(db, lab->machine_id.text, (struct attempts){0}, NULL);
    if (store_end(db, &error))
        log_warning("cannot put the running jobs back. %s", error.detail);
    arena_fini(&dispatcher->arena);
}
