/* The counters that moved between two runs. */
#pragma once

#include "model/findings.h"
#include "model/run.h"

/* The largest move comes first. */
struct moved_counters counters_that_moved(struct arena *arena, const struct run *base,
                                          const struct run *other);
/* " With it, pool round trips went from 3 to 4098." for the first few; nothing when none moved. */
void counters_add_sentence(struct text *out, struct moved_counters moved);
