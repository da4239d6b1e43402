/* Go ends a benchmark's name with the number of processors, as in BenchmarkSum-4. The same
 * benchmark then has another name on a machine of another size. */
#pragma once

#include "analysis/pairing.h"

#define PROCESSOR_NAMES_NOTE                                                                       \
    "Some names differ only in the number of processors, which Go writes as -N. Add "              \
    "any_processors=1 to pair them."

/* From each name that only `other` has to the one name, of those that only `base` has, which
 * differs from it in nothing but that number. */
struct index processor_names_match(struct arena *arena, struct run_pointers base,
                                   struct run_pointers other);
