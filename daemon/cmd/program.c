#include "cmd/program.h"

#include "agent/agent.h"
#include "base/random.h"
#include "protocol/http_client.h"
#include "runner/task.h"

#include <fcntl.h>
#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum { EXIT_USAGE = 2, HEAPS = 2 };

/* Accepts a NULL path. `what` starts the message. */
static int check_path(const char *what, const char *path, mode_t type, int mode,
                      struct error *error)
{
    struct stat status;
    if (!path)
        return 0;
    if (stat(path, &status) == 0 && access(path, mode) == 0) {
        if (S_ISDIR(status.st_mode) == (type == S_IFDIR))
            return 0;
        errno = type == S_IFDIR ? ENOTDIR : EISDIR;
    }
    return error_from_errno(error, "%s: cannot use %s", what, path);
}

/* One that is missing is made at start-up. */
static int check_own_directory(const char *what, const char *path, struct error *error)
{
    bool missing = path && access(path, F_OK) && errno == ENOENT;
    return missing ? 0 : check_path(what, path, S_IFDIR, W_OK, error);
}

static int check_named_paths(struct arena *arena, const char *option, struct map paths, mode_t type,
                             int mode, struct strings built_in, struct error *error)
{
    FOR_EACH (entry, paths) {
        if (strings_has(built_in, entry->name))
            return error_set(error, ERROR_INVALID, "%s: %s is built in; choose another name",
                             option, entry->name);
        if (check_path(arena_printf(arena, "%s %s", option, entry->name), entry->value.text, type,
                       mode, error))
            return -1;
    }
    return 0;
}

static int check_erasable(struct arena *arena, const struct options *options, struct error *error)
{
    FOR_EACH (name, options->erasable) {
        const char *path = map_get_text(options->targets, *name);
        if (!path)
            return suggest_error(error, ERROR_INVALID, "", *name,
                                 "a target, so it cannot be erasable",
                                 map_names(arena, options->targets));
        if (!device_is_block(path))
            return error_set(error, ERROR_INVALID, "erasable %s: %s is no block device", *name,
                             path);
    }
    return 0;
}

static int check_targets(struct arena *arena, const struct options *options, struct error *error)
{
    FOR_EACH (target, options->targets) {
        bool device = device_is_block(target->value.text);
        int mode = device && !strings_has(options->erasable, target->name) ? R_OK : W_OK;
        if (check_path(arena_printf(arena, "target %s", target->name), target->value.text,
                       device ? S_IFBLK : S_IFDIR, mode, error))
            return -1;
    }
    return 0;
}

/* A misspelt name must not leave a project without what was meant for it. */
static int check_projects(struct arena *arena, const struct options *options, struct error *error)
{
    const struct project_rules *rules = &options->project_rules;
    struct map repositories = options->join ? (struct map){0} : options->projects.repositories;
    struct strings known = map_names(arena, repositories);
    strings_append(arena, &known, rules->allowed);
    struct strings named = {0};
    strings_append(arena, &named, rules->without_sandbox);
    strings_append(arena, &named, rules->with_network);
    FOR_EACH (name, named)
        if (!projects_include(known, *name) || string_is(*name, EVERY_PROJECT))
            return suggest_error(error, ERROR_INVALID, "", *name,
                                 "the name of a project that this machine runs", known);
    FOR_EACH (path, rules->visible_paths)
        if (check_path("sandbox-path", *path, S_IFDIR, R_OK, error))
            return -1;
    FOR_EACH (entry, repositories)
        if (options->check_config && *entry->value.text == '/' &&
            check_path(arena_printf(arena, "project %s", entry->name), entry->value.text, S_IFDIR,
                       R_OK, error))
            return -1;
    return 0;
}

/* --check-config writes nothing and opens no port, so it can run beside the daemon. */
static int check_paths(struct arena *arena, const struct options *options, struct error *error)
{
    struct strings fixed_runtimes = {0};
    for (const struct runtime_type *const *type = runtime_types; *type; type++)
        if (!(*type)->version_starts)
            LIST_ADD(arena, &fixed_runtimes, (*type)->name);
    const char *lock_directory = dirname(arena_strdup(arena, options->host_lock));
    if (check_own_directory("state-dir", options->state_dir, error) ||
        check_path("host-lock", lock_directory, S_IFDIR, X_OK, error) ||
        check_own_directory("slurm-logs", options->slurm_logs, error) ||
        check_targets(arena, options, error) ||
        check_named_paths(arena, "corpus", options->corpora, S_IFDIR, R_OK,
                          strings_from_words(arena, SITE_CORPUS), error) ||
        check_named_paths(arena, "runtime", options->runtimes, S_IFREG, X_OK, fixed_runtimes,
                          error) ||
        check_path("worker", options->worker, S_IFREG, X_OK, error))
        return -1;
    return check_path("ca-file", options->ca_file, S_IFREG, R_OK, error);
}

static int start(struct arena *arena, enum program program, const struct options *options,
                 program_task *run, struct error *error)
{
    if (options->help)
        options_print_help(program);
    else if (options->version)
        printf("benchd%s " PACKAGE_VERSION "\n", program == PROGRAM_AGENT ? "-agent" : "");
    if (options->help || options->version)
        return fflush(stdout) || ferror(stdout) ? error_from_errno(error, "cannot write the output")
                                                : 0;
    FOR_EACH (doubt, options->doubts)
        log_warning("%s, %s", options->config, *doubt);
    if (options->check_config && options->doubts.count)
        return error_set(error, ERROR_INVALID, "the configuration is ambiguous");
    if (!options->state_dir)
        return error_set(error, ERROR_INVALID, "HOME is not set; give --state-dir");
    if (check_erasable(arena, options, error) || check_projects(arena, options, error))
        return -1;
    if (options->self_test)
        return run_self_test(arena, options, error);
    if (!options->check_config)
        return run(arena, options, error);
    if (check_paths(arena, options, error) || run(arena, options, error))
        return -1;
    puts("the configuration is sound");
    return 0;
}

