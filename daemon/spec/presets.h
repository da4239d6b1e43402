/* The named specs of schema/presets/. Their job settings are written in stored form. */
#pragma once

#include "model/record.h"

struct preset {
    const char *name;
    const char *summary;
    struct strings notes;
    struct value published;
    struct map spec;
};
DEFINE_LIST(presets, struct preset);

struct preset_page {
    struct presets items;
    const char *next;
};

extern const struct record_type preset_type;
extern const struct record_type preset_page_type;

struct strings presets_names(struct arena *arena);
/* An empty preset for an unknown name, and for NULL. */
struct preset presets_find(struct arena *arena, const char *name);
