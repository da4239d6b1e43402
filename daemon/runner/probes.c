#include "runner/probes.h"

#include <stdlib.h>

#define REFRESH_INTERVAL (5 * SECOND)

struct probe {
    bool is_target;
    const char *name;
    const char *path;

    /* The rest is under the lock. */
    struct task task; /* open while an answer is owed */
    int64_t sent_ns;
    struct task stalled;
    struct probe *stalled_in; /* the one that holds the stalled task which uses this directory */
    const char *first_mount;
    struct arena arena; /* holds the latest answer */
    struct map disk;
};

struct probes {
    const struct host *host;
    struct probe_list list;
    pthread_mutex_t lock;
    struct arena arena;
    int64_t next_refresh_ns;
};

static void add_probes(struct probes *probes, struct map directories, bool are_targets)
{
    FOR_EACH (entry, directories) {
        struct probe *probe = ARENA_NEW(&probes->arena, struct probe, 1);
        *probe = (struct probe){are_targets, entry->name, .path = value_text(entry->value)};
        probe->disk = host_describe_disk(&probe->arena, &(struct disk_info){0});
        LIST_ADD(&probes->arena, &probes->list, probe);
    }
}

struct probes *probes_create(const struct host *host)
{
    struct probes *probes = xmalloc(sizeof *probes);
    *probes = (struct probes){host, .lock = PTHREAD_MUTEX_INITIALIZER};
    add_probes(probes, host->targets, true);
    add_probes(probes, host->corpora, false);
    return probes;
}

void probes_destroy(struct probes *probes)
{
    if (!probes)
        return;
    FOR_EACH (item, probes->list) {
        task_close(&(*item)->task);
        task_close(&(*item)->stalled);
        arena_fini(&(*item)->arena);
    }
    arena_fini(&probes->arena);
    free(probes);
}

struct probe_list probes_all(const struct probes *probes)
{
    return probes->list;
}

struct probe_list probes_of(struct arena *arena, const struct probes *probes,
                            struct planned_cases cases)
{
    struct probe_list list = {0};
    FOR_EACH (item, probes->list) {
        bool used = false;
        FOR_EACH (planned, cases)
            used |= !planned->unsupported &&
                    string_is((*item)->is_target ? planned->bench.target : planned->bench.corpus,
                              (*item)->name);
        if (used)
            LIST_ADD(arena, &list, *item);
    }
    return list;
}

static void take_answer(struct probes *probes, struct probe *probe)
{
    struct arena arena = {0};
    const struct task_event *answer = task_receive(&arena, &probe->task, 0, NULL);
    if (!answer) {
        arena_fini(&arena);
        return;
    }
    task_close(&probe->task);
    arena_fini(&probe->arena);
    probe->arena = arena;
    probe->disk = answer->disk;
    if (!probe->first_mount)
        probe->first_mount = arena_strdup(&probes->arena, map_get_text(probe->disk, "mount"));
}

/* Returns with the lock held. */
static void lock_and_update(struct probes *probes)
{
    pthread_mutex_lock(&probes->lock);
    FOR_EACH (item, probes->list) {
        struct probe *probe = *item;
        take_answer(probes, probe);
        LOCAL_ARENA(scratch);
        if (task_receive(&scratch, &probe->stalled, 0, NULL))
            task_close(&probe->stalled);
    }
    FOR_EACH (item, probes->list)
        if ((*item)->stalled_in && !(*item)->stalled_in->stalled.open)
            (*item)->stalled_in = NULL;
}

void probes_send(struct probes *probes, struct probe_list list)
{
    lock_and_update(probes);
    FOR_EACH (item, list) {
        struct probe *probe = *item;
        if (probe->task.open)
            continue;
        probe->sent_ns = clock_steady_ns();
        task_start(&probe->task, probes->host,
                   &(struct task_request){TASK_PROBE, .subject = probe->path}, &(struct error){0});
    }
    pthread_mutex_unlock(&probes->lock);
}

