#include "runtimes/runtimes.h"

#include "base/clock.h"
#include "os/os.h"
#include "runtimes/child.h"
#include "runtimes/runtime.h"
#include "spec/bridge.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct runtimes {
    char *helper_directory;
    json_t *programs; /* name to path; null for a `node` that is looked for on PATH */
    pthread_mutex_t lock;
    json_t *descriptions;
    json_t *stamps; /* of the files, when each description was made */
};

json_t *runtimes_names(const struct runtimes *runtimes)
{
    return json_keys(runtimes->programs);
}

static bool is_node(const char *name)
{
    return runtime_type_of(name)->configurable;
}

static json_t *program_of(const struct runtimes *runtimes, const char *name)
{
    json_t *configured = json_object_get(runtimes->programs, name);
    return json_is_string(configured) ? json_incref(configured) : command_locate(name);
}

/* Every runtime starts through the native worker, which ties its life to the daemon's. */
json_t *runtimes_command(const struct runtimes *runtimes, const char *name)
{
    json_t *command = json_pack("[o, s, o]", program_of(runtimes, "native"), "--parent",
                                json_sprintf("%d", getpid()));
    if (string_is(name, "native"))
        return command;
    json_array_append_new(command, json_string("--launch"));
    json_array_append_new(command, program_of(runtimes, name));
    if (is_node(name)) {
        json_array_append_new(command, json_string("--expose-gc"));
        json_array_append_new(command, json_sprintf("%s/node/main.js", runtimes->helper_directory));
    }
    return command;
}

static const char *remedy_for(const char *name)
{
    if (string_is(name, "go"))
        return "the Go runner was not built; run: apt-get install golang-go, then configure and "
               "build "
               "benchd again";
    return string_is(name, "node") ? "Node.js was not found; run: apt-get install nodejs, or give "
                                     "--runtime node=PATH"
                                   : NULL;
}

static json_t *probe(const struct runtimes *runtimes, const char *name, const char *program)
{
    struct child_outcome outcome = {0};
    json_t *command = runtimes_command(runtimes, name);
    json_t *request = json_pack("{s:s}", "mode", "describe");
    if (access(program, X_OK) == 0)
        outcome = child_run(&(struct child_task){.command = command,
                                                 .request = request,
                                                 .directory = "/",
                                                 .purpose = "starting it",
                                                 .timeout_ns = 20 * SECOND,
                                                 .memory_limit = INT64_MAX});
    else if (remedy_for(name))
        error_set(&outcome.error, ERROR_INVALID, "%s", remedy_for(name));
    else
        error_from_errno(&outcome.error, "%s cannot be run%s", program,
                         is_node(name) ? "; correct its --runtime" : "");

    json_t *description = json_pack("{s:s, s:b}", "name", name, "available", !!outcome.result);
    json_set_text(description, "reason", outcome.result ? NULL : outcome.error.detail);
    json_copy_member(description, outcome.result, "version");
    json_copy_member(description, outcome.result, "versions");
    json_copy_member(description, outcome.result, "unavailable");
    json_decref(outcome.result);
    json_decref(request);
    json_decref(command);
    return description;
}

static json_int_t change_time(const char *path)
{
    struct stat status;
    return stat(path, &status) ? 0 : status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec;
}

static json_t *dup_description(struct runtimes *runtimes, const char *name)
{
    if (!json_object_get(runtimes->programs, name))
        return NULL;
    json_t *program = program_of(runtimes, name);
    char *packages = xasprintf("%s/node/node_modules", runtimes->helper_directory);
    json_t *stamp = json_pack("[o, I, I]", program, change_time(json_string_value(program)),
                              is_node(name) ? change_time(packages) : 0);
    free(packages);

    pthread_mutex_lock(&runtimes->lock);
    if (!json_equal(stamp, json_object_get(runtimes->stamps, name)))
        json_object_set_new(runtimes->descriptions, name,
                            probe(runtimes, name, json_string_value(program)));
    json_object_set_new(runtimes->stamps, name, stamp);
    json_t *description = json_deep_copy(json_object_get(runtimes->descriptions, name));
    pthread_mutex_unlock(&runtimes->lock);
    return description;
}

json_t *runtimes_describe(struct runtimes *runtimes)
{
    json_t *list = json_array();
    const char *name;
    json_t *program;
    json_object_foreach (runtimes->programs, name, program)
        json_array_append_new(list, dup_description(runtimes, name));
    return list;
}

struct runtimes *runtimes_create(const struct runtime_paths *paths, struct error *error)
{
    const char *directory = paths->helper_directory;
    if (json_object_get(paths->nodes, "native") || json_object_get(paths->nodes, "go")) {
        error_set(error, ERROR_INVALID,
                  "runtime: native and go are taken; give the Node.js another name");
        return NULL;
    }
    struct runtimes *runtimes = xcalloc(1, sizeof *runtimes);
    runtimes->helper_directory = xstrdup(directory);
    runtimes->programs = json_pack("{s:o, s:n, s:o}", "native",
                                   paths->worker ? json_string(paths->worker)
                                                 : json_sprintf("%s/benchd-worker", directory),
                                   "node", "go", json_sprintf("%s/benchd-go", directory));
    json_object_update(runtimes->programs, (json_t *)paths->nodes);
    runtimes->descriptions = json_object();
    runtimes->stamps = json_object();
    pthread_mutex_init(&runtimes->lock, NULL);

    json_decref(runtimes_describe(runtimes));
    const json_t *native = json_object_get(runtimes->descriptions, "native");
    if (json_get_flag(native, "available"))
        return runtimes;
    error_set(error, ERROR_SYSTEM, "the worker does not run: %s", json_get_text(native, "reason"));
    runtimes_destroy(runtimes);
    return NULL;
}

void runtimes_destroy(struct runtimes *runtimes)
{
    if (!runtimes)
        return;
    json_decref(runtimes->stamps);
    json_decref(runtimes->descriptions);
    json_decref(runtimes->programs);
    free(runtimes->helper_directory);
    free(runtimes);
}

const char *runtime_obstacle(const json_t *description, const char *workload, const char *strategy)
{
    if (!json_get_flag(description, "available"))
        return json_get_text_or(description, "reason", "this machine has no such runtime");
    FOR_EACH_ITEM (entry, i, json_object_get(description, "unavailable"))
        if (json_text_is(entry, "workload", workload) && json_text_is(entry, "strategy", strategy))
            return json_get_text_or(entry, "reason", "the runtime gives no reason");
    return NULL;
}

bool runtimes_refuse(struct runtimes *runtimes, const json_t *settings, struct error *reason)
{
    json_t *description = dup_description(runtimes, json_get_text(settings, "runtime"));
    const char *obstacle = runtime_obstacle(description, json_get_text(settings, "workload"),
                                            json_get_text(settings, "strategy"));
    if (obstacle)
        error_at(reason, ERROR_INVALID,
                 json_get_flag(description, "available") ? "strategy" : "runtime", "%s", obstacle);
    json_decref(description);
    return obstacle;
}
