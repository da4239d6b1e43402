#include "hub/deadlines.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "hub/lifecycle.h"

#include <stdlib.h>

#define LOOK_INTERVAL SECOND

struct watched_job {
    struct attempt attempt;
    const char *machine_id;
    int64_t max_duration_ns;
    int64_t due_ns;
    bool handing_in; /* its result is on the way */
};

struct stuck_machine {
    struct id machine;
    struct id job;
};

struct deadlines {
    const struct lab *lab;
    int64_t next_look_ns;

    pthread_mutex_t lock; /* of the rest */
    struct arena arena;   /* made anew at each look */
    struct index jobs;    /* by id */
    struct arena stuck_arena;
    DEFINE_LIST(stuck_machines, struct stuck_machine) stuck;
};

struct deadlines *deadlines_create(const struct lab *lab)
{
    struct deadlines *deadlines = xmalloc(sizeof *deadlines);
    *deadlines = (struct deadlines){lab, .lock = PTHREAD_MUTEX_INITIALIZER};
    return deadlines;
}

void deadlines_destroy(struct deadlines *deadlines)
{
    if (!deadlines)
        return;
    arena_fini(&deadlines->arena);
    arena_fini(&deadlines->stuck_arena);
    free(deadlines);
}

bool deadlines_note_holding(struct deadlines *deadlines, const char *machine_id,
                            struct attempts holding)
{
    pthread_mutex_lock(&deadlines->lock);
    /* Without a cancel, only a finished attempt is `stopping`. */
    FOR_EACH (held, holding) {
        struct watched_job *job = index_get(&deadlines->jobs, held->id);
        if (job && job->attempt.number == held->number && string_is(job->machine_id, machine_id))
            job->handing_in = held->stopping;
    }
    size_t kept = 0;
    FOR_EACH (stuck, deadlines->stuck) {
        bool stays = !string_is(stuck->machine.text, machine_id);
        FOR_EACH (held, holding)
            stays |= string_is(held->id, stuck->job.text);
        if (stays)
            deadlines->stuck.items[kept++] = *stuck;
    }
    bool freed = kept < deadlines->stuck.count;
    deadlines->stuck.count = kept;
    pthread_mutex_unlock(&deadlines->lock);
    return freed;
}

bool deadlines_is_stuck(struct deadlines *deadlines, const char *machine_id)
{
    if (!deadlines)
        return false;
    bool found = false;
    pthread_mutex_lock(&deadlines->lock);
    FOR_EACH (stuck, deadlines->stuck)
        found |= string_is(stuck->machine.text, machine_id);
    pthread_mutex_unlock(&deadlines->lock);
    return found;
}

/* The hub cannot tell which of them hangs. */
static const char *list_directories(struct arena *arena, const struct route *route,
                                    const struct machine *machine)
{
    struct strings names = {0};
    FOR_EACH (corpus, route->corpora)
        if (!string_is(*corpus, SITE_CORPUS))
            LIST_ADD(arena, &names, arena_printf(arena, "corpus %s", *corpus));
    struct map disks = value_map(map_get(machine->description, "targets"));
    FOR_EACH (target, route->targets) {
        const char *mount = map_get_text(value_map(map_get(disks, *target)), "mount");
        LIST_ADD(arena, &names,
                 arena_printf(arena, "target %s%s%s", *target, mount ? " on the mount " : "",
                              mount ? mount : ""));
    }
    return strings_join(arena, names, " or ");
}

static void end_job(struct deadlines *deadlines, struct db *db, const struct watched_job *watched)
{
    struct arena *arena = store_arena(db);
    struct queue_entry *job = queue_find_attempt(db, watched->machine_id, watched->attempt);
    const struct machine *machine = machines_find(db, watched->machine_id);
    if (!job || !machine || job->state != JOB_RUNNING)
        return;
    const char *cause = job->cancel_requested
                            ? "the job was cancelled"
                            : arena_printf(arena, "the job reached its max_duration of %s",
                                           units_duration_exact(watched->max_duration_ns).text);
    const char *directories = list_directories(arena, job->route, machine);
    lifecycle_end(
        db, job, job->cancel_requested ? JOB_CANCELLED : JOB_FAILED,
        arena_printf(arena, "%s, but %s did not stop it, and gets no jobs until it has%s%s", cause,
                     machine->name, *directories ? "; it may be waiting for " : "", directories));
    if (db_failed(db))
        return;
    pthread_mutex_lock(&deadlines->lock);
    LIST_ADD(&deadlines->stuck_arena, &deadlines->stuck, {id_from(machine->id), id_from(job->id)});
    pthread_mutex_unlock(&deadlines->lock);
}

