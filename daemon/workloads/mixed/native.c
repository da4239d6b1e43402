#include "workloads/load/load.h"

const struct native_workload mixed_native = {.name = "mixed", LOAD_HOOKS};
