#include "workloads/disk/transfer.h"
#include "workloads/load/load.h"

const struct native_workload read_native = {
    .name = "read",
    .strategies = disk_strategies,
    .as_load = &load_native,
    .set_up = disk_set_up,
    .prepare = disk_prepare,
    .perform = blocking_whole_file,
    .settle = disk_settle,
};