static struct watched_job watch(struct deadlines *deadlines, struct db *db,
                                const struct queue_entry *job, int64_t now_ns)
{
    const struct lab *lab = deadlines->lab;
    pthread_mutex_lock(&deadlines->lock);
    const struct watched_job *before = index_get(&deadlines->jobs, job->id);
    bool known = before && before->attempt.number == job->attempt;
    struct watched_job watched = known ? *before : (struct watched_job){0};
    pthread_mutex_unlock(&deadlines->lock);
    watched.attempt = (struct attempt){.id = job->id, .number = job->attempt};
    watched.machine_id = job->holder;
    const struct assignment *assignment = known ? NULL : queue_read_assignment(db, job->id);
    if (assignment)
        watched.max_duration_ns = assignment->settings.max_duration_ns;

    /* The time counts from when the job has the machine. */
    struct live_jobs live = heartbeats_copy_progress(store_arena(db), lab->heartbeats, job->id);
    bool waits = live.count && string_is(live.items[0].progress.phase, "waiting");
    if (!known || (waits && !job->cancel_requested))
        watched.due_ns = now_ns + watched.max_duration_ns;
    if (job->cancel_requested)
        watched.due_ns = smaller(watched.due_ns, now_ns);
    /* The grace does not run while something else may be keeping a result from the store. */
    if ((watched.handing_in && !job->cancel_requested) || store_write_trouble(lab->store) ||
        !heartbeats_is_listening(lab->heartbeats, job->holder))
        watched.due_ns = larger(watched.due_ns, now_ns);
    return watched;
}

bool deadlines_enforce(struct deadlines *deadlines, int64_t now_ns)
{
    const struct lab *lab = deadlines->lab;
    struct arena arena = {0};
    struct index jobs = {0};
    DEFINE_LIST(watched_jobs, struct watched_job) overdue = {0};
    struct db *db = store_read(lab->store, &arena);
    struct queue_entries running = queue_running_elsewhere(db, lab->machine_id.text);
    FOR_EACH (job, running) {
        struct watched_job *watched = ARENA_NEW(&arena, struct watched_job, 1);
        *watched = watch(deadlines, db, job, now_ns);
        index_set(&arena, &jobs, job->id, watched);
        if (now_ns >= watched->due_ns + DEADLINE_GRACE)
            LIST_ADD(&arena, &overdue, *watched);
    }
    struct error error;
    if (store_end(db, &error)) {
        arena_fini(&arena);
        return true;
    }
    pthread_mutex_lock(&deadlines->lock);
    arena_fini(&deadlines->arena);
    deadlines->arena = arena;
    deadlines->jobs = jobs;
    pthread_mutex_unlock(&deadlines->lock);

    FOR_EACH (watched, overdue) {
        LOCAL_ARENA(scratch);
        db = store_write_soon(lab->store, &scratch, 0);
        end_job(deadlines, db, watched);
        if (store_end(db, &error))
            log_warning("cannot end job %s. %s", watched->attempt.id, error.detail);
    }
    return running.count;
}

int64_t deadlines_step(void *context, const struct cancel_token *stop)
{
    struct deadlines *deadlines = context;
    int64_t now_ns = clock_steady_ns();
    if (now_ns < deadlines->next_look_ns)
        return deadlines->next_look_ns - now_ns;
    deadlines->next_look_ns = now_ns + LOOK_INTERVAL;
    return deadlines_enforce(deadlines, now_ns) ? LOOK_INTERVAL : TICKER_WHEN_WOKEN;
}
