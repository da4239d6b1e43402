#include "executor/runtimes.h"

#include "base/clock.h"
#include "executor/child.h"

#include <stdlib.h>
#include <unistd.h>

struct runtimes {
    char *worker_path;
    json_t *descriptions;
};

json_t *runtimes_names(const struct runtimes *runtimes)
{
    return json_keys(runtimes->descriptions);
}

json_t *runtimes_command(const struct runtimes *runtimes, const char *name)
{
    (void)name;
    return json_pack("[s, s, o]", runtimes->worker_path, "--parent", json_sprintf("%d", getpid()));
}

static json_t *probe(const struct runtimes *runtimes, const char *name)
{
    json_t *command = runtimes_command(runtimes, name);
    json_t *request = json_pack("{s:s}", "mode", "describe");
    struct child_outcome outcome = child_run(&(struct child_task){.command = command,
                                                                  .request = request,
                                                                  .directory = "/",
                                                                  .timeout_ns = 20 * SECOND,
                                                                  .memory_limit = INT64_MAX});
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

struct runtimes *runtimes_create(const char *worker_path, struct error *error)
{
    struct runtimes *runtimes = xcalloc(1, sizeof *runtimes);
    runtimes->worker_path = xstrdup(worker_path);
    json_t *native = probe(runtimes, "native");
    runtimes->descriptions = json_pack("{s:o}", "native", native);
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
    json_decref(runtimes->descriptions);
    free(runtimes->worker_path);
    free(runtimes);
}

json_t *runtimes_describe(struct runtimes *runtimes)
{
    json_t *list = json_array();
    const char *name;
    json_t *description;
    json_object_foreach (runtimes->descriptions, name, description)
        json_array_append_new(list, json_deep_copy(description));
    return list;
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
    const char *obstacle = runtime_obstacle(
        json_object_get(runtimes->descriptions, json_get_text(settings, "runtime")),
        json_get_text(settings, "workload"), json_get_text(settings, "strategy"));
    if (obstacle)
        error_at(reason, ERROR_INVALID, "strategy", "%s", obstacle);
    return obstacle;
}
