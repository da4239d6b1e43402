#include "hub/barriers.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "store/queue.h"
#include "store/tables.h"

#include <stdlib.h>

/* A start is set so far ahead that every machine hears of it in time. */
#define LEAD (60 * MILLISECOND)
#define LEAD_PER_MACHINE MILLISECOND
#define LONGEST_ROUND_TRIP (5 * SECOND)

enum { ROUND_TRIPS_OF_LEAD = 3 };

/* The step at which a group waits, and the one before, which a machine may ask about again. */
struct barrier {
    struct arena arena; /* of this step alone */
    struct id group;
    int64_t step;
    struct index arrived; /* by the ids of the children */
    int64_t longest_round_trip_ns;
    struct group_start start;
    struct group_start last_start; /* its time is 0 when there was none */
};

struct barriers {
    pthread_mutex_t lock;
    struct arena arena; /* grows only with the number of groups that run at once */
    DEFINE_LIST(barrier_list, struct barrier) list;
};

struct barriers *barriers_create(void)
{
    struct barriers *barriers = xcalloc(1, sizeof *barriers);
    pthread_mutex_init(&barriers->lock, NULL);
    return barriers;
}

void barriers_destroy(struct barriers *barriers)
{
    if (!barriers)
        return;
    FOR_EACH (barrier, barriers->list)
        arena_fini(&barrier->arena);
    arena_fini(&barriers->arena);
    free(barriers);
}

/* A new one takes the place of one whose job is over. */
static struct barrier *barrier_of(struct barriers *barriers, struct db *db, const char *group,
                                  int64_t step)
{
    FOR_EACH (barrier, barriers->list)
        if (string_is(barrier->group.text, group))
            return barrier;
    struct barrier *place = NULL;
    FOR_EACH (barrier, barriers->list) {
        const struct queue_entry *job = queue_find(db, barrier->group.text);
        if (!db_failed(db) && (!job || job_state_is_final(job->state)))
            place = barrier;
    }
    place = place ? place : LIST_ADD(&barriers->arena, &barriers->list, {.step = step});
    arena_fini(&place->arena);
    *place = (struct barrier){.group = id_from(group), .step = step};
    return place;
}

static void release(struct barrier *barrier)
{
    struct barrier next = {.group = barrier->group, .step = barrier->step + 1};
    next.last_start.absent = arena_strdup(&next.arena, barrier->start.absent);
    next.last_start.time_ns = clock_steady_ns() + LEAD +
                              LEAD_PER_MACHINE * (int64_t)barrier->arrived.count +
                              ROUND_TRIPS_OF_LEAD * barrier->longest_round_trip_ns;
    arena_fini(&barrier->arena);
    *barrier = next;
}

static struct group_start end_because_of(const char *machine)
{
    return (struct group_start){clock_steady_ns(), .absent = machine, .ended = true};
}

/* Returns whether that released the step. */
static bool count_in(struct barrier *barrier, const char *machine, struct arrival arrival,
                     int64_t size)
{
    if (index_get(&barrier->arrived, arrival.attempt.id))
        return false;
    index_set(&barrier->arena, &barrier->arrived, arena_strdup(&barrier->arena, arrival.attempt.id),
              barrier);
    barrier->longest_round_trip_ns =
        clamp(arrival.round_trip_ns, barrier->longest_round_trip_ns, LONGEST_ROUND_TRIP);
    if (arrival.absent)
        barrier->start.absent = arena_strdup(&barrier->arena, machine);
    if ((int64_t)barrier->arrived.count < size)
        return false;
    release(barrier);
    return true;
}

int barriers_arrive(struct arena *arena, const struct lab *lab, const char *machine_id,
                    struct arrival arrival, struct group_start *start, struct id *group,
                    struct error *error)
{
    struct db *db = store_read(lab->store, arena);
    const struct queue_entry *job = queue_find_attempt(db, machine_id, arrival.attempt);
    const char *parent = job && job->state == JOB_RUNNING && job->route ? job->route->group : NULL;
    const struct group_state *state = parent ? queue_read_group(db, parent, job->seq) : NULL;
    *start = (struct group_start){0};
    if (!state) {
        *start = end_because_of("this machine");
        return store_end(db, error);
    }
    *group = id_from(parent);
    bool released = false;
    pthread_mutex_lock(&lab->barriers->lock);
    struct barrier *barrier = barrier_of(lab->barriers, db, parent, arrival.step);
    if (arrival.step == barrier->step)
        released = count_in(barrier, state->own_machine, arrival, state->size);
    if (arrival.step == barrier->step - 1 && barrier->last_start.time_ns) {
        *start = barrier->last_start;
        start->absent = arena_strdup(arena, start->absent);
    } else if (state->ended_on) {
        *start = end_because_of(state->ended_on);
    } else if (arrival.step != barrier->step) {
        /* It let some of the machines go on, and was restarted before the others heard of that. */
        *start = end_because_of("the hub");
    }
    pthread_mutex_unlock(&lab->barriers->lock);
    if (released)
        lab->changed(lab->context, parent);
    return store_end(db, error);
}
