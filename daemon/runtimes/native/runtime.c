/* benchd-worker, whose strategies are written in C. */

#include "runtimes/runtime.h"

#include "base/clock.h"

const struct runtime_type native_runtime_type = {
    .name = "native",
    .title = "benchd",
    .traits = TRAIT_NATIVE,
    .program = "benchd-worker" EXEEXT,
    .start_ns = 4 * MILLISECOND,
};
