#include "agent/spool.h"

#include "base/log.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct spool {
    char *directory;
    pthread_mutex_t lock;
    json_t *results; /* by path */
};

static char *dup_path(const struct spool *spool, const json_t *result)
{
    return xasprintf("%s/%s-%" PRId64 ".json", spool->directory, json_get_text(result, "id"),
                     json_get_integer(result, "attempt"));
}

static int take_up(int directory_fd, const char *name, void *context)
{
    struct spool *spool = context;
    if (string_ends_with(name, ".new"))
        unlinkat(directory_fd, name, 0);
    if (!string_ends_with(name, ".json"))
        return 0;
    char *path = xasprintf("%s/%s", spool->directory, name);
    json_t *result = json_load_file(path, 0, NULL);
    char *proper_path = json_get_text(result, "id") ? dup_path(spool, result) : NULL;
    if (string_is(path, proper_path))
        json_object_set(spool->results, path, result);
    else
        log_warning("%s is no whole result, and is left as it is", path);
    free(proper_path);
    json_decref(result);
    free(path);
    return 0;
}

struct spool *spool_open(const char *state_dir, struct error *error)
{
    struct spool *spool = xcalloc(1, sizeof *spool);
    spool->directory = xasprintf("%s/results", state_dir);
    spool->results = json_object();
    pthread_mutex_init(&spool->lock, NULL);
    if (!files_make_directories(spool->directory) &&
        !files_each_entry(AT_FDCWD, spool->directory, take_up, spool))
        return spool;
    error_from_errno(error, "cannot use %s", spool->directory);
    spool_close(spool);
    return NULL;
}

void spool_close(struct spool *spool)
{
    if (!spool)
        return;
    json_decref(spool->results);
    free(spool->directory);
    free(spool);
}

void spool_add(struct spool *spool, json_t *result)
{
    char *path = dup_path(spool, result);
    char *content = json_dup_compact(result);
    if (files_replace(path, content) || files_sync_directory(AT_FDCWD, spool->directory))
        log_warning("cannot write %s, so the result is only in memory: %s", path, strerror(errno));
    pthread_mutex_lock(&spool->lock);
    json_object_set(spool->results, path, result);
    pthread_mutex_unlock(&spool->lock);
    free(content);
    free(path);
}

json_t *spool_dup_first(struct spool *spool)
{
    pthread_mutex_lock(&spool->lock);
    json_t *result = json_incref(json_object_iter_value(json_object_iter(spool->results)));
    pthread_mutex_unlock(&spool->lock);
    return result;
}

void spool_remove(struct spool *spool, const json_t *result)
{
    char *path = dup_path(spool, result);
    unlink(path);
    pthread_mutex_lock(&spool->lock);
    json_object_del(spool->results, path);
    pthread_mutex_unlock(&spool->lock);
    free(path);
}

void spool_set_aside(struct spool *spool, const json_t *result, const char *failure)
{
    char *path = dup_path(spool, result);
    char *aside = xasprintf("%s.refused", path);
    bool kept = rename(path, aside) == 0;
    json_t *report =
        json_pack("{s:o}", "failure",
                  json_sprintf("its result could not be delivered (%s)%s%s", failure,
                               kept ? "; the agent keeps it as " : "", kept ? aside : ""));
    json_copy_member(report, result, "id");
    json_copy_member(report, result, "attempt");
    spool_add(spool, report);
    json_decref(report);
    free(aside);
    free(path);
}

void spool_add_holding(struct spool *spool, json_t *holding)
{
    pthread_mutex_lock(&spool->lock);
    const char *path;
    json_t *result;
    json_object_foreach (spool->results, path, result)
        json_array_append_new(
            holding, json_pack("{s:s, s:I, s:b}", "id", json_get_text(result, "id"), "attempt",
                               (json_int_t)json_get_integer(result, "attempt"), "stopping", true));
    pthread_mutex_unlock(&spool->lock);
}
