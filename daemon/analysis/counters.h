/* The counters that moved between two runs. */
#pragma once

#include "base/json.h"

/* A list of {"name", "from", "to"}, the largest move first. */
json_t *counters_that_moved(const json_t *base, const json_t *other);
/* " With it, pool round trips went from 3 to 4098." for the first few; nothing when none moved. */
void counters_add_sentence(struct text *out, const json_t *moved);
