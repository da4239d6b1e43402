#include "runtimes/installed.h"

#include "base/clock.h"
#include "runtimes/child.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct installed_runtime {
    const char *name;
    const struct runtime_type *type;
    const char *program; /* NULL when it is looked for on PATH */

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

static const char *helper_path(struct arena *arena, const struct runtimes *runtimes,
                               const char *path)
{
    return path ? arena_printf(arena, "%s/%s", runtimes->helper_directory, path) : NULL;
}

static const char *program_of(struct arena *arena, const struct installed_runtime *runtime)
{
    return runtime->program ? runtime->program : command_locate(arena, runtime->name);
}

/* Every runtime starts through the native worker, which makes it die with the daemon. */
struct strings runtimes_command(struct arena *arena, const struct runtimes *runtimes,
                                const char *name)
{
    const struct installed_runtime *runtime = find(runtimes, name);
    struct strings command = {0};
    if (!runtime)
        return command;
    LIST_ADD(arena, &command, runtimes->list.items[0].program);
    LIST_ADD(arena, &command, "--parent");
    LIST_ADD(arena, &command, arena_printf(arena, "%d", getpid()));
    if (runtime == runtimes->list.items)
        return command;
    LIST_ADD(arena, &command, "--launch");
    LIST_ADD(arena, &command, program_of(arena, runtime));
    if (runtime->type->flag)
        LIST_ADD(arena, &command, runtime->type->flag);
    if (runtime->type->script)
        LIST_ADD(arena, &command, helper_path(arena, runtimes, runtime->type->script));
    return command;
}

static void ask(const struct runtimes *runtimes, struct installed_runtime *runtime,
                const char *program)
{
    struct arena *arena = &runtime->arena;
    const struct runtime_type *type = runtime->type;
    struct child_outcome outcome = {.state = RUN_FAILED};
    struct sample_request *request = record_create(arena, &sample_request_type);
    request->protocol = WORKER_PROTOCOL;
    request->mode = REQUEST_DESCRIBE;
    if (access(program, X_OK) == 0)
        outcome = child_run(
            arena, &(struct child_task){.command = runtimes_command(arena, runtimes, runtime->name),
                                        .request = request,
                                        .directory = "/",
                                        .purpose = "starting it",
                                        .out_of_memory = type->out_of_memory,
                                        .timeout_ns = 20 * SECOND,
                                        .memory_limit = INT64_MAX});
    else if (type->missing_help && string_is(runtime->name, type->name))
        error_set(&outcome.error, ERROR_INVALID, "%s", type->missing_help);
    else
        error_from_errno(&outcome.error, "%s cannot be run%s", program,
                         type->configurable ? "; correct its --runtime" : "");
    runtime->status = (struct runtime_status){
        .name = runtime->name,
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
    if (runtime)
        runtime->assumed = status;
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
        if (!(*type)->configurable)
            LIST_ADD(arena, &taken, (*type)->name);
    }
    FOR_EACH (entry, paths->configured) {
        if (strings_has(taken, entry->name))
            return error_set(error, ERROR_INVALID,
                             "runtime: %s are taken; give the Node.js another name",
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
    if (list_runtimes(runtimes, paths, error) == 0) {
        const struct runtime_status *native = runtimes_describe(&runtimes->arena, runtimes).items;
        if (native && native->available)
            return runtimes;
        error_set(error, ERROR_SYSTEM, "the worker does not run: %s",
                  runtime_status_obstacle(native, NULL, NULL));
    }
    runtimes_destroy(runtimes);
    return NULL;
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
