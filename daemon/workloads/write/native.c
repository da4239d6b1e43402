#include "workloads/disk/transfer.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each operation makes a new file, as large as the one that the request lists for it. */
static void set_up(struct work *work)
{
    disk_set_up(work);
    io_options_of(work)->writes = true;
    const char *directory = work->request->output_directory;
    struct file *outputs = xcalloc((size_t)work->operations, sizeof *outputs);
    for (int64_t i = 0; i < work->operations; i++)
        outputs[i] = (struct file){.path = arena_printf(work->arena, "%s/%" PRId64, directory, i),
                                   .size = work_file(work, i)->size};
    free(work->files);
    work->files = outputs;
    work->file_count = work->operations;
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
    .names_files = true,
    .set_up = set_up,
    .prepare = disk_prepare,
    .perform = blocking_whole_file,
    .settle = disk_settle,
    .report = report,
};
