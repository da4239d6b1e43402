/* benchd-worker, whose strategies are written in C. */

#include "runtimes/runtime.h"

#include "base/clock.h"

const struct runtime_type native_runtime_type = {
    .name = "native",
    .traits = TRAIT_NATIVE,
    .program = "benchd-worker",
    .start_ns = 4 * MILLISECOND,
};
