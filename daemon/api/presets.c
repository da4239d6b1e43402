/* /presets */

#include "spec/presets.h"
#include "api/routes.h"
#include "base/suggest.h"
#include "formats/list_text.h"

int api_list_presets(struct call *call)
{
    json_t *names = presets_names();
    json_t *items = json_array();
    FOR_EACH_ITEM (name, i, names)
        json_array_append_new(items, presets_dup(json_string_value(name)));
    json_decref(names);
    return call_reply(call, json_pack("{s:o, s:n}", "items", items, "next"), presets_text);
}

int api_show_preset(struct call *call)
{
    json_t *preset = presets_dup(call->id);
    if (preset)
        return call_reply(call, preset, NULL);
    json_t *names = presets_names();
    suggest_error(&call->error, ERROR_NOT_FOUND, "", call->id, "a preset", names);
    json_decref(names);
    return -1;
}
