/* The workloads of benchd-worker. The tests link a worker with another list. */

#include "worker/work.h"

#define WORKLOAD(name) extern const struct native_workload name##_native;
#include "workloads/list.def"
#undef WORKLOAD

const struct native_workload *const native_workloads[] = {
#define WORKLOAD(name) &name##_native,
#include "workloads/list.def"
    NULL,
};
