#include "hub/heartbeats.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdlib.h>

struct heartbeats {
    pthread_mutex_t lock;
    int64_t polls;
    json_t *heard_ns;    /* by machine */
    json_t *latest_poll; /* by machine, while it listens */
    json_t *progress;    /* by job */
};

struct heartbeats *heartbeats_create(void)
{
    struct heartbeats *heartbeats = xcalloc(1, sizeof *heartbeats);
    pthread_mutex_init(&heartbeats->lock, NULL);
    heartbeats->heard_ns = json_object();
    heartbeats->latest_poll = json_object();
    heartbeats->progress = json_object();
    return heartbeats;
}

void heartbeats_destroy(struct heartbeats *heartbeats)
{
    if (!heartbeats)
        return;
    json_decref(heartbeats->heard_ns);
    json_decref(heartbeats->latest_poll);
    json_decref(heartbeats->progress);
    free(heartbeats);
}

void heartbeats_expect(struct heartbeats *heartbeats, const char *machine_id)
{
    pthread_mutex_lock(&heartbeats->lock);
    json_set_integer(heartbeats->heard_ns, machine_id, clock_steady_ns());
    json_object_del(heartbeats->latest_poll, machine_id);
    pthread_mutex_unlock(&heartbeats->lock);
}

int64_t heartbeats_check_in(struct heartbeats *heartbeats, const char *machine_id, bool *returned)
{
    pthread_mutex_lock(&heartbeats->lock);
    int64_t poll = ++heartbeats->polls;
    *returned = !json_object_get(heartbeats->latest_poll, machine_id);
    json_set_integer(heartbeats->heard_ns, machine_id, clock_steady_ns());
    json_set_integer(heartbeats->latest_poll, machine_id, poll);
    pthread_mutex_unlock(&heartbeats->lock);
    return poll;
}

static int64_t latest_poll(struct heartbeats *heartbeats, const char *machine_id)
{
    pthread_mutex_lock(&heartbeats->lock);
    int64_t poll = json_get_integer(heartbeats->latest_poll, machine_id);
    pthread_mutex_unlock(&heartbeats->lock);
    return poll;
}

bool heartbeats_is_latest(struct heartbeats *heartbeats, const char *machine_id, int64_t poll)
{
    return latest_poll(heartbeats, machine_id) == poll;
}

bool heartbeats_is_listening(struct heartbeats *heartbeats, const char *machine_id)
{
    return latest_poll(heartbeats, machine_id) != 0;
}

void heartbeats_hang_up(struct heartbeats *heartbeats, const char *machine_id)
{
    pthread_mutex_lock(&heartbeats->lock);
    json_object_del(heartbeats->latest_poll, machine_id);
    pthread_mutex_unlock(&heartbeats->lock);
}

json_t *heartbeats_take_silent(struct heartbeats *heartbeats, int64_t lease_ns, int64_t *next_ns)
{
    json_t *silent = json_array();
    *next_ns = lease_ns;
    pthread_mutex_lock(&heartbeats->lock);
    int64_t now = clock_steady_ns();
    const char *id;
    json_t *heard;
    json_object_foreach (heartbeats->heard_ns, id, heard) {
        int64_t left = json_integer_value(heard) + lease_ns - now;
        if (left > 0)
            *next_ns = smaller(*next_ns, left);
        else
            json_array_append_new(silent, json_string(id));
    }
    FOR_EACH_ITEM (machine, i, silent) {
        json_object_del(heartbeats->heard_ns, json_string_value(machine));
        json_object_del(heartbeats->latest_poll, json_string_value(machine));
    }
    pthread_mutex_unlock(&heartbeats->lock);
    return silent;
}

void heartbeats_set_progress(struct heartbeats *heartbeats, const char *job_id, json_t *progress)
{
    /* By the hub's clock, since an agent's may be wrong. */
    if (json_object_get(progress, "remaining_ms"))
        json_object_set_new(
            progress, "estimated_end_at",
            json_time(clock_unix_ms() + json_get_integer(progress, "remaining_ms")));
    pthread_mutex_lock(&heartbeats->lock);
    if (progress)
        json_object_set_new(heartbeats->progress, job_id, progress);
    else
        json_object_del(heartbeats->progress, job_id);
    pthread_mutex_unlock(&heartbeats->lock);
}

json_t *heartbeats_dup_progress(struct heartbeats *heartbeats, const char *job_id)
{
    pthread_mutex_lock(&heartbeats->lock);
    json_t *progress = json_deep_copy(json_object_get(heartbeats->progress, job_id));
    pthread_mutex_unlock(&heartbeats->lock);
    return progress;
}

json_t *heartbeats_dup_all_progress(struct heartbeats *heartbeats)
{
    pthread_mutex_lock(&heartbeats->lock);
    json_t *progress = json_deep_copy(heartbeats->progress);
    pthread_mutex_unlock(&heartbeats->lock);
    return progress;
}
