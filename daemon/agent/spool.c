#include "agent/spool.h"

#include "protocol/agent_protocol.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct spool_entry {
    struct arena arena;
    struct spooled_result result;
};

static char *path_of(struct arena *arena, const struct spool *spool, struct attempt attempt)
{
    return arena_printf(arena, "%s/%s-%" PRId64 ".json", spool->directory, attempt.id,
                        attempt.number);
}

/* Takes out the attempt's entry, if there is one, and appends `added`, which may be NULL. */
static void replace_entry(struct spool *spool, struct attempt attempt, struct spool_entry *added)
{
    pthread_mutex_lock(&spool->lock);
    size_t kept = 0;
    FOR_EACH (entry, spool->entries)
        if (string_is(entry->result.attempt.id, attempt.id) &&
            entry->result.attempt.number == attempt.number)
            arena_fini(&entry->arena);
        else
            spool->entries.items[kept++] = *entry;
    spool->entries.count = kept;
    if (added)
        LIST_ADD(&spool->arena, &spool->entries, *added);
    pthread_mutex_unlock(&spool->lock);
}

static struct spooled_result copy_of(struct arena *arena, struct spooled_result result)
{
    result.attempt.id = arena_strdup(arena, result.attempt.id);
    result.message = arena_strdup(arena, result.message);
    return result;
}

static void remember(struct spool *spool, const struct job_result *result, const char *message)
{
    struct spool_entry entry = {.result = {result->attempt, !result->failure, message}};
    entry.result = copy_of(&entry.arena, entry.result);
    replace_entry(spool, result->attempt, &entry);
}

static int read_entry(int directory_fd, const char *name, void *context)
{
    struct spool *spool = context;
    if (string_ends_with(name, ".new"))
        unlinkat(directory_fd, name, 0);
    if (!string_ends_with(name, ".json"))
        return 0;
    LOCAL_ARENA(arena);
    struct job_result result;
    const char *path = arena_printf(&arena, "%s/%s", spool->directory, name);
    const char *message = message_load(&arena, &job_result_type, &result, path);
    if (message && result.attempt.id && string_is(path, path_of(&arena, spool, result.attempt)))
        remember(spool, &result, message);
    else
        log_warning("%s is no whole result, and is left as it is", path);
    return 0;
}

int spool_init(struct spool *spool, const char *state_dir, struct error *error)
{
    *spool = (struct spool){.lock = PTHREAD_MUTEX_INITIALIZER};
    spool->directory = arena_printf(&spool->arena, "%s/results", state_dir);
    if (files_make_directories(spool->directory) ||
        files_each_entry(AT_FDCWD, spool->directory, read_entry, spool))
        return error_from_errno(error, "cannot use %s", spool->directory);
    return 0;
}

void spool_fini(struct spool *spool)
{
    FOR_EACH (entry, spool->entries)
        arena_fini(&entry->arena);
    arena_fini(&spool->arena);
}

void spool_add(struct spool *spool, const struct job_result *result)
{
    LOCAL_ARENA(arena);
    const char *path = path_of(&arena, spool, result->attempt);
    const char *message = message_format(&arena, &job_result_type, result);
    if (files_replace(path, message) || files_sync_directory(AT_FDCWD, spool->directory))
        log_warning("cannot write %s, so the result is only in memory: %s", path, strerror(errno));
    remember(spool, result, message);
}

struct spooled_result spool_first(struct arena *arena, struct spool *spool)
{
    struct spooled_result first = {0};
    pthread_mutex_lock(&spool->lock);
    if (spool->entries.count)
        first = copy_of(arena, spool->entries.items[0].result);
    pthread_mutex_unlock(&spool->lock);
    return first;
}

void spool_remove(struct spool *spool, struct attempt attempt)
{
    LOCAL_ARENA(arena);
    unlink(path_of(&arena, spool, attempt));
    replace_entry(spool, attempt, NULL);
}

void spool_set_aside(struct spool *spool, struct attempt attempt, const char *reason)
{
    LOCAL_ARENA(arena);
    const char *path = path_of(&arena, spool, attempt);
    const char *aside = arena_printf(&arena, "%s.refused", path);
    bool kept = rename(path, aside) == 0;
    const char *failure = arena_printf(&arena, "its result could not be delivered (%s)%s%s", reason,
                                       kept ? "; the agent keeps it as " : "", kept ? aside : "");
    spool_add(spool, &(struct job_result){attempt, .failure = failure});
}

void spool_add_holding(struct arena *arena, struct spool *spool, struct attempts *holding)
{
    pthread_mutex_lock(&spool->lock);
    FOR_EACH (entry, spool->entries)
        LIST_ADD(arena, holding,
                 {arena_strdup(arena, entry->result.attempt.id), entry->result.attempt.number,
                  .stopping = true});
    pthread_mutex_unlock(&spool->lock);
}
