#include "jobs/roster.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdlib.h>

struct roster {
    pthread_mutex_t lock;
    int64_t polls;
    json_t *heard_ns;    /* by machine */
    json_t *latest_poll; /* by machine, while it listens */
    json_t *progress;    /* by job */
};

struct roster *roster_create(void)
{
    struct roster *roster = xcalloc(1, sizeof *roster);
    pthread_mutex_init(&roster->lock, NULL);
    roster->heard_ns = json_object();
    roster->latest_poll = json_object();
    roster->progress = json_object();
    return roster;
}

void roster_destroy(struct roster *roster)
{
    if (!roster)
        return;
    json_decref(roster->heard_ns);
    json_decref(roster->latest_poll);
    json_decref(roster->progress);
    free(roster);
}

void roster_expect(struct roster *roster, const char *machine_id)
{
    pthread_mutex_lock(&roster->lock);
    json_set_integer(roster->heard_ns, machine_id, clock_steady_ns());
    json_object_del(roster->latest_poll, machine_id);
    pthread_mutex_unlock(&roster->lock);
}

int64_t roster_check_in(struct roster *roster, const char *machine_id, bool *returned)
{
    pthread_mutex_lock(&roster->lock);
    int64_t poll = ++roster->polls;
    *returned = !json_object_get(roster->latest_poll, machine_id);
    json_set_integer(roster->heard_ns, machine_id, clock_steady_ns());
    json_set_integer(roster->latest_poll, machine_id, poll);
    pthread_mutex_unlock(&roster->lock);
    return poll;
}

static int64_t latest_poll(struct roster *roster, const char *machine_id)
{
    pthread_mutex_lock(&roster->lock);
    int64_t poll = json_get_integer(roster->latest_poll, machine_id);
    pthread_mutex_unlock(&roster->lock);
    return poll;
}

bool roster_is_latest(struct roster *roster, const char *machine_id, int64_t poll)
{
    return latest_poll(roster, machine_id) == poll;
}

bool roster_is_listening(struct roster *roster, const char *machine_id)
{
    return latest_poll(roster, machine_id) != 0;
}

void roster_hang_up(struct roster *roster, const char *machine_id)
{
    pthread_mutex_lock(&roster->lock);
    json_object_del(roster->latest_poll, machine_id);
    pthread_mutex_unlock(&roster->lock);
}

json_t *roster_take_silent(struct roster *roster, int64_t lease_ns, int64_t *next_ns)
{
    json_t *silent = json_array();
    *next_ns = lease_ns;
    pthread_mutex_lock(&roster->lock);
    int64_t now = clock_steady_ns();
    const char *id;
    json_t *heard;
    json_object_foreach (roster->heard_ns, id, heard) {
        int64_t left = json_integer_value(heard) + lease_ns - now;
        if (left > 0)
            *next_ns = smaller(*next_ns, left);
        else
            json_array_append_new(silent, json_string(id));
    }
    FOR_EACH_ITEM (machine, i, silent) {
        json_object_del(roster->heard_ns, json_string_value(machine));
        json_object_del(roster->latest_poll, json_string_value(machine));
    }
    pthread_mutex_unlock(&roster->lock);
    return silent;
}

void roster_set_progress(struct roster *roster, const char *job_id, json_t *progress)
{
    /* By the hub's clock, since an agent's may be wrong. */
    if (json_object_get(progress, "remaining_ms"))
        json_object_set_new(
            progress, "estimated_end_at",
            json_time(clock_unix_ms() + json_get_integer(progress, "remaining_ms")));
    pthread_mutex_lock(&roster->lock);
    if (progress)
        json_object_set_new(roster->progress, job_id, progress);
    else
        json_object_del(roster->progress, job_id);
    pthread_mutex_unlock(&roster->lock);
}

json_t *roster_dup_progress(struct roster *roster, const char *job_id)
{
    pthread_mutex_lock(&roster->lock);
    json_t *progress = json_deep_copy(json_object_get(roster->progress, job_id));
    pthread_mutex_unlock(&roster->lock);
    return progress;
}

json_t *roster_dup_all_progress(struct roster *roster)
{
    pthread_mutex_lock(&roster->lock);
    json_t *progress = json_deep_copy(roster->progress);
    pthread_mutex_unlock(&roster->lock);
    return progress;
}