void probes_refresh(struct probes *probes)
{
    int lock = -1;
    pthread_mutex_lock(&probes->lock);
    bool due = clock_steady_ns() >= probes->next_refresh_ns &&
               host_lock_between_jobs(probes->host->lock_path, &lock);
    if (due)
        probes->next_refresh_ns = clock_steady_ns() + REFRESH_INTERVAL;
    pthread_mutex_unlock(&probes->lock);
    files_close(&lock);
    if (due)
        probes_send(probes, probes->list);
}

static struct probe_list select_late(struct arena *arena, struct probes *probes,
                                     struct probe_list list, int64_t patience_ns, bool or_stalled)
{
    struct probe_list late = {0};
    int64_t sent_by_ns = clock_steady_ns() - patience_ns;
    lock_and_update(probes);
    FOR_EACH (item, list)
        if (((*item)->task.open && (*item)->sent_ns <= sent_by_ns) ||
            (or_stalled && (*item)->stalled_in))
            LIST_ADD(arena, &late, *item);
    pthread_mutex_unlock(&probes->lock);
    return late;
}

struct probe_list probes_silent(struct arena *arena, struct probes *probes, struct probe_list list,
                                int64_t patience_ns)
{
    return select_late(arena, probes, list, patience_ns, false);
}

struct probe_list probes_troubled(struct arena *arena, struct probes *probes,
                                  struct probe_list list)
{
    return select_late(arena, probes, list, PROBE_PATIENCE, true);
}

struct probe_list probes_await(struct arena *arena, struct probes *probes, struct probe_list list,
                               int64_t patience_ns)
{
    probes_send(probes, list);
    for (int pause_ms = 1;; pause_ms += pause_ms < 20) {
        list = probes_silent(arena, probes, list, 0);
        struct probe_list silent = probes_silent(arena, probes, list, patience_ns);
        if (silent.count == list.count)
            return silent;
        self_sleep_until(clock_steady_ns() + pause_ms * MILLISECOND);
    }
}

void probes_keep_stalled(struct probes *probes, struct probe_list list, struct task *task)
{
    lock_and_update(probes);
    struct probe *holder = NULL;
    FOR_EACH (item, list) {
        if ((*item)->stalled_in)
            continue;
        holder = holder ? holder : *item;
        (*item)->stalled_in = holder;
    }
    if (holder) {
        holder->stalled = *task;
        *task = (struct task){0};
    }
    pthread_mutex_unlock(&probes->lock);
    task_close(task);
}

struct strings probes_name(struct arena *arena, struct probes *probes, struct probe_list list)
{
    struct strings names = {0};
    lock_and_update(probes);
    FOR_EACH (item, list) {
        const struct probe *probe = *item;
        const char *mount =
            probe->first_mount ? probe->first_mount : disk_find_mount(arena, probe->path);
        const char *name = arena_printf(arena, "%s %s (%s, on the mount %s)",
                                        probe->is_target ? "target" : "corpus", probe->name,
                                        probe->path, mount ? mount : "/");
        LIST_ADD(arena, &names, arena_printable(arena, name));
    }
    pthread_mutex_unlock(&probes->lock);
    return names;
}

struct map probes_target_disks(struct arena *arena, struct probes *probes)
{
    struct map disks = {0};
    lock_and_update(probes);
    FOR_EACH (item, probes->list) {
        const struct task_event *answer =
            record_copy(arena, &task_event_type, &(struct task_event){.disk = (*item)->disk});
        if ((*item)->is_target)
            map_set(arena, &disks, (*item)->name, value_of_map(answer->disk));
    }
    pthread_mutex_unlock(&probes->lock);
    return disks;
}

struct map probes_target_mounts(struct arena *arena, struct probes *probes)
{
    struct map mounts = {0};
    lock_and_update(probes);
    FOR_EACH (item, probes->list)
        if ((*item)->is_target)
            map_set(arena, &mounts, (*item)->name, value_of_text((*item)->first_mount));
    pthread_mutex_unlock(&probes->lock);
    return mounts;
}
