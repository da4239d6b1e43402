/* Who may join the lab, and what becomes of a machine's jobs when it goes. */
#include "base/clock.h"
#include "hub/alerts.h"
#include "hub/lifecycle.h"
#include "hub/scheduler.h"
#include "os/secret.h"
#include "spec/settings.h"

#include <string.h>

enum { MAX_NAMES = 1000, MAX_WORKERS = 256, MIN_SECRET_LENGTH = 16 };

static const struct attempts nothing_held;
static const char credential_spent[] = "This credential's job has no more use for it.";

static const char *parse_text(struct arena *arena, struct value input, struct error *error)
{
    static const struct setting text = {.type = TYPE_TEXT, .min = 1, .max = 100};
    return setting_parse(arena, &text, input, "name", NULL, &input, error) ? NULL : input.text;
}

const char *joining_parse_name(struct arena *arena, struct value input, struct error *error)
{
    const char *name = parse_text(arena, input, error);
    if (!name)
        return NULL;
    if (strchr(name, '/'))
        error_at(error, ERROR_INVALID, "name",
                 "A machine's name is part of addresses, so it has no /.");
    else if (string_is(name, ".") || string_is(name, ".."))
        error_at(error, ERROR_INVALID, "name",
                 "A machine's name is part of addresses, so it cannot be one dot or two.");
    else if (string_is(name, "all"))
        error_at(error, ERROR_INVALID, "name",
                 "A job uses the word \"all\" for every machine, so choose another name.");
    else
        return name;
    return NULL;
}

static bool is_name(struct arena *arena, const char *text)
{
    return parse_text(arena, value_of_text(text), &(struct error){0});
}

static bool are_names(struct arena *arena, struct strings list)
{
    FOR_EACH (item, list)
        if (!is_name(arena, *item))
            return false;
    return list.items && list.count <= MAX_NAMES;
}

const char *joining_find_flaw(struct arena *arena, const struct join_request *request,
                              const char *session)
{
    const struct host_report *host = &request->host;
    if (strlen(session) < MIN_SECRET_LENGTH)
        return "Benchd-Session";
    if (!request->key || strlen(request->key) < MIN_SECRET_LENGTH)
        return "key";
    if (!host->id || !is_name(arena, host->id) || strlen(host->id) != ID_LENGTH)
        return "id";
    if (!is_name(arena, host->version))
        return "version";
    if (host->workers < 1 || host->workers > MAX_WORKERS)
        return "workers";
    if (!are_names(arena, host->platforms))
        return "platforms";
    if (!are_names(arena, host->offers.targets) || !are_names(arena, host->offers.corpora) ||
        !are_names(arena, host->offers.runtimes) ||
        !are_names(arena, host->offers.working_runtimes))
        return "offers";
    FOR_EACH (runtime, host->runtimes)
        if (!is_name(arena, runtime->name))
            return "runtimes";
    return !host->runtimes.items ? "runtimes" : !host->description.items ? "description" : NULL;
}

/* A retired machine makes way. Any other that has the name fails the transaction. */
static void free_name(struct db *db, const struct machine *taker)
{
    struct machines namesakes = machines_called(db, NULL, taker->name);
    FOR_EACH (other, namesakes) {
        if (other->seq == taker->seq || !string_is(other->name, taker->name))
            continue;
        if (!other->retired)
            db_refuse(db, ERROR_CONFLICT,
                      "The name \"%s\" belongs to machine %s. Choose another, or rename or retire "
                      "that one first.",
                      taker->name, other->id);
        other->name = arena_printf(store_arena(db), "%s-%s", other->name, other->id);
        machines_save_status(db, other);
    }
}

/* The stored machine that the newcomer is, or NULL. A machine that is known only from imports is
 * taken to be the one that now comes with its id or its name. */
static struct machine *recognise(struct db *db, const struct machine *newcomer)
{
    struct machines similar = machines_called(db, newcomer->id, newcomer->name);
    FOR_EACH (known, similar)
        if (newcomer->kind == MACHINE_KIND_SLURM
                ? known->kind == MACHINE_KIND_SLURM && string_is(known->own_name, newcomer->name)
                : string_is(known->id, newcomer->id))
            return known;
    FOR_EACH (known, similar) {
        if (known->state == MACHINE_IMPORTED && string_is(known->name, newcomer->name)) {
            known->id = newcomer->id;
            return known;
        }
    }
    return NULL;
}