int program_main(enum program program, int argc, char **argv, program_task *run)
{
    self_set_up_daemon();
    memory_limit_heaps(HEAPS);
    files_raise_descriptor_limit();
    json_set_alloc_funcs(xmalloc, free);

    LOCAL_ARENA(arena);
    const char *state = fork_server_inherited_state(&arena);
    if (state) {
        task_serve_anew(state);
        return EXIT_FAILURE;
    }
    http_client_set_up();
    struct error error = {0};
    struct options options;
    int status = EXIT_USAGE;
    if (options_load(&arena, program, argc, argv, &options, &error) == 0)
        status = start(&arena, program, &options, run, &error) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS)
        log_error(error.detail);
    return status;
}

int run_agent(struct arena *arena, const struct options *options, struct error *error)
{
    if (options->check_config)
        return options->token_file && !agent_token_load(arena, options->token_file, error) ? -1 : 0;
    struct installation installation;
    int result = installation_init(arena, &installation, options, error);
    struct agent_options agent = {.hub = {options->join, options->ca_file, options->token_file},
                                  .state_dir = options->state_dir,
                                  .host = &installation.host,
                                  .identity = installation.identity};
    if (!result)
        result = agent_run(&agent, error);
    host_fini(&installation.host);
    return result;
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

/* The id is kept in a file, so that the machine's name can change. */
static int load_machine_id(struct arena *arena, const char *state_dir, const char **id,
                           struct error *error)
{
    const char *path = arena_printf(arena, "%s/machine-id", state_dir);
    LOCAL_TEXT(content);
    if (files_read_small(path, &content) == 0)
        *id = string_trim(arena_take_text(arena, &content));
    else if (errno != ENOENT || files_replace(path, *id = arena_strdup(arena, id_generate().text)))
        return error_from_errno(error, "cannot use %s", path);
    if (strlen(*id) == ID_LENGTH)
        return 0;
    return error_set(error, ERROR_INVALID,
                     "%s is damaged; restore it, or delete it to start new series", path);
}

char *own_program_path(struct arena *arena)
{
    char path[PATH_MAX] = "";
    uv_exepath(path, &(size_t){sizeof path});
    return arena_strdup(arena, *path ? path_resolve(arena, "", path) : "");
}

/* Beside the daemon in a build tree, else where it is installed. */
static const char *helper_directory(struct arena *arena)
{
    const char *beside = dirname(own_program_path(arena));
    const char *worker = arena_printf(arena, "%s/benchd-worker" EXEEXT, beside);
    return *beside != '.' && access(worker, X_OK) == 0 ? beside : PKGLIBEXECDIR;
}

static struct project_rules project_rules_of(struct arena *arena, const struct options *options)
{
    struct project_rules rules = options->project_rules;
    rules.builds_directory = arena_printf(arena, "%s/builds", options->state_dir);
    struct strings hidden = STRINGS(options->state_dir, options->config, options->token_file,
                                    options->tls_key, options->slurm_logs);
    FOR_EACH (path, hidden)
        if (*path)
            LIST_ADD(arena, &rules.hidden_paths, *path);
    FOR_EACH (target, options->targets)
        LIST_ADD(arena, &rules.hidden_paths,
                 arena_printf(arena, "%s/" FILE_CACHE_FOLDER, target->value.text));
    FOR_EACH (repository, options->projects.repositories) {
        LIST_ADD(arena, &rules.hidden_paths, repository->value.text);
        /* An agent may share its hub's file, and must not take that for permission. */
        if (!options->join)
            strings_add_once(arena, &rules.allowed, repository->name);
    }
    return rules;
}

int installation_init(struct arena *arena, struct installation *installation,
                      const struct options *options, struct error *error)
{
    *installation = (struct installation){.identity = {.name = options->name,
                                                       .version = PACKAGE_VERSION,
                                                       .platforms = options->platforms,
                                                       .workers = options->workers}};
    const char *os = machine_system();
    FOR_EACH (tag, options->platforms)
        if (system_named_by(*tag) && !string_is(system_named_by(*tag), os))
            log_warning("the platform \"%s\" suggests %s, but this machine runs %s", *tag,
                        system_named_by(*tag), os);
    if (lock_state_dir(arena, options->state_dir, error))
        return -1;
    int quiet = host_lock_await_disk_work(options->host_lock, error);
    if (quiet < 0)
        return -1;
    struct host_options host = {
        .targets = options->targets,
        .erasable = options->erasable,
        .corpora = options->corpora,
        .default_directory = arena_printf(arena, "%s/default", options->state_dir),
        .quota_bytes = options->quota_bytes,
        .write_limit_bytes = options->write_limit_bytes,
        .lock_path = options->host_lock,
        .runtime_paths = {helper_directory(arena), options->worker, options->runtimes},
        .project_rules = project_rules_of(arena, options),
    };
    bool failed = load_machine_id(arena, options->state_dir, &installation->identity.id, error) ||
                  host_init(&installation->host, &host, error);
    files_close(&quiet);
    return failed ? -1 : 0;
}
