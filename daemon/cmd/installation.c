#include "cmd/installation.h"

#include "os/host_lock.h"
#include "os/os.h"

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

char *installation_dup_program(void)
{
    char self[PATH_MAX] = {0};
    return xstrdup(readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? self : "");
}

/* Beside the daemon in a build tree, else where it is installed. */
static char *dup_helper_directory(void)
{
    char *self = installation_dup_program();
    char *slash = strrchr(self, '/');
    if (slash)
        *slash = '\0';
    char *beside = xasprintf("%s/benchd-worker", self);
    char *directory = xstrdup(access(beside, X_OK) == 0 ? self : PKGLIBEXECDIR);
    free(beside);
    free(self);
    return directory;
}

static int open_host(struct installation *installation, struct error *error)
{
    struct host *host = &installation->host;
    host->targets = json_object_get(installation->options, "target");
    host->corpora = json_object_get(installation->options, "corpus");
    host->quota_bytes = json_get_integer(installation->options, "quota");
    host->lock_path = json_get_text(installation->options, "host-lock");
    if (!json_object_get(host->targets, "default")) {
        json_object_set_new(host->targets, "default",
                            json_sprintf("%s/default", installation->state_dir));
        host->own_target = json_get_text(host->targets, "default");
    }
    if (json_object_get(host->corpora, "site"))
        return error_set(error, ERROR_INVALID,
                         "corpus: site is the built-in one; choose another name");
    if (host_prepare_targets(host, error))
        return -1;

    char *directory = dup_helper_directory();
    host->runtimes = runtimes_create(
        &(struct runtime_paths){directory, json_get_text(installation->options, "worker"),
                                json_object_get(installation->options, "runtime")},
        error);
    free(directory);
    return host->runtimes ? 0 : -1;
}

int installation_init(struct installation *installation, json_t *options, struct error *error)
{
    *installation =
        (struct installation){.options = options, .state_dir = json_get_text(options, "state-dir")};
    if (claim_state_dir(installation->state_dir, error))
        return -1;
    int quiet = host_lock_await_disk_work(json_get_text(options, "host-lock"), error);
    bool failed = quiet < 0 ||
                  machine_load_id(installation->state_dir, &installation->machine_id, error) ||
                  open_host(installation, error);
    files_close(&quiet);
    return failed ? -1 : 0;
}

void installation_fini(struct installation *installation)
{
    runtimes_destroy(installation->host.runtimes);
    json_decref(installation->host.mounts);
}

json_t *installation_identity(const struct installation *installation)
{
    json_t *identity =
        json_pack("{s:s, s:s, s:O}", "id", installation->machine_id.text, "version",
                  PACKAGE_VERSION, "platforms", json_object_get(installation->options, "platform"));
    json_copy_member(identity, installation->options, "name");
    json_copy_member(identity, installation->options, "workers");
    return identity;
}