static bool contradicts(const char *known, const char *given)
{
    return known && !string_is(known, given);
}

/* Two machines under one id would mix their histories. That is what a cloned disk leads to. */
static void check_identity(struct db *db, const struct machine *known,
                           const struct machine *newcomer, bool rejoins)
{
    if (known->retired)
        db_refuse(db, ERROR_CONFLICT,
                  "Machine %s is retired. To take it back: PATCH /machines/%s with "
                  "{\"retired\": false}.",
                  known->name, known->id);
    if (known->kind == MACHINE_KIND_IMPORTED || newcomer->kind == MACHINE_KIND_SLURM)
        return;
    if (known->kind != newcomer->kind || contradicts(known->key_digest, newcomer->key_digest))
        db_refuse(db, ERROR_CONFLICT,
                  "This machine-id belongs to %s. Delete machine-id in the state directory to join "
                  "as a new machine.",
                  known->name);
    /* A machine that rebooted looks like a copy until its lease ends, so that one may try again. */
    bool certain = rejoins || !string_is(known->own_name, newcomer->name);
    if (known->offline_since == NONE &&
        contradicts(known->session_digest, newcomer->session_digest) &&
        (certain || contradicts(known->instance, newcomer->instance)))
        db_refuse(db, certain ? ERROR_CONFLICT : ERROR_BUSY,
                  "%s is online with this machine-id. If the state directory is a copy, delete "
                  "machine-id there; if that agent has just died, wait until it is offline.",
                  known->name);
}

static void admit(struct db *db, struct machine *newcomer, bool rejoins)
{
    const struct machine *known = recognise(db, newcomer);
    if (known) {
        if (newcomer->kind != MACHINE_KIND_HUB)
            check_identity(db, known, newcomer, rejoins);
        newcomer->seq = known->seq;
        newcomer->id = known->id;
        if (string_is(known->own_name, newcomer->own_name))
            newcomer->name = known->name;
        scheduler_follow_rename(db, known->name, newcomer->name);
    }
    free_name(db, newcomer);
    machines_save_report(db, newcomer);
}

static struct machine machine_from(const struct host_report *report, enum machine_kind kind)
{
    return (struct machine){.id = report->id,
                            .name = report->name,
                            .own_name = report->name,
                            .kind = kind,
                            .version = report->version,
                            .workers = report->workers,
                            .platforms = report->platforms,
                            .offers = report->offers,
                            .runtimes = report->runtimes,
                            .description = report->description};
}

void joining_admit_hub(struct db *db, const struct host_report *report)
{
    /* Retire what the hub was under another machine-id, and itself if it has no workers now. */
    struct machines machines = machines_of_lab(db);
    FOR_EACH (former, machines) {
        if (former->kind != MACHINE_KIND_HUB ||
            (report->workers && string_is(former->id, report->id)))
            continue;
        former->retired = true;
        machines_save_status(db, former);
        lifecycle_take_back(db, former->id, nothing_held, NULL);
    }
    struct machine hub = machine_from(report, MACHINE_KIND_HUB);
    if (report->workers)
        admit(db, &hub, false);
}

static void admit_node(struct db *db, struct machine *node, const char *allocation_id)
{
    const struct allocation *allocation = allocations_find(db, allocation_id, NULL);
    const struct queue_entry *job = allocation ? queue_find(db, allocation->job_id) : NULL;
    if (!job || job_state_is_final(job->state)) {
        db_refuse(db, ERROR_CONFLICT, credential_spent);
        return;
    }
    node->id = db_new_id(db);
    node->platforms = (struct strings){0};
    LIST_ADD(store_arena(db), &node->platforms, job->platform);
    admit(db, node, false);
    if (allocation->machine_seq == NONE) {
        allocations_set_machine(db, allocation_id, node->seq);
        /* Whatever the node had before ended with its earlier allocation. */
        lifecycle_take_back(db, node->id, nothing_held, NULL);
        lifecycle_start(db, job->id, node);
    } else if (allocation->machine_seq != node->seq) {
        db_refuse(db, ERROR_CONFLICT, credential_spent);
    }
}

