#include "projects/sandbox.h"

#include "os/tree.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROGRAM "bwrap"
#define OWN_FILES "/run/benchd/"
#define USUAL_PATH "/usr/local/bin:/usr/bin:/bin"

/* Of /etc, only what programs need to start. */
static const char system_paths[] =
    "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.* /etc/localtime "
    "/etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/java* /etc/perl /etc/python3*";
static const char network_paths[] = "/etc/resolv.conf /etc/hosts /etc/nsswitch.conf /etc/services";

bool sandbox_is_on(const struct sandbox *sandbox)
{
    return !projects_include(sandbox->rules->without_sandbox, sandbox->code->project);
}

const char *sandbox_obstacle(struct arena *arena, const struct project_rules *rules,
                             const char *project)
{
    if (!projects_include(rules->allowed, project))
        return arena_printf(arena,
                            "this machine does not run the project's code; its administrator can "
                            "allow that with --allow-project %s",
                            project);
    if (tree_obstacle())
        return tree_obstacle();
    if (projects_include(rules->without_sandbox, project) || *command_locate(arena, PROGRAM))
        return NULL;
    return arena_printf(arena,
                        "the sandbox needs bubblewrap; install it (on Debian: apt-get install "
                        "bubblewrap). If you trust every commit, --no-sandbox %s does without it",
                        project);
}

const char *sandbox_path(struct arena *arena, const struct sandbox *sandbox, const char *name)
{
    return arena_printf(arena, "%s/%s", sandbox->folder, name);
}

