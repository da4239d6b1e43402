/* What benchd tells about itself: /catalog, /presets, the dashboard, /health and /access. */

#include "api/routes.h"
#include "base/assets.h"
#include "formats/table.h"
#include "spec/catalog.h"
#include "store/tables.h"

static void write_catalog(struct text *out, const void *record)
{
    const struct catalog *catalog = record;
    struct table table;
    table_init(&table, "llll", "workload|runtime|strategy|how it works");
    FOR_EACH (strategy, catalog->strategies) {
        TABLE_ADD(&table, strategy->workload, strategy->runtime, strategy->name);
        if (strategy->available)
            table_add(&table, strategy->summary);
        else
            table_addf(&table, "Unavailable: %s", strategy->reason);
    }
    table_finish(&table, out);

    text_add(out, "\n");
    table_init(&table, "lll", "setting|scope|meaning");
    FOR_EACH (setting, catalog->settings)
        TABLE_ADD(&table, setting->name, setting->scope, setting->help);
    table_finish(&table, out);
}

int api_show_catalog(struct call *call)
{
    const struct lab *lab = call->service->lab;
    struct lab_names names;
    bool measures;
    struct runtime_statuses remote = machines_remote_runtimes(call_begin_read(call), &measures);
    struct branches branches = series_branches(call->db);
    if (call_commit(call) || submission_names(call->arena, lab, &names, &call->error))
        return -1;
    struct runtime_statuses statuses = {0};
    if (measures || !remote.count)
        statuses = runtimes_describe(call->arena, lab->host->runtimes);
    FOR_EACH (status, remote)
        LIST_ADD(call->arena, &statuses, *status);
    struct catalog catalog = catalog_of(call->arena, &names.offers, statuses);
    catalog.platforms = names.platforms;
    catalog.machines = names.machines;
    catalog.branches = branches;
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
    FOR_EACH (preset, page->items)
        TABLE_ADD(&table, preset->name, preset->summary);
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

static const char *const content_types[][2] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

int api_show_page(struct call *call)
{
    const char *path = string_is(call->path, "/") ? "/index.html" : call->path;
    const struct asset *asset = asset_find(arena_printf(call->arena, "web%s", path));
    if (!asset)
        return error_set(&call->error, ERROR_NOT_FOUND,
                         "There is no %.80s. The API is under /api/v1.", call->request->path);
    if (!string_is(call->request->method, "GET")) {
        http_reply_set_header(&call->reply, "Allow", "GET, HEAD");
        return error_set(&call->error, ERROR_METHOD,
                         "The page is only read. Jobs go to /api/v1/jobs.");
    }
    text_append(call_begin_reply(call), asset->data, asset->length);
    call->reply.content_type = HTTP_TEXT;
    for (size_t i = 0; i < COUNT_OF(content_types); i++)
        if (string_ends_with(path, content_types[i][0]))
            call->reply.content_type = content_types[i][1];
    return 0;
}

struct health {
    const char *status;
    const char *version;
    struct strings problems;
};

#define RECORD struct health
RECORD_TYPE(health_type, "Health", "The daemon answers.") = {
    FIELD(status, 0, "`ok`, or `degraded` while there are problems."),
    FIELD(version, 0),
    FIELD(problems, OPTIONAL, "What does not work at present."),
    {0},
};
#undef RECORD

/* Anyone may ask, so it names no path. */
int api_show_health(struct call *call)
{
    struct strings problems = {0};
    if (host_troubled_directories(call->arena, call->service->lab->host).count)
        LIST_ADD(call->arena, &problems, "a target or a corpus does not answer");
    const char *trouble = store_write_trouble(call->service->store);
    if (trouble)
        LIST_ADD(call->arena, &problems, trouble);
    if (call->longest_delay_ns > STORE_PATIENCE)
        LIST_ADD(call->arena, &problems, "requests wait for seconds until they are handled");
    struct health health = {problems.count ? "degraded" : "ok", PACKAGE_VERSION, problems};
    return call_reply(call, &health_type, &health, NULL);
}

struct rights {
    bool tokens;
    struct strings roles;
};

#define RECORD struct rights
RECORD_TYPE(rights_type, "Access", "Whether there are tokens, and what the caller may do.") = {
    FIELD(tokens, 0),
    FIELD(roles, 0, "Any of `read`, `write` and `agent`, and `run` where there are projects."),
    {0},
};

int api_show_access(struct call *call)
{
    struct rights rights = {.tokens = !(call->roles & 1U << ROLE_ANYONE)};
    enum role last = call->service->lab->projects->repositories.count ? ROLE_RUN : ROLE_AGENT;
    for (enum role role = ROLE_READ; role <= last; role++)
        if (call_has_role(call, role))
            LIST_ADD(call->arena, &rights.roles, role_name(role));
    return call_reply(call, &rights_type, &rights, NULL);
}
