#include "station.h"

#include "base/files.h"
#include "lab/host_lock.h"
#include "lab/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static int claim_state_dir(const char *directory, struct error *error)
{
    if (!directory)
        return error_set(error, ERROR_INVALID, "HOME is not set; give --state-dir");
    char *path = xasprintf("%s/lock", directory);
    int fd =
        files_make_directories(directory) ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    free(path);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        return error_set(error, ERROR_CONFLICT,
                         "another benchd is using %s; stop it, or give another --state-dir",
                         directory);
    return error_from_errno(error, "cannot use the state directory %s", directory);
}

char *station_dup_program(void)
{
    char self[PATH_MAX] = {0};
    return xstrdup(readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? self : "");
}

/* Beside the daemon in a build tree, else where it is installed. */
static char *dup_helper_directory(void)
{
    char *self = station_dup_program();
    char *slash = strrchr(self, '/');
    if (slash)
        *slash = '\0';
    char *beside = xasprintf("%s/benchd-worker", self);
    char *directory = xstrdup(access(beside, X_OK) == 0 ? self : PKGLIBEXECDIR);
    free(beside);
    free(self);
    return directory;
}

static int open_host(struct station *station, struct error *error)
{
    struct host *host = &station->host;
    host->targets = json_object_get(station->options, "target");
    host->corpora = json_object_get(station->options, "corpus");
    host->quota_bytes = json_get_integer(station->options, "quota");
    host->lock_path = json_get_text(station->options, "host-lock");
    if (!json_object_get(host->targets, "default")) {
        json_object_set_new(host->targets, "default",
                            json_sprintf("%s/default", station->state_dir));
        host->own_target = json_get_text(host->targets, "default");
    }
    if (json_object_get(host->corpora, "site"))
        return error_set(error, ERROR_INVALID,
                         "corpus: site is the built-in one; choose another name");
    if (host_prepare_targets(host, error))
        return -1;

    char *directory = dup_helper_directory();
    host->runtimes = runtimes_create(
        &(struct runtime_paths){directory, json_get_text(station->options, "worker"),
                                json_object_get(station->options, "runtime")},
        error);
    free(directory);
    return host->runtimes ? 0 : -1;
}

int station_init(struct station *station, json_t *options, struct error *error)
{
    *station =
        (struct station){.options = options, .state_dir = json_get_text(options, "state-dir")};
    if (claim_state_dir(station->state_dir, error))
        return -1;
    int quiet = host_lock_await_disk_work(json_get_text(options, "host-lock"), error);
    bool failed = quiet < 0 || machine_load_id(station->state_dir, &station->machine_id, error) ||
                  open_host(station, error);
    files_close(&quiet);
    return failed ? -1 : 0;
}

void station_fini(struct station *station)
{
    runtimes_destroy(station->host.runtimes);
    json_decref(station->host.mounts);
}

json_t *station_identity(const struct station *station)
{
    json_t *identity =
        json_pack("{s:s, s:s, s:O}", "id", station->machine_id.text, "version", PACKAGE_VERSION,
                  "platforms", json_object_get(station->options, "platform"));
    json_copy_member(identity, station->options, "name");
    json_copy_member(identity, station->options, "workers");
    return identity;
}
