#include "executor/host.h"

#include "executor/stock.h"
#include "lab/disk.h"
#include "lab/machine.h"

json_t *host_names(const struct host *host)
{
    json_t *corpora = json_keys(host->corpora);
    json_array_insert_new(corpora, 0, json_string("site"));
    return json_pack("{s:o, s:o, s:o}", "target", json_keys(host->targets), "runtime",
                     runtimes_names(host->runtimes), "corpus", corpora);
}

static json_t *describe(const struct host *host)
{
    json_t *description = machine_describe();
    json_t *targets = json_object();
    const char *name;
    json_t *directory;
    json_object_foreach (host->targets, name, directory)
        json_object_set_new(targets, name, disk_describe(json_string_value(directory)));
    json_object_set_new(description, "targets", targets);
    return description;
}

json_t *host_offers(const struct host *host)
{
    json_t *runtimes = runtimes_describe(host->runtimes);
    json_t *working = json_array();
    FOR_EACH_ITEM (runtime, i, runtimes)
        if (json_get_flag(runtime, "available"))
            json_array_append(working, json_object_get(runtime, "name"));
    json_t *offers = host_names(host);
    json_object_set_new(offers, "working_runtime", working);
    return json_pack("{s:o, s:o, s:o}", "description", describe(host), "runtimes", runtimes,
                     "offers", offers);
}

int host_tidy_targets(const struct host *host, struct error *error)
{
    const char *name;
    json_t *directory;
    json_object_foreach (host->targets, name, directory) {
        struct stock *stock = stock_open(json_string_value(directory), host->quota_bytes, error);
        if (!stock)
            return error_set(error, error->kind, "target %s: %s", name, error->detail);
        stock_sweep(stock);
        stock_close(stock);
    }
    return 0;
}
