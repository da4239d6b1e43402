#include "fuzz.h"

#include "api/routes.h"
#include "base/text.h"
#include "os/os.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char directory[] = "/dev/shm/benchd-fuzz-XXXXXX";

static void clean_up(void)
{
    files_remove_tree(AT_FDCWD, directory);
}

static char *dup_path(const char *name)
{
    if (string_ends_with(directory, "XXXXXX")) {
        REQUIRE(mkdtemp(directory));
        atexit(clean_up);
    }
    return xasprintf("%s/%s", directory, name);
}

char *fuzz_dup_text(const uint8_t *data, size_t size)
{
    char *text = xcalloc(size + 1, 1);
    memcpy(text, data, size);
    return text;
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char *path;
    path = path ? path : dup_path("input");
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(fd >= 0 && !files_write_all(fd, data, size));
    close(fd);
    return path;
}

const struct service *fuzz_service(bool fresh)
{
    static struct ticker idle;
    static struct lab lab = {.dispatcher = &idle, .slurm_jobs = &idle, .scheduler = &idle};
    static struct service service = {.lab = &lab, .own_name = "hub", .prefix = ""};
    if (service.store && !fresh)
        return &service;
    char *path = dup_path("benchd.db");
    char *lock = dup_path("lock");
    struct error error;
    store_close(service.store);
    files_empty_directory(AT_FDCWD, directory);
    service.store = lab.store = store_open(path, lock, &error);
    lab.heartbeats = lab.heartbeats ? lab.heartbeats : heartbeats_create();
    REQUIRE(service.store);
    free(lock);
    free(path);
    return &service;
}

static int run_steps(struct call *call, call_step *step)
{
    int result = 0;
    for (; step && !result; step = call->next) {
        call->next = NULL;
        call->last_chance = !call->downloads && call->reply.status;
        result = step(call);
        arena_fini(call->arena);
    }
    return result;
}

json_t *fuzz_request(const char *method, const char *path, json_t *query, json_t *headers,
                     const char *body)
{
    static const struct access access;
    struct arena step_arena = {0};
    struct arena arena = {0};
    struct http_request request = {.method = method,
                                   .path = arena_printf(&arena, API_PREFIX "/%s", path),
                                   .parameters = value_map(value_from_json(&arena, query)),
                                   .headers = value_map(value_from_json(&arena, headers)),
                                   .body = body,
                                   .body_length = strlen(body)};
    struct call call = {.service = fuzz_service(false),
                        .request = &request,
                        .path = request.path,
                        .arena = &step_arena,
                        .lasting_arena = &arena};
    int failed = access_check_host(&access, &request, &call.error) ||
                 routes_resolve(&call, &access) || run_steps(&call, call.route->handler);
    if (failed && (call.error.kind == ERROR_NONE || call.error.kind >= ERROR_BUSY)) {
        fprintf(stderr, "%s %s: %s\n", method, path, call.error.detail);
        abort();
    }
    REQUIRE(utf8_is_valid(text_get(&call.reply.body), call.reply.body.length));
    json_t *reply = failed ? NULL : json_loads(text_get(&call.reply.body), 0, NULL);
    call_fini(&call);
    json_decref(query);
    json_decref(headers);
    return reply;
}

/* Takes `query`. */
static void show_in_each(const char *path, json_t *query, const char *format_names)
{
    LOCAL_ARENA(arena);
    struct strings names = strings_from_words(&arena, format_names);
    FOR_EACH (name, names) {
        json_set_text(query, "format", *name);
        json_decref(fuzz_request("GET", path, json_copy(query), json_object(), ""));
    }
    json_decref(query);
}

static void show_each_of(const char *collection, const char *format_names)
{
    json_t *page =
        fuzz_request("GET", collection, json_pack("{s:s}", "limit", "3"), json_object(), "");
    FOR_EACH_ITEM (item, i, json_object_get(page, "items")) {
        char *path = xasprintf("%s/%s", collection, json_get_text(item, "id"));
        show_in_each(path, json_object(), format_names);
        free(path);
        if (!string_is(collection, "jobs"))
            continue;
        json_t *side = json_sprintf("job:%s", json_get_text(item, "id"));
        show_in_each("compare", json_pack("{s:O, s:O}", "base", side, "other", side), "text csv");
        show_in_each("compare/matrix", json_pack("{s:o}", "columns", side), "md csv");
    }
    json_decref(page);
}

void fuzz_show_everything(void)
{
    static const char *const lists[] = {"jobs",   "runs",    "series",    "machines", "schedules",
                                        "alerts", "changes", "baselines", "metrics"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        show_in_each(lists[i], json_object(), "text");
    show_in_each("samples", json_object(), "csv");
    show_in_each("export", json_object(), "jsonl");
    show_each_of("jobs", "text md csv go");
    show_each_of("runs", "text");
    show_each_of("series", "text");
}
