/* The named specs of schema/presets/. Their job settings are written in stored form. */
#pragma once

#include "base/json.h"

json_t *presets_names(void);
/* The whole document, with its published figures; NULL for an unknown name or none. */
json_t *presets_dup(const char *name);
json_t *presets_dup_spec(const char *name);
bool presets_use_node(const json_t *spec);
/* Scales sizes and counts. `axes` maps setting names to lists of parsed values. */
void presets_scale(json_t *axes, double factor);
