#include "hub/join_request.h"

#include "base/numbers.h"
#include "base/random.h"
#include "base/secret.h"
#include "spec/value.h"

#include <string.h>

enum { MAX_NAMES = 1000, MAX_HELD = 10000, MAX_WORKERS = 256, SHORTEST_SECRET = 16 };

static const struct setting text_setting = {.type = TYPE_TEXT, .min = 1, .max = 100};

json_t *join_request_parse_name(const json_t *input, struct error *error)
{
    json_t *name = value_parse(&text_setting, input ? input : json_null(), "name", NULL, error);
    if (!name || !strchr(json_string_value(name), '/'))
        return name;
    json_decref(name);
    error_at(error, ERROR_INVALID, "name",
             "A machine's name is part of addresses, so it has no /.");
    return NULL;
}

static bool is_text(const json_t *value)
{
    struct error ignored;
    json_t *text =
        json_is_string(value) ? value_parse(&text_setting, value, "", NULL, &ignored) : NULL;
    json_decref(text);
    return text != NULL;
}

static bool is_list_of_names(const json_t *list)
{
    FOR_EACH_ITEM (item, i, list)
        if (!is_text(item))
            return false;
    return json_is_array(list) && json_array_size(list) <= MAX_NAMES;
}

static const char *flaw_of(const json_t *body, const char *session)
{
    static const char *const offered[] = {"target", "corpus", "runtime", "working_runtime"};
    int64_t workers = json_get_integer(body, "workers");
    if (strlen(session) < SHORTEST_SECRET)
        return "Benchd-Session";
    if (strlen(json_get_text_or(body, "key", "")) < SHORTEST_SECRET)
        return "key";
    if (!is_text(json_object_get(body, "id")) || strlen(json_get_text(body, "id")) != ID_LENGTH)
        return "id";
    if (!is_text(json_object_get(body, "version")))
        return "version";
    if (workers < 1 || workers > MAX_WORKERS)
        return "workers";
    if (!is_list_of_names(json_object_get(body, "platforms")))
        return "platforms";
    for (size_t i = 0; i < COUNT_OF(offered); i++)
        if (!is_list_of_names(json_object_get(json_object_get(body, "offers"), offered[i])))
            return "offers";
    FOR_EACH_ITEM (runtime, i, json_object_get(body, "runtimes"))
        if (!is_text(json_object_get(runtime, "name")))
            return "runtimes";
    if (!json_is_array(json_object_get(body, "runtimes")))
        return "runtimes";
    return json_is_object(json_object_get(body, "description")) ? NULL : "description";
}

json_t *join_request_parse(const json_t *body, const char *session, struct error *error)
{
    static const char *const taken[] = {"id",     "version",  "workers",     "platforms",
                                        "offers", "runtimes", "description", "rejoins"};
    const char *flaw = flaw_of(body, session);
    if (flaw) {
        error_at(error, ERROR_INVALID, flaw, "The agent sent no valid %s.", flaw);
        return NULL;
    }
    json_t *join_request = json_pack("{s:s, s:o, s:s, s:s}", "kind", "agent", "name",
                                     join_request_parse_name(json_object_get(body, "name"), error),
                                     "key_digest", secret_digest(json_get_text(body, "key")).text,
                                     "session_digest", secret_digest(session).text);
    json_set_text(join_request, "instance", json_get_text(body, "instance"));
    for (size_t i = 0; join_request && i < COUNT_OF(taken); i++)
        json_copy_member(join_request, body, taken[i]);
    return join_request;
}

int join_request_check_holding(json_t *body, struct error *error)
{
    if (!json_object_get(body, "holding"))
        json_object_set_new(body, "holding", json_array());
    const json_t *holding = json_object_get(body, "holding");
    bool sound = json_is_array(holding) && json_array_size(holding) <= MAX_HELD;
    FOR_EACH_ITEM (held, i, holding)
        sound &= json_get_text(held, "id") && json_is_integer(json_object_get(held, "attempt"));
    return sound ? 0
                 : error_at(error, ERROR_INVALID, "holding",
                            "holding must list objects with an id and an attempt.");
}

json_t *join_request_clean_progress(const json_t *progress)
{
    static const char *const counts[] = {"samples_done", "samples_total", "written_bytes",
                                         "to_write_bytes", "remaining_ms"};
    json_t *clean = json_pack("{s:i, s:i}", "samples_done", 0, "samples_total", 0);
    json_set_text(clean, "phase", json_get_text_or(progress, "phase", "waiting"));
    json_set_text(clean, "case", json_get_text(progress, "case"));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (json_is_integer(json_object_get(progress, counts[i])))
            json_set_integer(clean, counts[i],
                             larger(0, smaller(json_get_integer(progress, counts[i]), 1024 * TIB)));
    return clean;
}
