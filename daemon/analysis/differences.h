/* What sets two runs apart, other than their results. */
#pragma once

#include "model/findings.h"
#include "model/run.h"

/* A setting that only one case has counts when it is not at its default. */
struct differences differences_in_settings(struct arena *arena, const struct run *base_run,
                                           const struct run *other_run);
/* Leaves out those that follow from a differing setting. The result points into the runs. */
struct differences differences_in_conditions(struct arena *arena, const struct run *base,
                                             const struct run *other);
/* Does nothing when the list has one of that name. */
void differences_add_once(struct arena *arena, struct differences *list, struct difference item);
struct strings differences_names(struct arena *arena, struct differences list);
struct causes differences_as_causes(struct arena *arena, const struct run *base,
                                    const struct run *other);
/* "kernel from 6.1 to 6.8, level from 6 to 9" */
void differences_add_text(struct text *out, struct differences list);
