/* The named specs that are built in. */
#include "spec/settings.h"

#include "base/assets.h"

#include <string.h>

#define FOLDER "schema/presets/"
#define ENDING ".json"

#define RECORD struct preset
RECORD_TYPE(preset_type, "Preset", "A named spec.") = {
    FIELD(name, 0),
    FIELD(summary, 0),
    FIELD(notes, OPTIONAL),
    FIELD(tests_storage, OPTIONAL, "It judges a disk or a file server, and not a way to use one."),
    FIELD(published, OPTIONAL, "The figures of the experiment that it repeats."),
    FIELD(for_runtimes_present, OPTIONAL, "Each case runs on every working runtime of its kind."),
    FIELD(spec, 0),
    {0},
};
#undef RECORD

#define RECORD struct preset_page
RECORD_TYPE(preset_page_type, "Presets", "All presets.") = {
    NESTED(items, FIELD_RECORDS, preset_type, 0),
    FIELD(next, NULLABLE),
    {0},
};

struct strings presets_names(struct arena *arena)
{
    struct strings names = {0};
    for (const struct asset *asset = assets; asset->path; asset++)
        if (string_starts_with(asset->path, FOLDER))
            LIST_ADD(arena, &names,
                     arena_printf(arena, "%.*s", (int)(strlen(asset->path) - strlen(FOLDER ENDING)),
                                  asset->path + strlen(FOLDER)));
    return names;
}

struct preset presets_find(struct arena *arena, const char *name)
{
    struct preset preset = {0};
    const struct asset *asset =
        name ? asset_find(arena_printf(arena, FOLDER "%s" ENDING, name)) : NULL;
    if (!asset)
        return preset;
    record_parse(arena, &preset_type, &preset, asset->data, asset->length);
    preset.name = name;
    return preset;
}
