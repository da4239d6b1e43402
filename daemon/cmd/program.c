#include "cmd/program.h"

#include "agent/agent.h"
#include "base/log.h"
#include "os/os.h"
#include "runtimes/runtime.h"
#include "testfiles/dataset.h"

#include <jansson.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, HEAPS = 2 };

static int print_information(enum program program, const struct options *options,
                             struct error *error)
{
    LOCAL_TEXT(text);
    if (options->help)
        options_add_help(&text, program);
    else
        text_addf(&text, "benchd%s " PACKAGE_VERSION "\n",
                  program == PROGRAM_AGENT ? "-agent" : "");
    fputs(text_get(&text), stdout);
    return fflush(stdout) ? error_from_errno(error, "cannot write the output") : 0;
}

int program_main(enum program program, int argc, char **argv, program_task *run)
{
    self_set_up_daemon();
    memory_limit_heaps(HEAPS);
    files_raise_descriptor_limit();
    json_set_alloc_funcs(xmalloc, free);

    LOCAL_ARENA(arena);
    struct error error = {0};
    struct options options;
    int status = EXIT_USAGE;
    if (options_load(&arena, program, argc, argv, &options, &error) == 0) {
        bool informs = options.help || options.version;
        for (size_t i = 0; !informs && i < options.doubts.count; i++)
            log_warning("%s, %s", options.config, options.doubts.items[i]);
        int result =
            informs ? print_information(program, &options, &error) : run(&arena, &options, &error);
        status = result ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    if (status != EXIT_SUCCESS)
        log_error(error.detail);
    return status;
}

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

int check_config(struct arena *arena, const struct options *options, program_task *check_more,
                 struct error *error)
{
    if (options->doubts.count)
        return error_set(error, ERROR_INVALID, "the configuration is ambiguous");
    struct strings fixed_runtimes = {0};
    for (const struct runtime_type *const *type = runtime_types; *type; type++)
        if (!(*type)->configurable)
            LIST_ADD(arena, &fixed_runtimes, (*type)->name);
    const char *lock_directory = dirname(arena_strdup(arena, options->host_lock));
    if (require_state_dir(options, error) ||
        check_own_directory("state-dir", options->state_dir, error) ||
        check_path("host-lock", lock_directory, S_IFDIR, X_OK, error) ||
        check_own_directory("slurm-logs", options->slurm_logs, error) ||
        check_named_paths(arena, "target", options->targets, S_IFDIR, W_OK, (struct strings){0},
                          error) ||
        check_named_paths(arena, "corpus", options->corpora, S_IFDIR, R_OK,
                          strings_from_words(arena, SITE_CORPUS), error) ||
        check_named_paths(arena, "runtime", options->runtimes, S_IFREG, X_OK, fixed_runtimes,
                          error) ||
        check_path("worker", options->worker, S_IFREG, X_OK, error) ||
        check_path("ca-file", options->ca_file, S_IFREG, R_OK, error) ||
        check_more(arena, options, error))
        return -1;
    puts("the configuration is sound");
    return 0;
}

static int check_agent(struct arena *arena, const struct options *options, struct error *error)
{
    return options->token_file && !agent_token_load(arena, options->token_file, error) ? -1 : 0;
}

int run_agent(struct arena *arena, const struct options *options, struct error *error)
{
    if (options->check_config)
        return check_config(arena, options, check_agent, error);
    struct installation installation;
    bool failed = installation_init(arena, &installation, options, error) ||
                  agent_run(
                      &(struct agent_options){
                          .hub = {options->join, options->ca_file, options->token_file},
                          .state_dir = options->state_dir,
                          .host = &installation.host,
                          .identity = installation.identity,
                      },
                      error);
    host_fini(&installation.host);
    return failed ? -1 : 0;
}
