/* Whether a case can run on this machine. */
#include "runner/host.h"

#include <inttypes.h>

void admission_fini(struct admission *admission)
{
    FOR_EACH (target, admission->targets)
        file_cache_close(target->file_cache);
}

static struct file_cache *open_target(struct admission *admission, const char *name,
                                      struct error *error)
{
    FOR_EACH (target, admission->targets)
        if (string_is(target->name, name))
            return target->file_cache;
    struct file_cache *file_cache = host_open_target(admission->host, name, error);
    if (file_cache)
        LIST_ADD(admission->arena, &admission->targets, {name, file_cache});
    return file_cache;
}

static int check_alignment(const char *setting, int64_t value, int64_t alignment,
                           struct error *error)
{
    if (value % alignment == 0)
        return 0;
    return error_at(error, ERROR_INVALID, setting,
                    "direct I/O on this target needs an alignment of %" PRId64
                    " bytes, and %s %" PRId64 " is no multiple of that",
                    alignment, setting, value);
}

static int check_huge_pages(const struct bench_case *bench, struct error *error)
{
    int64_t page = memory_huge_page_size();
    if (!bench->huge_pages || page <= USUAL_HUGE_PAGE || case_largest_buffer(bench) >= page)
        return 0;
    return error_at(error, ERROR_INVALID, "huge_pages",
                    "a huge page has %s on this machine, so huge_pages needs a buffer of that "
                    "size or more",
                    units_size((double)page).text);
}

static int check_memory(const struct admission *admission, const struct bench_case *bench,
                        const struct prepared_case *prepared, int64_t buffers, struct error *error)
{
    bool cached =
        (bench->cache == CACHE_WARM && !prepared->dataset.made_by_case) || prepared->disk.in_memory;
    int64_t cache = cached ? prepared->dataset.totals.bytes : 0;
    if (buffers + cache <= admission->memory.available)
        return 0;
    return error_at(error, ERROR_INVALID, "file_sizes",
                    "the case needs %s of memory (%s of buffers, %s of cached files), but %s is "
                    "available%s; use less data, buffer \"reuse\" or cache \"cold\"",
                    units_size((double)(buffers + cache)).text, units_size((double)buffers).text,
                    units_size((double)cache).text,
                    units_size((double)admission->memory.available).text,
                    admission->memory.limited_by_cgroup ? " under the cgroup's limit" : "");
}

int admission_admit(struct admission *admission, const struct planned_case *planned,
                    struct prepared_case *prepared, struct error *error)
{
    const struct bench_case *bench = &planned->bench;
    *prepared = (struct prepared_case){.workload = workload_find(bench->workload), .alignment = 1};
    if (planned->unsupported || !prepared->workload)
        return error_at(error, ERROR_INVALID, "strategy", "%s",
                        planned->unsupported ? planned->unsupported : "its workload is unknown");
    LOCAL_ARENA(scratch);
    const struct runtime_status *status =
        runtimes_status(&scratch, admission->host->runtimes, bench->runtime);
    const char *obstacle = runtime_status_obstacle(status, bench->workload, bench->strategy);
    if (obstacle)
        return error_at(error, ERROR_INVALID, status && status->available ? "strategy" : "runtime",
                        "%s", obstacle);
    if (!bench->target)
        return 0;
    if (!map_find(admission->host->targets, bench->target))
        return error_at(error, ERROR_INVALID, "target", "this machine has no target named %s",
                        bench->target);

    struct file_cache *cache = prepared->file_cache = open_target(admission, bench->target, error);
    if (!cache)
        return -1;
    struct dataset *dataset = &prepared->dataset;
    prepared->disk = disk_describe(admission->arena, cache->path);
    if (bench->cache == CACHE_DIRECT)
        prepared->alignment = disk_direct_alignment(cache->lock_fd);
    if (!prepared->alignment)
        return error_at(error, ERROR_INVALID, "cache",
                        "the target's file system has no direct I/O, as with ext4's data=journal, "
                        "and would use the page cache; choose another cache or target");
    if (dataset_init(admission->arena, dataset, bench, cache, &admission->corpora, error))
        return -1;
    prepared->writes_output = dataset->made_by_case || prepared->workload->check_output;
    struct workload_needs needs =
        prepared->workload->estimate(bench, case_traits(bench), dataset->totals);

    /* Reserving comes last, so that no files are written for a case that cannot run. */
    if (check_alignment("chunk_size", bench->chunk_size, prepared->alignment, error) ||
        check_alignment("buffer_offset", bench->buffer_offset, prepared->alignment, error) ||
        check_huge_pages(bench, error) || file_cache_check_room(cache, &dataset->needed, error) ||
        file_cache_check_output_room(cache, needs.output_bytes, error) ||
        check_memory(admission, bench, prepared, needs.memory_bytes, error))
        return -1;
    file_cache_reserve(cache, &dataset->needed);
    return 0;
}

int admission_check_plan(const struct host *host, struct planned_cases cases,
                         const struct cancel_token *cancel, struct error *error)
{
    LOCAL_ARENA(arena);
    struct admission admission = {.arena = &arena,
                                  .host = host,
                                  .memory = memory_measure(""),
                                  .corpora = {host->corpora, .cancel = cancel}};
    admission.memory.available = admission.memory.total;
    struct error first = {0};
    struct error later = {0};
    bool hopeless = cases.count > 0;
    for (size_t i = 0; hopeless && i < cases.count; i++) {
        struct prepared_case prepared;
        struct error *refusal = i ? &later : &first;
        hopeless = admission_admit(&admission, &cases.items[i], &prepared, refusal) &&
                   refusal->kind == ERROR_INVALID;
    }
    admission_fini(&admission);
    if (!hopeless)
        return 0;
    return error_at(error, ERROR_INVALID, first.field, "No case can run. For %s, %s.",
                    cases.items[0].name, first.detail);
}
