/* Turns lists of values into every combination. A list is only walked where its setting applies,
 * and the walk stops at the limit on cases, so no spec costs more than that many to refuse. */
#pragma once

#include "base/error.h"
#include "model/case.h"

/* Where a setting that was given does not apply. */
struct left_out {
    const char *setting;
    struct strings places;
};
DEFINE_LIST(left_outs, struct left_out);

/* Set `arena` and `error`, and zero the rest. */
struct expansion {
    struct arena *arena;
    struct error *error;
    struct planned_cases cases;
    struct strings notes;
    struct left_outs left_out;
    size_t combinations;
    size_t sizes;
};

/* Adds the cases of one entry. `axes` maps the names of settings to lists of parsed values. */
int expansion_add(struct expansion *expansion, struct map axes, const char *label);
void expansion_note_left_out(struct expansion *expansion);
