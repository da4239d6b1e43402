/* /catalog: what a spec may say, and what of that runs in this lab. */

#include "api/routes.h"
#include "formats/list_text.h"
#include "hub/submission.h"
#include "spec/describe.h"
#include "spec/strategies.h"
#include "store/machines.h"

/* One entry for each name, from a machine where it works if there is one. */
static json_t *list_runtimes(const json_t *descriptions)
{
    json_t *by_name = json_object();
    FOR_EACH_ITEM (runtime, i, descriptions)
        if (!json_get_flag(json_object_get(by_name, json_get_text(runtime, "name")), "available"))
            json_object_set(by_name, json_get_text(runtime, "name"), runtime);
    json_t *list = json_array();
    const char *name;
    json_t *runtime;
    json_object_foreach (by_name, name, runtime)
        json_array_append(list, runtime);
    json_decref(by_name);
    return list;
}

/* NULL when any machine can run it. */
static const char *obstacle_everywhere(const json_t *descriptions, const json_t *runtime,
                                       const struct strategy_info *info)
{
    FOR_EACH_ITEM (other, i, descriptions)
        if (json_text_is(other, "name", json_get_text(runtime, "name")) &&
            !runtime_obstacle(other, info->workload, info->name))
            return NULL;
    return runtime_obstacle(runtime, info->workload, info->name);
}

static json_t *list_strategies(const json_t *runtimes, const json_t *descriptions)
{
    json_t *list = json_array();
    FOR_EACH_ITEM (runtime, i, runtimes) {
        const char *name = json_get_text(runtime, "name");
        for (const struct strategy_info *info = strategies; info->name; info++) {
            if (!string_is(info->family, runtime_family(name)))
                continue;
            const char *obstacle = obstacle_everywhere(descriptions, runtime, info);
            json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:s, s:b, s:s?}", "name",
                                                  info->name, "workload", info->workload, "runtime",
                                                  name, "summary", info->summary, "available",
                                                  !obstacle, "reason", obstacle));
        }
    }
    return list;
}

int api_show_catalog(struct call *call)
{
    const struct lab *lab = call->service->lab;
    struct db *db = store_read(lab->store);
    bool measures;
    json_t *descriptions =
        store_end_with(db, machines_remote_runtimes(db, &measures), &call->error);
    json_t *names = descriptions ? submission_names(lab, &call->error) : NULL;
    if (!names) {
        json_decref(descriptions);
        return -1;
    }
    if (measures || !json_array_size(descriptions)) {
        json_t *own = runtimes_describe(lab->host->runtimes);
        json_array_extend(own, descriptions);
        json_decref(descriptions);
        descriptions = own;
    }
    json_t *runtimes = list_runtimes(descriptions);
    json_t *catalog = json_pack(
        "{s:o, s:o, s:O, s:O, s:O, s:O, s:O}", "settings", describe_settings(names), "strategies",
        list_strategies(runtimes, descriptions), "runtimes", runtimes, "targets",
        json_object_get(names, "target"), "corpora", json_object_get(names, "corpus"), "platforms",
        json_object_get(names, "platform"), "machines", json_object_get(names, "machine"));
    json_decref(runtimes);
    json_decref(descriptions);
    json_decref(names);
    return call_reply(call, catalog, catalog_text);
}

int api_show_schema(struct call *call)
{
    return call_reply(call, describe_schema(), NULL);
}
