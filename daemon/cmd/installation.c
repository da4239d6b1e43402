/* Opens what a hub and an agent both need: the state directory, the machine's id, and the targets
 * and runtimes that it offers to jobs. */

#include "base/random.h"
#include "cmd/program.h"
#include "os/host_lock.h"
#include "os/os.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

int require_state_dir(const struct options *options, struct error *error)
{
    return options->state_dir
               ? 0
               : error_set(error, ERROR_INVALID, "HOME is not set; give --state-dir");
}

static int lock_state_dir(struct arena *arena, const char *directory, struct error *error)
{
    const char *path = arena_printf(arena, "%s/lock", directory);
    int fd =
        files_make_directories(directory) ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (fd >= 0 && files_try_lock(fd, true) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        return error_set(error, ERROR_CONFLICT,
                         "another benchd is using %s; stop it, or give another --state-dir",
                         directory);
    return error_from_errno(error, "cannot use the state directory %s", directory);
}

/* The id is kept in a file, so that the machine's name can change. NULL on failure. */
static const char *load_machine_id(struct arena *arena, const char *state_dir, struct error *error)
{
    const char *path = arena_printf(arena, "%s/machine-id", state_dir);
    char *content = files_dup_content("%s", path);
    bool missing = !content && errno == ENOENT;
    if (!content) {
        const char *id = arena_strdup(arena, missing ? id_generate().text : NULL);
        if (id && files_replace(path, id) == 0)
            return id;
        error_from_errno(error, "cannot use %s", path);
        return NULL;
    }
    const char *id = arena_strdup(arena, string_trim(content));
    free(content);
    if (strlen(id) == ID_LENGTH)
        return id;
    error_set(error, ERROR_INVALID, "%s is damaged; restore it, or delete it to start new series",
              path);
    return NULL;
}

char *own_program_path(struct arena *arena)
{
    char *path = ARENA_NEW(arena, char, PATH_MAX);
    uv_exepath(path, &(size_t){PATH_MAX});
    return path;
}

/* Beside the daemon in a build tree, else where it is installed. */
static const char *helper_directory(struct arena *arena)
{
    const char *beside = dirname(own_program_path(arena));
    return *beside != '.' && access(arena_printf(arena, "%s/benchd-worker", beside), X_OK) == 0
               ? beside
               : PKGLIBEXECDIR;
}

static int open_host(struct arena *arena, struct host *host, const struct options *options,
                     struct error *error)
{
    struct host_options own = {
        .targets = options->targets,
        .corpora = options->corpora,
        .default_directory = arena_printf(arena, "%s/default", options->state_dir),
        .quota_bytes = options->quota_bytes,
        .lock_path = options->host_lock,
        .runtime_paths = {helper_directory(arena), options->worker, options->runtimes},
    };
    return host_init(host, &own, error);
}

int installation_init(struct arena *arena, struct installation *installation,
                      const struct options *options, struct error *error)
{
    *installation = (struct installation){.identity = {.name = options->name,
                                                       .version = PACKAGE_VERSION,
                                                       .platforms = options->platforms,
                                                       .workers = options->workers}};
    if (require_state_dir(options, error) || lock_state_dir(arena, options->state_dir, error))
        return -1;
    int quiet = host_lock_await_disk_work(options->host_lock, error);
    if (quiet < 0)
        return -1;
    installation->identity.id = load_machine_id(arena, options->state_dir, error);
    int result =
        installation->identity.id ? open_host(arena, &installation->host, options, error) : -1;
    files_close(&quiet);
    return result;
}
