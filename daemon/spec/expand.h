/* Turns lists of values into every combination. A list is only walked where its setting applies,
 * and the walk stops at the limit on cases, so no spec costs more than that many to refuse. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct expansion {
    json_t *cases;
    json_t *notes;
    json_t *left_out; /* for each setting, where it was irrelevant */
    size_t combinations;
    size_t sizes;
    json_t *seen_in_entry;
    struct error *error;
};

void expansion_init(struct expansion *expansion, struct error *error);
void expansion_fini(struct expansion *expansion);
/* Adds the cases of one entry. `axes` maps setting names to lists of parsed values. */
int expansion_add(struct expansion *expansion, const json_t *axes, json_t *label);
void expansion_note_left_out(struct expansion *expansion);
