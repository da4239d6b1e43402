#include "runtimes/installed.h"

#include "base/clock.h"
#include "runtimes/child.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VERSION_PATIENCE (5 * SECOND)

struct installed_runtime {
    const char *name;
    const struct runtime_type *_Atomic type; /* what its program last said that it is */
    const char *program;                     /* NULL when it is looked for on PATH */

    /* Its last answer, under the lock. */
    struct arena arena;
    const char *stamp; /* of its files at that time */
    struct runtime_status status;
    const struct runtime_status *assumed; /* optional: stands in for any answer */
};

struct runtimes {
    struct arena arena;
    const char *helper_directory;
    DEFINE_LIST(installed_runtimes, struct installed_runtime) list;
    pthread_mutex_t lock;
};

static struct installed_runtime *find(const struct runtimes *runtimes, const char *name)
{
    FOR_EACH (runtime, runtimes->list)
        if (string_is(runtime->name, name))
            return runtime;
    return NULL;
}

struct strings runtimes_names(struct arena *arena, const struct runtimes *runtimes)
{
    struct strings names = {0};
    FOR_EACH (runtime, runtimes->list)
        LIST_ADD(arena, &names, runtime->name);
    return names;
}

struct map runtimes_kinds(struct arena *arena, const struct runtimes *runtimes)
{
    struct map kinds = {0};
    FOR_EACH (runtime, runtimes->list) {
        const struct runtime_type *type = runtime->type;
        if (type != runtime_type_of(runtime->name))
            map_set(arena, &kinds, runtime->name, value_of_text(type->name));
    }
    return kinds;
}

static const char *helper_path(struct arena *arena, const struct runtimes *runtimes,
                               const char *path)
{
    return path ? arena_printf(arena, "%s/%s", runtimes->helper_directory, path) : NULL;
}

static const char *program_of(struct arena *arena, const struct installed_runtime *runtime)
{
    const char *program = runtime->program ? runtime->program : "";
    struct strings commands = strings_from_words(arena, runtime_type_of(runtime->name)->commands);
    FOR_EACH (command, commands)
        program = *program ? program : command_locate(arena, *command);
    return program;
}

/* The native worker is the launcher that makes a runtime die with the daemon. */
static struct strings command_of(struct arena *arena, const struct runtimes *runtimes,
                                 const char *name, bool profiled)
{
    const struct installed_runtime *runtime = find(runtimes, name);
    struct strings command = {0};
    if (!runtime)
        return command;
    if (process_needs_launcher) {
        LIST_ADD(arena, &command, runtimes->list.items[0].program);
        LIST_ADD(arena, &command, "--parent");
        LIST_ADD(arena, &command, arena_printf(arena, "%d", getpid()));
        if (runtime == runtimes->list.items)
            return command;
        LIST_ADD(arena, &command, "--launch");
    }
    LIST_ADD(arena, &command, program_of(arena, runtime));
    strings_append(arena, &command, strings_from_words(arena, runtime->type->flags));
    if (profiled)
        strings_append(arena, &command, strings_from_words(arena, runtime->type->profile_flags));
    if (runtime->type->script)
        LIST_ADD(arena, &command, helper_path(arena, runtimes, runtime->type->script));
    return command;
}

struct strings runtimes_command(struct arena *arena, const struct runtimes *runtimes,
                                const char *name)
{
    return command_of(arena, runtimes, name, false);
}

struct strings runtimes_profiled_command(struct arena *arena, const struct runtimes *runtimes,
                                         const char *name)
{
    return command_of(arena, runtimes, name, true);
}

/* A program that does not say is taken for what its name suggests. */
static const struct runtime_type *guess_type(struct installed_runtime *runtime, const char *program)
{
    const struct runtime_type *named = runtime_type_of(runtime->name);
    const char *answer = runtime->program && named->version_starts
                             ? command_output(&runtime->arena, STRINGS(program, "--version"), NULL,
                                              VERSION_PATIENCE, NULL, &(struct error){0})
                             : NULL;
    for (const struct runtime_type *const *type = runtime_types; answer && *answer && *type; type++)
        if ((*type)->version_starts && strchr((*type)->version_starts, *answer))
            return *type;
    return named;
}

static struct child_outcome describe(const struct runtimes *runtimes,
                                     struct installed_runtime *runtime)
{
    struct arena *arena = &runtime->arena;
    struct sample_request *request = record_create(arena, &sample_request_type);
    request->protocol = WORKER_PROTOCOL;
    request->mode = REQUEST_DESCRIBE;
    return child_run(
        arena, &(struct child_task){.command = runtimes_command(arena, runtimes, runtime->name),
                                    .variables = STRINGS("NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1"),
                                    .request = request,
                                    .directory = "/",
                                    .purpose = "starting it",
                                    .out_of_memory = runtime->type->out_of_memory,
                                    .timeout_ns = 20 * SECOND,
                                    .memory_limit = INT64_MAX});
}

