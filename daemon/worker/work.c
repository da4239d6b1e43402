#include "worker/work.h"

#include "base/numbers.h"
#include "worker/protocol.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void add_group(struct work *work, const json_t *group)
{
    int64_t size = json_get_integer(group, "size");
    int64_t first = json_get_integer(group, "first");
    int64_t count = json_get_integer(group, "count");
    bool text = json_text_is(work->settings, "encoding", "utf8");
    for (int64_t index = first; index < first + count; index++)
        work->files[work->file_count++] = (struct file){
            .path = xasprintf("%s/%" PRId64, json_get_text(group, "directory"), index),
            .size = size,
            .content = content_of_file(size, index, text),
        };
}

static void list_files(struct work *work, const json_t *request)
{
    const json_t *groups = json_object_get(request, "file_groups");
    const json_t *named = json_object_get(request, "files");
    int64_t count = (int64_t)json_array_size(named);
    FOR_EACH_ITEM (group, i, groups)
        count += json_get_integer(group, "count");
    work->files = xcalloc((size_t)count, sizeof *work->files);
    FOR_EACH_ITEM (group, i, groups)
        add_group(work, group);
    FOR_EACH_ITEM (file, i, named)
        work->files[work->file_count++] =
            (struct file){.path = xstrdup(json_get_text_or(file, "path", "")),
                          .size = json_get_integer(file, "size")};
}

/* A write has a new file for each operation. */
static void list_outputs(struct work *work)
{
    struct file *outputs = xcalloc((size_t)work->operations, sizeof *outputs);
    for (int64_t i = 0; i < work->operations; i++)
        outputs[i] = (struct file){.path = xasprintf("%s/%" PRId64, work->output_directory, i),
                                   .size = work_file(work, i)->size};
    for (int64_t i = 0; i < work->file_count; i++)
        free(work->files[i].path);
    free(work->files);
    work->files = outputs;
    work->file_count = work->operations;
}

void work_init(struct work *work, const json_t *request)
{
    json_t *settings = json_incref(json_object_get(request, "case"));
    *work = (struct work){
        .settings = settings,
        .alignment = larger(1, json_get_integer(request, "alignment")),
        .concurrency = json_text_is(settings, "concurrency", "unbounded")
                           ? UNBOUNDED
                           : larger(1, json_get_integer(settings, "concurrency")),
        .pool_size = json_get_integer(request, "pool_size"),
        .io_delay_ns = json_get_integer(request, "io_delay_ns"),
        .output_directory = xstrdup(json_get_text_or(request, "output_directory", "")),
        .lane_count = 1,
        .huge_pages = json_get_flag(settings, "huge_pages"),
        .warnings = json_array(),
        .concurrency_reached = 1,
    };
    list_files(work, request);

    int64_t passes = larger(1, json_get_integer(settings, "passes"));
    for (int64_t i = 0; i < work->file_count; i++) {
        work->largest_file = larger(work->largest_file, work->files[i].size);
        work->bytes += work->files[i].size * passes;
    }
    work->operations = work->file_count * passes;
    if (json_text_is(settings, "workload", "write"))
        list_outputs(work);

    int64_t whole = round_up(larger(1, work->largest_file), work->alignment);
    int64_t asked = json_get_integer(settings, "chunk_size");
    work->chunk_size = asked ? smaller(asked, whole) : whole;
}

void work_make_lanes(struct work *work)
{
    size_t size = (size_t)work->lane_count * sizeof *work->lanes;
    work->lanes = aligned_alloc(_Alignof(struct lane), size);
    if (!work->lanes)
        protocol_fail_call("allocate", "lanes", ENOMEM);
    memset(work->lanes, 0, size);
}

void work_limit_lanes(struct work *work, int64_t available, const char *what)
{
    work->lane_count = clamp(available, 1, work->concurrency);
    if (work->concurrency != UNBOUNDED && available < work->concurrency)
        json_add_note(work->warnings,
                      "concurrency %" PRId64 " is capped at %" PRId64 " by the number of %s",
                      work->concurrency, available, what);
}

void work_plan_lane_per_operation(struct work *work)
{
    work_limit_lanes(work, work->operations, "files; add copies or passes");
}

int64_t work_count_chunks(const struct work *work)
{
    int64_t chunks = 0;
    for (int64_t i = 0; i < work->file_count; i++)
        chunks += larger(1, divide_up(work->files[i].size, work->chunk_size));
    return chunks * (work->operations / larger(1, work->file_count));
}

int64_t work_count_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}
