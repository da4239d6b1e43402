/* /catalog, /schema and /presets: what a spec may say. */

#include "spec/catalog.h"
#include "api/routes.h"
#include "base/suggest.h"
#include "formats/table.h"
#include "hub/submission.h"
#include "spec/presets.h"
#include "spec/schema.h"
#include "store/machines.h"

static void write_catalog(struct text *out, const void *record)
{
    const struct catalog *catalog = record;
    struct table table;
    table_init(&table, "llll", "workload|runtime|strategy|how it works");
    FOR_EACH (strategy, catalog->strategies) {
        table_add(&table, strategy->workload);
        table_add(&table, strategy->runtime);
        table_add(&table, strategy->name);
        if (strategy->available)
            table_add(&table, strategy->summary);
        else
            table_addf(&table, "Unavailable: %s", strategy->reason);
    }
    table_finish(&table, out);

    text_add(out, "\n");
    table_init(&table, "lll", "setting|scope|meaning");
    FOR_EACH (setting, catalog->settings) {
        table_add(&table, setting->name);
        table_add(&table, setting->scope);
        table_add(&table, setting->help);
    }
    table_finish(&table, out);
}

int api_show_catalog(struct call *call)
{
    const struct lab *lab = call->service->lab;
    struct lab_names names;
    bool measures;
    struct db *db = store_read(lab->store, call->arena);
    struct runtime_statuses remote = machines_remote_runtimes(db, &measures);
    if (store_end(db, &call->error) || submission_names(call->arena, lab, &names, &call->error))
        return -1;
    struct runtime_statuses statuses = {0};
    if (measures || !remote.count)
        statuses = runtimes_describe(call->arena, lab->host->runtimes);
    FOR_EACH (status, remote)
        LIST_ADD(call->arena, &statuses, *status);
    struct catalog catalog = catalog_of(call->arena, &names.offers, statuses);
    catalog.platforms = names.platforms;
    catalog.machines = names.machines;
    return call_reply(call, &catalog_type, &catalog, write_catalog);
}

int api_show_schema(struct call *call)
{
    return call_reply_json(call, describe_schema());
}

static void write_presets(struct text *out, const void *record)
{
    const struct preset_page *page = record;
    struct table table;
    table_init(&table, "ll", "preset|what it runs");
    FOR_EACH (preset, page->items) {
        table_add(&table, preset->name);
        table_add(&table, preset->summary);
    }
    table_finish(&table, out);
}

int api_list_presets(struct call *call)
{
    struct preset_page page = {0};
    struct strings names = presets_names(call->arena);
    FOR_EACH (name, names)
        LIST_ADD(call->arena, &page.items, presets_find(call->arena, *name));
    return call_reply(call, &preset_page_type, &page, write_presets);
}

int api_show_preset(struct call *call)
{
    struct preset preset = presets_find(call->arena, call->id);
    if (preset.name)
        return call_reply(call, &preset_type, &preset, NULL);
    return suggest_error(&call->error, ERROR_NOT_FOUND, "", call->id, "a preset",
                         presets_names(call->arena));
}
