/* Whether a case can run on this machine. */
#include "runner/measurement.h"

#include "base/numbers.h"

#include <inttypes.h>

void admission_fini(struct admission *admission)
{
    FOR_EACH (target, admission->targets) {
        file_cache_close(target->file_cache);
        files_close(&target->device.fd);
    }
}

static struct open_target *open_target(struct admission *admission, const char *name,
                                       struct error *error)
{
    FOR_EACH (target, admission->targets)
        if (string_is(target->name, name))
            return target;
    struct open_target target = {name, .device.fd = -1};
    if (!device_is_block(map_get_text(admission->host->targets, name)) &&
        !(target.file_cache = host_open_target(admission->host, name, error)))
        return NULL;
    return LIST_ADD(admission->arena, &admission->targets, target);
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
    return error_set(
        error, ERROR_INVALID,
        "the case needs %s of memory (%s of buffers, %s of cached files), but %s is "
        "available%s; use less data, buffer \"reuse\" with a small chunk_size, or cache \"cold\"",
        units_size((double)(buffers + cache)).text, units_size((double)buffers).text,
        units_size((double)cache).text, units_size((double)admission->memory.available).text,
        admission->memory.limited_by_cgroup ? " under the cgroup's limit" : "");
}

/* The checked iteration, and each sample with its warm-up. A short one may repeat beyond that. */
static int64_t least_output(const struct job_settings *settings, const struct bench_case *bench,
                            int64_t per_iteration)
{
    int64_t samples = settings->samples_word == SAMPLES_AUTO ? MIN_AUTO_SAMPLES : settings->samples;
    return saturating_product(per_iteration, 1 + samples * (bench->warmup_iterations + 1));
}

/* Test files count even when they exist, so that a job gets the same answer each time. */
static int check_write_limit(const struct admission *admission, const struct bench_case *bench,
                             int64_t test_files, int64_t output, struct error *error)
{
    int64_t limit = admission->host->write_limit_bytes;
    if (limit == NONE)
        return 0;
    if (output && bench->duration_ns && !case_has_rate(bench))
        return error_at(error, ERROR_INVALID, "duration",
                        "this machine has a --write-limit, and nobody can tell what a sample of "
                        "some duration writes; add a rate, or leave duration out");
    if (bench->alongside)
        return error_at(error, ERROR_INVALID, "alongside",
                        "this machine has a --write-limit, and does not count what a case in the "
                        "background writes; leave alongside out");
    if (output && bench->warmup_ns)
        return error_at(error, ERROR_INVALID, "warmup",
                        "this machine has a --write-limit, and nobody can tell what a warm-up of "
                        "some duration writes; give warmup as a number of iterations");
    int64_t earlier = admission->test_file_bytes + admission->output_bytes;
    int64_t all = saturating_sum(earlier, saturating_sum(test_files, output));
    if (all <= limit)
        return 0;
    return error_set(error, ERROR_INVALID,
                     "the job would write %s%s, but the limit is %s; use less data or fewer "
                     "samples, or raise --write-limit",
                     units_size((double)all).text, earlier ? " with the earlier cases" : "",
                     units_size((double)limit).text);
}

/* The setting that says how much data a case has. */
static const char *size_setting(const struct bench_case *bench)
{
    if (!bench->corpus)
        return "file_sizes";
    if (bench->passes > 1)
        return "passes";
    return string_is(bench->corpus, SITE_CORPUS) ? "workload" : "corpus";
}

/* Reserving comes last, so that no files are written for a case that cannot run. */
static int reserve(struct admission *admission, const struct bench_case *bench,
                   struct prepared_case *prepared, struct error *error)
{
    struct file_cache *cache = prepared->file_cache;
    const struct file_sets *sets = &prepared->dataset.needed;
    struct workload_needs needs = prepared->workload->estimate(
        bench, case_traits(bench) | (prepared->is_load ? TRAIT_LOAD : 0), prepared->dataset.totals);
    int64_t test_files = cache ? file_cache_bytes_with(cache, sets) - cache->needed_bytes : 0;
    int64_t output = least_output(admission->settings, bench, needs.output_bytes);
    if ((cache && file_cache_check_room(cache, sets, needs.output_space, error)) ||
        check_memory(admission, bench, prepared, needs.memory_bytes, error) ||
        check_write_limit(admission, bench, test_files, output, error))
        return *error->field ? -1 : error_name_field(error, size_setting(bench));
    if (cache)
        file_cache_reserve(cache, sets, needs.output_space);
    prepared->output_bytes = needs.output_bytes;
    admission->test_file_bytes += test_files;
    admission->output_bytes = saturating_sum(admission->output_bytes, output);
    return 0;
}

static int open_files(struct admission *admission, struct open_target *target,
                      const struct bench_case *bench, struct prepared_case *prepared,
                      struct error *error)
{
    struct file_cache *cache = prepared->file_cache = target->file_cache;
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
    prepared->is_load = case_traits(bench) & TRAIT_LOAD;
    prepared->writes_output =
        dataset->made_by_case || dataset->changed_by_case || prepared->workload->check_output;
    return 0;
}

/* Its files are those of a checkout, which is made later. */
static int admit_code(struct admission *admission, const struct planned_case *planned,
                      const struct open_target *target, struct prepared_case *prepared,
                      struct error *error)
{
    const struct code *code = planned->code;
    if (!code || !commit_id_is_valid(code->commit.id))
        return error_at(error, ERROR_INVALID, "revision", "the hub did not say what to run");
    const char *obstacle =
        sandbox_obstacle(admission->arena, &admission->host->project_rules, code->project);
    if (obstacle)
        return error_at(error, ERROR_INVALID, "project", "%s", obstacle);
    if (!target->file_cache)
        return error_at(error, ERROR_INVALID, "target",
                        "a checkout needs a folder, and this target is a block device");
    prepared->file_cache = target->file_cache;
    prepared->disk = disk_describe(admission->arena, target->file_cache->path);
    return 0;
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
    if (runtime_type_of(status->kind) != case_runtime(bench))
        return error_at(error, ERROR_INVALID, "runtime",
                        "on this machine the runtime %s is %s, and not %s; give each kind of "
                        "program a name of its own, or set runtime_kind",
                        bench->runtime, runtime_type_of(status->kind)->title,
                        case_runtime(bench)->title);
    if (!bench->target)
        return 0;
    if (!map_find(admission->host->targets, bench->target))
        return error_at(error, ERROR_INVALID, "target", "this machine has no target named %s",
                        bench->target);

    struct open_target *target = open_target(admission, bench->target, error);
    if (target && case_traits(bench) & TRAIT_RUNS_CODE)
        return admit_code(admission, planned, target, prepared, error);
    if (!target || (target->file_cache ? open_files : admission_open_device)(
                       admission, target, bench, prepared, error))
        return -1;
    if (check_alignment("chunk_size", bench->chunk_size, prepared->alignment, error) ||
        check_alignment("buffer_offset", bench->buffer_offset, prepared->alignment, error) ||
        check_huge_pages(bench, error))
        return -1;
    return reserve(admission, bench, prepared, error);
}

int admission_check_plan(const struct host *host, const struct assignment *job,
                         const struct cancel_token *cancel, struct error *error)
{
    LOCAL_ARENA(arena);
    struct planned_cases cases = job->cases;
    struct admission admission = {.arena = &arena,
                                  .host = host,
                                  .memory = memory_measure(""),
                                  .corpora = {host->corpora, .cancel = cancel},
                                  .settings = &job->settings};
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