struct machine *joining_admit_agent(struct db *db, const struct join_request *request,
                                    const char *session, const char *allocation)
{
    struct machine *machine = ARENA_NEW(store_arena(db), struct machine, 1);
    *machine = machine_from(&request->host, allocation ? MACHINE_KIND_SLURM : MACHINE_KIND_AGENT);
    machine->session_digest = arena_strdup(store_arena(db), secret_digest(session).text);
    machine->instance = request->instance;
    if (allocation) {
        admit_node(db, machine, allocation);
        return machine;
    }
    machine->key_digest = arena_strdup(store_arena(db), secret_digest(request->key).text);
    admit(db, machine, request->rejoins);
    if (!request->rejoins)
        lifecycle_take_back(db, machine->id, request->holding, "its agent died");
    lifecycle_give_back(db, machine->id, request->holding);
    return machine;
}

struct sender joining_find_sender(struct db *db, const char *session, const char *allocation_id)
{
    const struct machine *machine = machines_find_by_session(db, secret_digest(session).text);
    if (!machine && !db_failed(db)) {
        struct error over;
        error_at(&over, ERROR_CONFLICT, "Benchd-Session", "This session is over; join again.");
        store_abandon(db, &over);
    }
    if (!machine || (!allocation_id && machine->kind != MACHINE_KIND_SLURM))
        return (struct sender){.machine = machine};
    const struct allocation *allocation = allocations_find(db, allocation_id, NULL);
    if (allocation && allocation->machine_seq == machine->seq)
        return (struct sender){machine, allocation->job_id};
    db_refuse(db, ERROR_CONFLICT, credential_spent);
    return (struct sender){0};
}

/* Only an agent is ever offline. Slurm says what has become of its nodes. */
static void set_offline(struct machine *machine)
{
    if (machine->kind == MACHINE_KIND_AGENT && machine->offline_since == NONE)
        machine->offline_since = clock_unix_ms();
}

void joining_return(struct db *db, const char *machine_id, struct attempts holding)
{
    lifecycle_give_back(db, machine_id, holding);
    struct machine *machine = machines_find(db, machine_id);
    if (!machine || machine->retired)
        return;
    machine->offline_since = NONE;
    machines_save_status(db, machine);
}

void joining_leave(struct db *db, const char *machine_id, struct attempts holding)
{
    struct machine *machine = machines_find(db, machine_id);
    if (!machine)
        return;
    set_offline(machine);
    machine->session_digest = NULL;
    machines_save_status(db, machine);
    lifecycle_take_back(db, machine_id, holding, NULL);
}

void joining_lose(struct db *db, const char *machine_id)
{
    struct machine *machine = machines_find(db, machine_id);
    if (!machine)
        return;
    set_offline(machine);
    machines_save_status(db, machine);
    if (machine->kind != MACHINE_KIND_AGENT || machine->retired)
        return;
    if (!machine->drained)
        alerts_raise(db, (struct alert){.kind = ALERT_MACHINE_LOST,
                                        .machine_id = machine->id,
                                        .machine = machine->name});
    lifecycle_take_back(db, machine_id, nothing_held, "its machine was lost");
}

void joining_change(struct db *db, const char *id_or_name, struct machine_change change)
{
    struct machine *machine = machines_find(db, id_or_name);
    if (!machine)
        return;
    if (change.retired && machine->kind == MACHINE_KIND_HUB)
        db_refuse(db, ERROR_CONFLICT,
                  "This is the hub's own machine. Drain it, or start the hub with --workers 0.");
    if (change.name) {
        scheduler_follow_rename(db, machine->name, change.name);
        machine->name = change.name;
        free_name(db, machine);
    }
    if (change.drained)
        machine->drained = change.drained == ANSWER_YES;
    if (change.retired)
        machine->retired = change.retired == ANSWER_YES;
    if (change.retired == ANSWER_YES) {
        lifecycle_take_back(db, machine->id, nothing_held, NULL);
        machine->key_digest = machine->session_digest = NULL;
        set_offline(machine);
    }
    machines_save_status(db, machine);
}
