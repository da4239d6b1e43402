/* /catalog: what a spec may say, and what of that runs here. */

#include "api/routes.h"
#include "formats/list_text.h"
#include "spec/describe.h"
#include "spec/strategies.h"

static json_t *list_strategies(const json_t *runtimes)
{
    json_t *list = json_array();
    FOR_EACH_ITEM (runtime, i, runtimes) {
        const char *name = json_get_text(runtime, "name");
        for (const struct strategy_info *info = strategies; info->name; info++) {
            if (!string_is(info->family, runtime_family(name)))
                continue;
            const char *obstacle = runtime_obstacle(runtime, info->workload, info->name);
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
    const struct host *host = call->service->host;
    json_t *names = host_names(host);
    json_t *runtimes = runtimes_describe(host->runtimes);
    json_t *catalog =
        json_pack("{s:o, s:o, s:O, s:O, s:O, s:O}", "settings", describe_settings(names),
                  "strategies", list_strategies(runtimes), "runtimes", runtimes, "targets",
                  json_object_get(names, "target"), "corpora", json_object_get(names, "corpus"),
                  "platforms", call->service->platforms);
    json_decref(runtimes);
    json_decref(names);
    return call_reply(call, catalog, catalog_text);
}

int api_show_schema(struct call *call)
{
    return call_reply(call, describe_schema(), NULL);
}
