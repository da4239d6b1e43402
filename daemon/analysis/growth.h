/* The functions that take more time in one run than in another, by their profiles. */
#pragma once

#include "model/run.h"

/* The largest growth comes first. Its `items` are NULL unless both runs have a profile. */
struct grown_functions growth_of(struct arena *arena, const struct run *base,
                                 const struct run *other);
/* A sentence about the first few, or about why there are none. It starts with a space. */
void growth_add_sentence(struct text *out, const struct run *base, const struct run *other,
                         struct grown_functions functions);