static void ask(const struct runtimes *runtimes, struct installed_runtime *runtime,
                const char *program)
{
    struct arena *arena = &runtime->arena;
    const struct runtime_type *type = guess_type(runtime, program);
    runtime->type = type;
    struct child_outcome outcome = {.state = RUN_FAILED};
    if (access(program, X_OK) == 0)
        outcome = describe(runtimes, runtime);
    else if (type->missing_help && string_is(runtime->name, type->name))
        error_set(&outcome.error, ERROR_INVALID, "%s", type->missing_help);
    else
        error_from_errno(&outcome.error, "%s cannot be run%s", program,
                         type->version_starts ? "; correct its --runtime" : "");
    /* Bun can stand in for `node` on PATH. */
    if (type->version_starts && outcome.sample.kind &&
        !string_is(outcome.sample.kind, type->name)) {
        runtime->type = runtime_type_of(outcome.sample.kind);
        outcome = describe(runtimes, runtime);
    }
    runtime->status = (struct runtime_status){
        .name = runtime->name,
        .kind = runtime->type->name,
        .available = outcome.state == RUN_DONE,
        .reason = outcome.state == RUN_DONE ? NULL : arena_printable(arena, outcome.error.detail),
        .version = outcome.sample.version,
        .versions = outcome.sample.versions,
        .unavailable = outcome.sample.unavailable,
    };
}

const struct runtime_status *runtimes_status(struct arena *arena, struct runtimes *runtimes,
                                             const char *name)
{
    struct installed_runtime *runtime = find(runtimes, name);
    if (!runtime || runtime->assumed)
        return runtime ? runtime->assumed : NULL;
    const char *program = program_of(arena, runtime);
    const char *packages = helper_path(arena, runtimes, runtime->type->packages);
    const char *stamp =
        arena_printf(arena, "%" PRId64 " %" PRId64 " %s", files_change_time_ns(program),
                     packages ? files_change_time_ns(packages) : 0, program);
    pthread_mutex_lock(&runtimes->lock);
    if (!string_is(stamp, runtime->stamp)) {
        arena_fini(&runtime->arena);
        runtime->stamp = arena_strdup(&runtime->arena, stamp);
        ask(runtimes, runtime, program);
    }
    struct runtime_status *status = record_copy(arena, &runtime_status_type, &runtime->status);
    pthread_mutex_unlock(&runtimes->lock);
    return status;
}

void runtimes_assume(struct runtimes *runtimes, const struct runtime_status *status)
{
    struct installed_runtime *runtime = find(runtimes, status->name);
    if (!runtime)
        return;
    runtime->assumed = status;
    runtime->type = runtime_type_of(status->kind);
}

struct runtime_statuses runtimes_describe(struct arena *arena, struct runtimes *runtimes)
{
    struct runtime_statuses statuses = {0};
    FOR_EACH (runtime, runtimes->list)
        LIST_ADD(arena, &statuses, *runtimes_status(arena, runtimes, runtime->name));
    return statuses;
}

static int list_runtimes(struct runtimes *runtimes, const struct runtime_paths *paths,
                         struct error *error)
{
    struct arena *arena = &runtimes->arena;
    struct strings taken = {0};
    for (const struct runtime_type *const *type = runtime_types; *type; type++) {
        const char *program = helper_path(arena, runtimes, (*type)->program);
        if (type == runtime_types && paths->worker)
            program = paths->worker;
        LIST_ADD(arena, &runtimes->list, {(*type)->name, *type, .program = program});
        if (!(*type)->version_starts)
            LIST_ADD(arena, &taken, (*type)->name);
    }
    FOR_EACH (entry, paths->configured) {
        if (strings_has(taken, entry->name))
            return error_set(error, ERROR_INVALID,
                             "runtime: %s are taken; give the program another name",
                             strings_join(arena, taken, " and "));
        struct installed_runtime *runtime = find(runtimes, entry->name);
        if (!runtime)
            runtime = LIST_ADD(arena, &runtimes->list,
                               {.name = entry->name, .type = runtime_type_of(entry->name)});
        runtime->program = value_text(entry->value);
    }
    return 0;
}

struct runtimes *runtimes_create(const struct runtime_paths *paths, struct error *error)
{
    struct runtimes *runtimes = xcalloc(1, sizeof *runtimes);
    runtimes->helper_directory = paths->helper_directory;
    pthread_mutex_init(&runtimes->lock, NULL);
    if (list_runtimes(runtimes, paths, error) == 0)
        return runtimes;
    runtimes_destroy(runtimes);
    return NULL;
}

int runtimes_check(struct runtimes *runtimes, struct error *error)
{
    const struct runtime_status *native = runtimes_describe(&runtimes->arena, runtimes).items;
    if (native && native->available)
        return 0;
    return error_set(error, ERROR_SYSTEM, "the worker does not run: %s",
                     runtime_status_obstacle(native, NULL, NULL));
}

void runtimes_destroy(struct runtimes *runtimes)
{
    if (!runtimes)
        return;
    FOR_EACH (runtime, runtimes->list)
        arena_fini(&runtime->arena);
    arena_fini(&runtimes->arena);
    free(runtimes);
}
