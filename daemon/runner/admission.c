#include "runner/admission.h"

#include "base/numbers.h"
#include "os/os.h"
#include "runtimes/runtime.h"
#include "spec/bridge.h"

#include <inttypes.h>
#include <stdlib.h>

/* Paths, lanes and what malloc adds, per file or buffer. */
enum { BOOKKEEPING_BYTES = 128 };

void admission_init(struct admission *admission, const struct host *host, struct memory memory)
{
    *admission = (struct admission){
        .host = host,
        .memory = memory,
        .target_names = json_keys(host->targets),
        .file_caches = xcalloc(json_object_size(host->targets), sizeof(struct file_cache *)),
    };
}

void admission_fini(struct admission *admission)
{
    for (size_t i = 0; i < json_array_size(admission->target_names); i++)
        file_cache_close(admission->file_caches[i]);
    json_decref(admission->target_names);
    free(admission->file_caches);
}

void prepared_case_fini(struct prepared_case *prepared_case)
{
    dataset_fini(&prepared_case->dataset);
    json_decref(prepared_case->disk);
}

static struct file_cache *file_cache_for(struct admission *admission, const char *target,
                                         struct error *error)
{
    const struct host *host = admission->host;
    FOR_EACH_ITEM (name, i, admission->target_names) {
        if (!string_is(json_string_value(name), target))
            continue;
        if (!admission->file_caches[i])
            admission->file_caches[i] = host_open_target(host, target, error);
        return admission->file_caches[i];
    }
    error_at(error, ERROR_INVALID, "target", "this machine has no target named %s", target);
    return NULL;
}

static int check_alignment(const json_t *settings, int64_t alignment, struct error *error)
{
    static const char *const names[] = {"chunk_size", "buffer_offset"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int64_t value = json_get_integer(settings, names[i]);
        if (value % alignment)
            return error_at(error, ERROR_INVALID, names[i],
                            "direct I/O on this target needs an alignment of %" PRId64
                            " bytes, and %s %" PRId64 " is no multiple of that",
                            alignment, names[i], value);
    }
    return 0;
}

static int64_t lanes_asked(const json_t *settings)
{
    return json_text_is(settings, "concurrency", "unbounded")
               ? INT64_MAX
               : larger(1, json_get_integer(settings, "concurrency"));
}

static int64_t with_huge_pages(const json_t *settings, int64_t size)
{
    return json_get_flag(settings, "huge_pages") && size >= 128 * KIB ? round_up(size, 2 * MIB)
                                                                      : size;
}

static int64_t kept_per_pass(const json_t *settings)
{
    int64_t bytes = 0;
    FOR_EACH_ITEM (size, i, json_object_get(settings, "file_sizes"))
        bytes += with_huge_pages(settings, json_integer_value(size));
    return bytes * json_get_integer(settings, "copies");
}

/* Streams and members of a cut file take little. */
static int64_t gzip_memory(const json_t *settings, const struct dataset *files)
{
    if (strategy_has(settings, TRAIT_STREAMS | TRAIT_CHOOSES) ||
        json_text_is(settings, "runtime", "go"))
        return 0;
    return lanes_asked(settings) == INT64_MAX && strategy_has(settings, TRAIT_POOLED)
               ? files->bytes * json_get_integer(settings, "passes")
               : files->largest_file;
}

static int64_t buffer_memory(const json_t *settings, const struct dataset *files)
{
    int64_t passes = json_get_integer(settings, "passes");
    int64_t operations = files->file_count * passes;
    int64_t everything = kept_per_pass(settings) * passes;
    int64_t lanes = lanes_asked(settings);
    const char *mode = json_get_text(settings, "buffer");
    bool kept = string_is(mode, "keep") || string_is(mode, "concat");
    int64_t bookkeeping = (kept ? operations : files->file_count) * BOOKKEEPING_BYTES;

    if (string_is(mode, "reuse")) {
        int64_t chunk = json_get_integer(settings, "chunk_size");
        if (!chunk)
            chunk = strategy_has(settings, TRAIT_CHOOSES) ? MIB : files->largest_file;
        chunk = with_huge_pages(settings, smaller(chunk, files->largest_file));
        return bookkeeping + smaller(saturating_product(lanes, chunk), everything);
    }
    bool joined = string_starts_with(mode, "concat");
    if (strategy_has(settings, TRAIT_MAPS_FILES) && !json_object_get(settings, "chunk_size"))
        return bookkeeping;
    int64_t files_at_once =
        strategy_has(settings, TRAIT_SPLITS_FILES) ? 1 : smaller(lanes, operations);
    int64_t in_progress =
        larger(files->largest_file, files_at_once * (files->bytes / larger(1, files->file_count)));
    return bookkeeping + (kept ? everything : in_progress) + (joined ? files->largest_file : 0);
}