int sandbox_create(const struct sandbox *sandbox, struct error *error)
{
    LOCAL_ARENA(arena);
    bool failed = files_make_directories(sandbox->folder) || chmod(sandbox->folder, 0700);
    struct strings folders = STRINGS(SANDBOX_CHECKOUT, SANDBOX_HOME, SANDBOX_TMP);
    FOR_EACH (name, folders)
        failed = failed || files_make_directories(sandbox_path(&arena, sandbox, *name));
    const char *printed = sandbox_path(&arena, sandbox, SANDBOX_PRINTED);
    int fd = failed ? -1 : open(printed, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    failed = fd < 0;
    files_close(&fd);
    return failed ? error_from_errno(error, "cannot write to %s", sandbox->folder) : 0;
}

static void add_matches(struct arena *arena, struct strings *paths, const char *patterns)
{
    struct strings list = strings_from_words(arena, patterns);
    FOR_EACH (pattern, list)
        strings_append(arena, paths, tree_match_paths(arena, *pattern));
}

static struct strings visible_paths(struct arena *arena, const struct project_rules *rules)
{
    struct strings paths = {0};
    add_matches(arena, &paths, system_paths);
    add_matches(arena, &paths, machine_processor_paths);
    strings_append(arena, &paths, rules->visible_paths);
    return paths;
}

/* What follows `folder` in the path, or NULL when the path is not within it. */
static const char *rest_within(const char *path, const char *folder)
{
    size_t length = strlen(folder) - string_ends_with(folder, "/");
    return strncmp(path, folder, length) == 0 && strchr("/", path[length]) ? path + length : NULL;
}

struct strings sandbox_search_path(struct arena *arena, const struct sandbox *sandbox)
{
    struct strings visible = visible_paths(arena, sandbox->rules);
    struct strings folders = {0};
    FOR_EACH (path, sandbox->rules->visible_paths)
        if (access(arena_printf(arena, "%s/bin", *path), X_OK) == 0)
            strings_add_once(arena, &folders, arena_printf(arena, "%s/bin", *path));
    char *rest = arena_printf(arena, "%s:" USUAL_PATH, getenv("PATH") ? getenv("PATH") : "");
    for (const char *folder; (folder = strsep(&rest, ":"));)
        FOR_EACH (path, visible)
            if (*folder == '/' && (rest_within(folder, *path) || !sandbox_is_on(sandbox)))
                strings_add_once(arena, &folders, folder);
    return folders;
}

/* A configuration under /usr/local, for one, would be in view. */
static void cover_own_files(struct arena *arena, struct strings *arguments,
                            const struct project_rules *rules, struct strings visible)
{
    struct strings covered = {0};
    FOR_EACH (hidden, rules->hidden_paths) {
        char real[PATH_MAX];
        struct stat status;
        if (!realpath(*hidden, real) || stat(real, &status))
            continue;
        FOR_EACH (path, visible) {
            char root[PATH_MAX];
            const char *rest = realpath(*path, root) ? rest_within(real, root) : NULL;
            const char *inside = rest ? arena_printf(arena, "%s%s", *path, rest) : NULL;
            FOR_EACH (earlier, covered)
                inside = inside && rest_within(inside, *earlier) ? NULL : inside;
            if (!inside)
                continue;
            LIST_ADD(arena, &covered, inside);
            strings_append(arena, arguments,
                           S_ISDIR(status.st_mode)
                               ? STRINGS("--tmpfs", inside, "--remount-ro", inside)
                               : STRINGS("--ro-bind", "/dev/null", inside));
        }
    }
}

/* One of the folder's entries, as the commands see it. */
static const char *inner_path(struct arena *arena, const struct sandbox *sandbox, const char *name)
{
    if (!sandbox_is_on(sandbox))
        return sandbox_path(arena, sandbox, name);
    bool is_own = string_is(name, SANDBOX_PRINTED) || string_is(name, SANDBOX_SOURCE);
    return string_is(name, SANDBOX_HOME)
               ? "/home/benchd"
               : arena_printf(arena, "%s%s", is_own ? OWN_FILES : "/", name);
}

struct strings sandbox_wrap(struct arena *arena, const struct sandbox *sandbox,
                            struct strings command)
{
    if (!sandbox_is_on(sandbox))
        return command;
    const struct project_rules *rules = sandbox->rules;
    struct strings arguments = {0};
    strings_append(arena, &arguments, command);
    strings_append(arena, &arguments,
                   STRINGS("--launch", command_locate(arena, PROGRAM), "--unshare-all",
                           "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--as-pid-1",
                           "--clearenv", "--hostname", "benchd", "--proc", "/proc", "--dev",
                           "/dev"));
    struct strings visible = visible_paths(arena, rules);
    if (sandbox->is_build && projects_include(rules->with_network, sandbox->code->project)) {
        LIST_ADD(arena, &arguments, "--share-net");
        add_matches(arena, &visible, network_paths);
    }
    struct strings own = STRINGS(SANDBOX_CHECKOUT, SANDBOX_HOME, SANDBOX_TMP,
                                 sandbox->is_build ? SANDBOX_SOURCE : SANDBOX_PRINTED);
    FOR_EACH (name, own)
        strings_append(arena, &arguments,
                       STRINGS("--bind", sandbox_path(arena, sandbox, *name),
                               inner_path(arena, sandbox, *name)));
    FOR_EACH (path, visible)
        strings_append(arena, &arguments, STRINGS("--ro-bind-try", *path, *path));
    cover_own_files(arena, &arguments, rules, visible);
    const char *worker = OWN_FILES "worker";
    strings_append(arena, &arguments,
                   STRINGS("--ro-bind", command.items[0], worker, "--remount-ro", "/", "--chdir",
                           "/", "--", worker));
    return arguments;
}

struct command_request *sandbox_request(struct arena *arena, const struct sandbox *sandbox,
                                        bool keeps_output)
{
    struct command_request *request = ARENA_NEW(arena, struct command_request, 1);
    const char *home = inner_path(arena, sandbox, SANDBOX_HOME);
    const char *tmp = inner_path(arena, sandbox, SANDBOX_TMP);
    *request = (struct command_request){
        .directory = inner_path(arena, sandbox, SANDBOX_CHECKOUT),
        .printed = keeps_output ? inner_path(arena, sandbox, SANDBOX_PRINTED) : NULL,
        .in_sandbox = sandbox_is_on(sandbox),
        .is_build = sandbox->is_build,
        .disk_limit = sandbox->rules->quota_bytes,
    };
    strings_append(arena, &request->folders, STRINGS(request->directory, home, tmp));
    const char *path = strings_join(arena, sandbox_search_path(arena, sandbox), ":");
    strings_append(arena, &request->variables,
                   STRINGS(arena_printf(arena, "PATH=%s", path),
                           arena_printf(arena, "HOME=%s", home),
                           arena_printf(arena, "TMPDIR=%s", tmp), "USER=benchd", "LANG=C.UTF-8",
                           arena_printf(arena, "BENCHD_COMMIT=%s", sandbox->code->commit.id)));
    if (sandbox->is_build)
        LIST_ADD(
            arena, &request->variables,
            arena_printf(arena, "BENCHD_SOURCE=%s", inner_path(arena, sandbox, SANDBOX_SOURCE)));
    return request;
}

bool sandbox_explain(const char *project, struct error *error)
{
    const char *said = strstr(error->detail, "no result: " PROGRAM ": ");
    if (!said || !string_starts_with(error->detail, "the worker exited"))
        return false;
    error_set(error, ERROR_SYSTEM,
              "the sandbox did not start (%s). It needs the right to make user namespaces, which "
              "a container or AppArmor may withhold. If you trust every commit, --no-sandbox %s "
              "does without it",
              strstr(said, PROGRAM), project);
    return true;
}
