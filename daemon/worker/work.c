#include "worker/work.h"

#include "stats/histogram.h"

#include <inttypes.h>
#include <pthread.h>

static void list_files(struct work *work)
{
    const struct sample_request *request = work->request;
    size_t count = request->files.count;
    FOR_EACH (group, request->file_groups)
        count += (size_t)group->count;
    work->files = xcalloc(count, sizeof *work->files);
    bool text = work->bench->encoding == ENCODING_UTF8;
    FOR_EACH (group, request->file_groups)
        for (int64_t index = group->first; index < group->first + group->count; index++)
            work->files[work->file_count++] = (struct file){
                .path = work->workload->names_files
                            ? NULL
                            : arena_printf(work->arena, "%s/%" PRId64, group->directory, index),
                .size = group->size,
                .content = content_of_file(group->size, index, text),
            };
    FOR_EACH (file, request->files)
        work->files[work->file_count++] =
            (struct file){.path = file->path ? file->path : "", .size = file->size};
}

void work_read_request(struct work *work)
{
    work->checking = work->request->mode == REQUEST_CHECK;
    work->alignment = larger(1, work->request->alignment);
    work->lane_count = 1;
    list_files(work);

    int64_t passes = larger(1, work->bench->passes);
    for (int64_t i = 0; i < work->file_count; i++) {
        work->largest_file = larger(work->largest_file, work->files[i].size);
        work->bytes += work->files[i].size * passes;
    }
    work->operations = work->file_count * passes;
    int64_t whole = round_up(larger(1, work->largest_file), work->alignment);
    work->chunk_size = work->bench->chunk_size ? smaller(work->bench->chunk_size, whole) : whole;
}

void work_limit_lanes(struct work *work, int64_t available, const char *what)
{
    bool unbounded = work->bench->concurrency_word == CONCURRENCY_UNBOUNDED;
    int64_t asked = unbounded ? INT64_MAX : larger(1, work->bench->concurrency);
    work->lane_count = clamp(available, 1, asked);
    if (!unbounded && available < asked)
        strings_add_note(work->arena, &work->warnings,
                         "concurrency %" PRId64 " is capped at %" PRId64 " by the number of %s",
                         asked, available, what);
}

void work_plan_lane_per_operation(struct work *work)
{
    work_limit_lanes(work, work->operations, "files; add copies or passes");
}

void work_choose(struct work *work, const char *name, struct value value)
{
    map_set(work->arena, &work->chosen, name, value);
}

void work_fail_resized(const struct file *file)
{
    protocol_fail(RUN_FAILED, "%s is no longer %" PRId64 " bytes long: something changed it",
                  file->path, file->size);
}

static void perform_in_turn(struct work *work)
{
    for (int64_t operation = 0; operation < work->operations; operation++)
        work->workload->perform(work, work->lanes, operation);
}

const struct strategy sync_strategy = {.name = "sync", .iterate = perform_in_turn};

struct recorder {
    struct histogram histogram;
    struct recorder *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct recorder *recorders;

void latency_record(int64_t nanoseconds)
{
    static _Thread_local struct recorder *own;
    if (!own) {
        own = xcalloc(1, sizeof *own);
        pthread_mutex_lock(&lock);
        own->next = recorders;
        recorders = own;
        pthread_mutex_unlock(&lock);
    }
    histogram_add(&own->histogram, nanoseconds, 1);
}

void latency_reset(void)
{
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        recorder->histogram = (struct histogram){0};
}

struct value latency_to_pairs(struct arena *arena)
{
    struct histogram all = {0};
    for (const struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        histogram_merge(&all, &recorder->histogram);
    return all.total ? histogram_to_pairs(arena, &all) : (struct value){0};
}
