#include "workloads/disk/transfer.h"
#include "workloads/load/load.h"

/* Each operation makes a new file, as large as the one that the request lists for it. */
static void set_up(struct work *work)
{
    disk_set_up(work);
    io_options_of(work)->writes = true;
    disk_name_new_files(work);
}

static void report(const struct work *work, struct sample *sample)
{
    const struct io_options *io = io_options_of(work);
    if (io->written_pages)
        sample->written_resident_fraction = (double)io->resident_pages / (double)io->written_pages;
}

const struct native_workload write_native = {
    .name = "write",
    .strategies = disk_strategies,
    .as_load = &load_native,
    .names_files = true,
    .set_up = set_up,
    .prepare = disk_prepare,
    .perform = blocking_whole_file,
    .settle = disk_settle,
    .report = report,
};