int64_t fit_buffer_bytes(const json_t *settings, const struct dataset *files)
{
    return (json_text_is(settings, "workload", "gzip") ? gzip_memory : buffer_memory)(settings,
                                                                                      files);
}

static int check_memory(const struct admission *admission, const json_t *settings,
                        const struct prepared_case *prepared_case, struct error *error)
{
    bool cached = (json_text_is(settings, "cache", "warm") && !prepared_case->dataset.written) ||
                  disk_is_memory(prepared_case->disk);
    int64_t buffers = fit_buffer_bytes(settings, &prepared_case->dataset);
    int64_t cache = cached ? prepared_case->dataset.bytes : 0;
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

int admission_admit(struct admission *admission, const json_t *entry,
                    struct prepared_case *prepared_case, struct error *error)
{
    const json_t *settings = json_object_get(entry, "case");
    *prepared_case = (struct prepared_case){.alignment = 1};
    if (json_get_text(entry, "unsupported"))
        return error_at(error, ERROR_INVALID, "strategy", "%s",
                        json_get_text(entry, "unsupported"));
    if (runtimes_refuse(admission->host->runtimes, settings, error))
        return -1;

    if (!json_object_get(settings, "target"))
        return 0;
    prepared_case->writes_output = !json_text_is(settings, "workload", "read");
    prepared_case->file_cache = file_cache_for(admission, json_get_text(settings, "target"), error);
    if (!prepared_case->file_cache)
        return -1;
    prepared_case->disk = disk_describe(file_cache_path(prepared_case->file_cache));
    json_copy_member(prepared_case->disk, settings, "target");
    if (json_text_is(settings, "cache", "direct"))
        prepared_case->alignment = file_cache_direct_alignment(prepared_case->file_cache);
    if (dataset_init(&prepared_case->dataset, settings, prepared_case->file_cache,
                     admission->host->corpora, error))
        return -1;
    int64_t most_output =
        prepared_case->writes_output
            ? saturating_product(prepared_case->dataset.bytes, json_get_integer(settings, "passes"))
            : 0;

    /* Reserving comes last, so that no files are written for a case that cannot run. */
    if (check_alignment(settings, prepared_case->alignment, error) ||
        file_cache_check_room(prepared_case->file_cache, prepared_case->dataset.file_sets, error) ||
        file_cache_check_output_room(prepared_case->file_cache, most_output, error) ||
        check_memory(admission, settings, prepared_case, error))
        return -1;
    file_cache_reserve(prepared_case->file_cache, prepared_case->dataset.file_sets);
    return 0;
}

int fit_check_plan(const struct host *host, const json_t *plan, struct error *error)
{
    struct memory idle = memory_measure("");
    idle.available = idle.total;
    struct admission admission;
    admission_init(&admission, host, idle);

    const json_t *cases = json_object_get(plan, "cases");
    struct error first = {0};
    bool hopeless = json_array_size(cases) > 0;
    for (size_t i = 0; hopeless && i < json_array_size(cases); i++) {
        struct prepared_case prepared_case;
        struct error refusal = {0};
        admission_admit(&admission, json_array_get(cases, i), &prepared_case, &refusal);
        prepared_case_fini(&prepared_case);
        hopeless = refusal.kind == ERROR_INVALID;
        if (!i)
            first = refusal;
    }
    admission_fini(&admission);
    if (!hopeless)
        return 0;
    return error_at(error, ERROR_INVALID, first.field, "No case can run. For %s, %s.",
                    json_get_text(json_array_get(cases, 0), "name"), first.detail);
}
