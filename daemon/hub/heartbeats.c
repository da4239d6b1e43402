#include "hub/heartbeats.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdlib.h>

struct lease {
    const char *machine_id;
    bool running;
    int64_t heard_ns;
    int64_t poll; /* the latest, or 0 while the machine is not listening */
};

struct report {
    struct live_job job;
    struct arena arena; /* of this report alone */
};

struct heartbeats {
    pthread_mutex_t lock;
    struct arena arena; /* grows only with the number of machines, and of jobs that run at once */
    int64_t polls;
    DEFINE_LIST(leases, struct lease *) leases;
    struct index leases_by_machine;
    DEFINE_LIST(reports, struct report) reports;
};

struct heartbeats *heartbeats_create(void)
{
    struct heartbeats *heartbeats = xcalloc(1, sizeof *heartbeats);
    pthread_mutex_init(&heartbeats->lock, NULL);
    return heartbeats;
}

void heartbeats_destroy(struct heartbeats *heartbeats)
{
    if (!heartbeats)
        return;
    FOR_EACH (report, heartbeats->reports)
        arena_fini(&report->arena);
    arena_fini(&heartbeats->arena);
    free(heartbeats);
}

/* Returns with the lock held. */
static struct lease *lock_lease(struct heartbeats *heartbeats, const char *machine_id)
{
    pthread_mutex_lock(&heartbeats->lock);
    struct arena *arena = &heartbeats->arena;
    struct lease *lease = index_get(&heartbeats->leases_by_machine, machine_id);
    if (!lease) {
        lease = *LIST_ADD(arena, &heartbeats->leases, ARENA_NEW(arena, struct lease, 1));
        lease->machine_id = arena_strdup(arena, machine_id);
        index_set(arena, &heartbeats->leases_by_machine, lease->machine_id, lease);
    }
    return lease;
}

void heartbeats_expect(struct heartbeats *heartbeats, const char *machine_id)
{
    struct lease *lease = lock_lease(heartbeats, machine_id);
    *lease = (struct lease){lease->machine_id, true, clock_steady_ns(), 0};
    pthread_mutex_unlock(&heartbeats->lock);
}

int64_t heartbeats_check_in(struct heartbeats *heartbeats, const char *machine_id, bool *returned)
{
    struct lease *lease = lock_lease(heartbeats, machine_id);
    int64_t poll = ++heartbeats->polls;
    *returned = !lease->poll;
    *lease = (struct lease){lease->machine_id, true, clock_steady_ns(), poll};
    pthread_mutex_unlock(&heartbeats->lock);
    return poll;
}

bool heartbeats_is_latest(struct heartbeats *heartbeats, const char *machine_id, int64_t poll)
{
    bool latest = lock_lease(heartbeats, machine_id)->poll == poll;
    pthread_mutex_unlock(&heartbeats->lock);
    return latest;
}

bool heartbeats_is_listening(struct heartbeats *heartbeats, const char *machine_id)
{
    return !heartbeats_is_latest(heartbeats, machine_id, 0);
}

void heartbeats_hang_up(struct heartbeats *heartbeats, const char *machine_id)
{
    lock_lease(heartbeats, machine_id)->poll = 0;
    pthread_mutex_unlock(&heartbeats->lock);
}

int64_t heartbeats_take_silent(struct arena *arena, struct heartbeats *heartbeats, int64_t lease_ns,
                               struct strings *silent)
{
    int64_t next_ns = lease_ns;
    pthread_mutex_lock(&heartbeats->lock);
    int64_t now = clock_steady_ns();
    FOR_EACH (item, heartbeats->leases) {
        struct lease *lease = *item;
        int64_t left = lease->heard_ns + lease_ns - now;
        if (lease->running && left > 0) {
            next_ns = smaller(next_ns, left);
        } else if (lease->running) {
            *lease = (struct lease){.machine_id = lease->machine_id};
            LIST_ADD(arena, silent, arena_strdup(arena, lease->machine_id));
        }
    }
    pthread_mutex_unlock(&heartbeats->lock);
    return next_ns;
}

static struct live_job copy_job(struct arena *arena, struct live_job job)
{
    const struct progress *progress = record_copy(arena, &progress_type, &job.progress);
    return (struct live_job){arena_strdup(arena, job.id), *progress};
}

/* Without a `report` the job is removed. */
static void replace_report(struct heartbeats *heartbeats, const char *job_id,
                           const struct report *report)
{
    pthread_mutex_lock(&heartbeats->lock);
    FOR_EACH (old, heartbeats->reports) {
        if (string_is(old->job.id, job_id)) {
            arena_fini(&old->arena);
            *old = heartbeats->reports.items[--heartbeats->reports.count];
        }
    }
    if (report)
        LIST_ADD(&heartbeats->arena, &heartbeats->reports, *report);
    pthread_mutex_unlock(&heartbeats->lock);
}

void heartbeats_set_progress(struct heartbeats *heartbeats, const char *job_id,
                             struct progress progress)
{
    /* By the hub's clock, since an agent's may be wrong. */
    progress.estimated_end_at =
        progress.remaining_ms == NONE ? NONE : clock_unix_ms() + progress.remaining_ms;
    progress.live = &(struct live_progress){progress.case_name};
    struct report report = {0};
    report.job = copy_job(&report.arena, (struct live_job){job_id, progress});
    replace_report(heartbeats, job_id, &report);
}

void heartbeats_forget_progress(struct heartbeats *heartbeats, const char *job_id)
{
    replace_report(heartbeats, job_id, NULL);
}

struct live_jobs heartbeats_copy_progress(struct arena *arena, struct heartbeats *heartbeats,
                                          const char *job_id)
{
    struct live_jobs copies = {0};
    pthread_mutex_lock(&heartbeats->lock);
    FOR_EACH (report, heartbeats->reports)
        if (!job_id || string_is(report->job.id, job_id))
            LIST_ADD(arena, &copies, copy_job(arena, report->job));
    pthread_mutex_unlock(&heartbeats->lock);
    return copies;
}
