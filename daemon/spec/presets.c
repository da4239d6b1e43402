#include "spec/presets.h"

#include "base/assets.h"
#include "base/numbers.h"
#include "spec/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "schema/presets/"
#define ENDING ".json"

json_t *presets_names(void)
{
    json_t *names = json_array();
    for (const struct asset *asset = assets; asset->path; asset++)
        if (string_starts_with(asset->path, FOLDER))
            json_array_append_new(names, json_stringn(asset->path + strlen(FOLDER),
                                                      strlen(asset->path) - strlen(FOLDER ENDING)));
    return names;
}

json_t *presets_dup(const char *name)
{
    if (!name)
        return NULL;
    json_t *preset = NULL;
    char *path = xasprintf(FOLDER "%s" ENDING, name);
    for (const struct asset *asset = assets; asset->path && !preset; asset++) {
        if (!string_is(asset->path, path))
            continue;
        preset = json_pack("{s:s}", "name", name);
        json_object_update_new(
            preset, json_loadb(asset->data, asset->length, JSON_REJECT_DUPLICATES, NULL));
    }
    free(path);
    return preset;
}

json_t *presets_dup_spec(const char *name)
{
    json_t *preset = presets_dup(name);
    json_t *spec = json_incref(json_object_get(preset, "spec"));
    json_decref(preset);
    return spec;
}

bool presets_use_node(const json_t *spec)
{
    FOR_EACH_ITEM (entry, i, json_object_get(spec, "cases"))
        if (json_text_is(entry, "runtime", "node"))
            return true;
    return json_text_is(spec, "runtime", "node");
}

/* A value that is below the floor already stays: a tiny file is the point of its experiment. */
static json_t *scaled(const json_t *value, const struct setting *setting, double factor)
{
    if (json_is_integer(value)) {
        int64_t original = json_integer_value(value);
        return json_integer(clamp(llround((double)original * factor),
                                  smaller(original, setting->scales_down_to), setting->max));
    }
    json_t *list = json_array();
    FOR_EACH_ITEM (item, i, value)
        json_array_append_new(list, scaled(item, setting, factor));
    return list;
}

void presets_scale(json_t *axes, double factor)
{
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        const json_t *axis = json_object_get(axes, setting->name);
        if (axis && setting->scales_down_to)
            json_object_set_new(axes, setting->name, scaled(axis, setting, factor));
    }
}
