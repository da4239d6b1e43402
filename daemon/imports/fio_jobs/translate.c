/* From what fio would do to the cases that do the same. */
#include "imports/fio_jobs/internal.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"
#include "imports/log_text.h"

#include <inttypes.h>
#include <string.h>

/* For a job that leaves its size to a file or a device which the target takes the place of. */
#define ASSUMED_SIZE GIB

enum { MAX_JOBS = 256, MAX_OPTIONS = 10000, LONGEST_LABEL = 150 };

DEFINE_LIST(fio_works, struct fio_work);

/* One job on its way to a case. */
struct draft {
    const struct translation *translation;
    struct fio_target target;
    const struct fio_work *work;
    struct map settings;
    int64_t files;
    int64_t passes;
    bool has_data; /* another job would have filled its file */
};

#define REFUSE(draft, option, format, ...)                                                         \
    error_at((draft)->translation->error, ERROR_INVALID, option, "%s in [%s] " format ".", option, \
             (draft)->work->name, ##__VA_ARGS__)
#define NOTE(draft, ...) TRANSLATION_NOTE((draft)->translation, __VA_ARGS__)

static void set(struct draft *draft, const char *name, struct value value)
{
    map_set(draft->translation->arena, &draft->settings, name, value);
}

static void set_text(struct draft *draft, const char *name, const char *text)
{
    set(draft, name, value_of_text(arena_strdup(draft->translation->arena, text)));
}

/* 1 is the default of each of these. */
static void set_count(struct draft *draft, const char *name, int64_t count)
{
    if (count != 1)
        set(draft, name, value_of_integer(count));
}

static bool is_mixed(const struct fio_work *work)
{
    return work->reads && work->writes;
}

static int direction_of(const struct fio_work *work)
{
    return work->reads ? FOR_READS : FOR_WRITES;
}

static int add_engine(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    if (!work->depth || !work->clones || !work->files || !work->loops)
        return REFUSE(draft,
                      !work->depth    ? "iodepth"
                      : !work->clones ? "numjobs"
                      : !work->files  ? "nrfiles"
                                      : "loops",
                      "must be at least 1");
    bool queues = string_is(work->strategy, "aio") || string_is(work->strategy, "iocp") ||
                  string_is(work->strategy, "io_uring");
    set_text(draft, "strategy", work->strategy);
    if (queues || string_is(work->strategy, "mmap"))
        set(draft, "concurrency", value_of_integer(queues ? work->depth : 1));
    if (string_is(work->engine, "posixaio"))
        NOTE(draft, "posixaio runs as the strategy sync, since glibc takes the requests for a file "
                    "one at a time");
    else if (!queues && work->depth > 1)
        NOTE(draft, "iodepth does nothing with ioengine=%s, in fio as here; use libaio or io_uring",
             work->engine);
    set_count(draft, "submitters", work->clones);
    return 0;
}

static int add_chunks(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    struct map mix = work->block_mix[direction_of(work)];
    bool same = value_equal(value_of_map(work->block_mix[FOR_READS]),
                            value_of_map(work->block_mix[FOR_WRITES])) &&
                (mix.count || work->block_size[FOR_READS] == work->block_size[FOR_WRITES]);
    if (is_mixed(work) && !same)
        return REFUSE(
            draft, mix.count || work->block_mix[FOR_WRITES].count ? "bssplit" : "bs",
            "has other sizes for reads than for writes, which cannot be honoured; write two jobs");
    if (mix.count)
        set(draft, "chunk_mix", value_of_map(mix));
    else if (work->block_size[direction_of(work)])
        set_text(draft, "chunk_size", units_size_exact(work->block_size[direction_of(work)]).text);
    else
        return REFUSE(draft, "bs", "must be at least 1");
    set_text(draft, "access", work->random ? "random" : "sequential");
    if (work->random && (work->distribution || work->no_random_map))
        set_text(draft, "distribution", work->distribution ? work->distribution : "uniform");
    return 0;
}

/* fio leaves out the end of a file that is less than a block. */
static int64_t in_whole_blocks(const struct fio_work *work, int64_t size)
{
    int64_t block =
        work->block_mix[direction_of(work)].count ? 4 * KIB : work->block_size[direction_of(work)];
    return work->direct && size > block ? size / block * block : size;
}

static int64_t count_names(const char *filename)
{
    int64_t count = 1;
    for (const char *at = filename; (at = strchr(at, ':')); at++)
        count += at == filename || at[-1] != '\\';
    return count;
}

/* Of all the files of one of the job's clones. */
static int find_size(struct draft *draft, int64_t *size)
{
    const struct fio_work *work = draft->work;
    *size = work->file_size && !(work->offset_increment && work->size)
                ? saturating_product(work->file_size, draft->files)
                : work->size;
    if (*size)
        return 0;
    if (!draft->target.device_bytes && !work->filename)
        return REFUSE(draft, "size", "is missing, and the target is a directory");
    *size = draft->target.device_bytes ? draft->target.device_bytes : ASSUMED_SIZE;
    *size =
        work->size_percent && work->size_percent < 100 ? *size / 100 * work->size_percent : *size;
    if (!draft->target.device_bytes)
        NOTE(draft,
             "[%s] takes its size from a file that benchd does not open, so %s is used; give size "
             "for another",
             work->name, units_size((double)*size).text);
    return 0;
}

/* Each of fio's clones has its own files, unless the job names one. */
static int add_files(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    draft->files = work->filename ? count_names(work->filename) : work->files;
    int64_t size;
    if (find_size(draft, &size))
        return -1;
    bool shared = work->clones > 1 && (work->filename || draft->target.device_bytes);
    bool side_by_side = shared && work->offset_increment && work->size;
    if (work->offset_increment && work->clones > 1 &&
        (!shared || (side_by_side && work->offset_increment < size)))
        return REFUSE(draft, "offset_increment",
                      "can be honoured only where it gives each clone its own part of one file");
    if (shared)
        NOTE(draft,
             "the clones of [%s] share their file, and here each works on its own part of it",
             work->name);
    if (draft->files > 1 && !work->files_in_turn && !work->random)
        NOTE(draft, "[%s] takes its files one after another, as with file_service_type=sequential",
             work->name);

    int64_t amount = work->io_size ? work->io_size : work->size ? work->size : size;
    bool endless = work->time_based && work->runtime_ns;
    if (!endless && amount < size && !work->random && draft->files == 1)
        size = amount;
    if (!endless && amount % size)
        return REFUSE(draft, work->io_size ? "io_size" : "size",
                      "is no multiple of the size of its files, which cannot be honoured; give "
                      "runtime with time_based");
    draft->passes = saturating_product(saturating_product(amount / size, work->loops),
                                       shared && !side_by_side ? work->clones : 1);
    int64_t each = in_whole_blocks(work, size / draft->files);
    set_text(draft, "file_size",
             units_size_exact(side_by_side ? saturating_product(each, work->clones) : each).text);
    set_count(draft, "copies",
              shared ? draft->files : saturating_product(draft->files, work->clones));
    return 0;
}

static int add_length(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    if (work->time_based && !work->runtime_ns)
        NOTE(draft, "time_based does nothing without runtime, in fio as here");
    if (work->runtime_ns)
        set_text(draft, "duration", units_duration_exact(work->runtime_ns).text);
    if (work->runtime_ns && !work->time_based)
        set(draft, "max_passes", value_of_integer(draft->passes));
    if (!work->runtime_ns) {
        set_count(draft, "passes", draft->passes);
        set(draft, "latency", value_of_flag(true));
    }
    if (work->ramp_ns)
        set_text(draft, "warmup", units_duration_exact(work->ramp_ns).text);
    else
        set(draft, "warmup", value_of_integer(0));
    return 0;
}

/* fio's rates are for each clone and each direction. With both, they decide the mix too. */
static int add_rate(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    int64_t bytes[] = {work->reads * work->rate_bytes[FOR_READS],
                       work->writes * work->rate_bytes[FOR_WRITES]};
    int64_t chunks[] = {work->reads * work->rate_iops[FOR_READS],
                        work->writes * work->rate_iops[FOR_WRITES]};
    bool in_bytes = bytes[FOR_READS] || bytes[FOR_WRITES];
    if (in_bytes && (chunks[FOR_READS] || chunks[FOR_WRITES]))
        return REFUSE(draft, "rate", "cannot go with rate_iops");
    const int64_t *rates = in_bytes ? bytes : chunks;
    int64_t sum = rates[FOR_READS] + rates[FOR_WRITES];
    if (!sum)
        return 0;
    if (is_mixed(work) && !(rates[FOR_READS] && rates[FOR_WRITES]))
        return REFUSE(draft, in_bytes ? "rate" : "rate_iops",
                      "limits only one direction, which cannot be honoured; write two jobs");
    int64_t percent = (rates[FOR_READS] * 100 + sum / 2) / sum;
    if (is_mixed(work) && percent != work->read_percent) {
        NOTE(draft,
             "the rates of [%s] make %" PRId64 "%% of its chunks reads, whatever rwmixread says",
             work->name, percent);
        set(draft, "read_percent", value_of_integer(percent));
    }
    sum = saturating_product(sum, work->clones);
    set(draft, "rate",
        in_bytes ? value_of_text(
                       arena_printf(draft->translation->arena, "%s/s", units_size_exact(sum).text))
                 : value_of_integer(sum));
    return 0;
}

static int add_syncs(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    int64_t every = work->fsync_every + work->fdatasync_every;
    if (!work->writes)
        return 0;
    if (work->read_only)
        return REFUSE(draft, "readonly", "forbids the job's own writes");
    if (work->fsync_every && work->fdatasync_every)
        return REFUSE(draft, "fdatasync", "cannot go with fsync; keep one of them");
    if (every && work->open_flag)
        return REFUSE(draft, "sync", "cannot go with fsync or fdatasync; keep one of them");
    set_text(draft, "fsync",
             every                                     ? "chunk"
             : work->end_fsync || work->fsync_on_close ? "file"
                                                       : "none");
    if (work->open_flag || work->fdatasync_every)
        set_text(draft, "sync_call", work->open_flag ? work->open_flag : "fdatasync");
    if (every)
        set_count(draft, "sync_every", every);
    return 0;
}

static int add_cache(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    /* fio's later loops go over the same file, where a spec's passes would make new ones. */
    bool loops = !work->runtime_ns && draft->passes > 1;
    bool new_files = !work->reads && !work->overwrite && !draft->has_data && !loops &&
                     !draft->target.device_bytes;
    if (!work->reads && (!new_files || work->preallocate))
        set(draft, new_files ? "preallocate" : "overwrite", value_of_flag(true));
    if (!work->reads && loops && !work->overwrite && !draft->has_data &&
        !draft->target.device_bytes)
        NOTE(draft, "[%s] writes its file several times, and here the first time overwrites too",
             work->name);
    bool evicts = work->invalidate && !work->pre_read && !new_files;
    set_text(draft, "cache", work->direct ? "direct" : evicts ? "cold" : "warm");
    set_text(draft, "buffer", "reuse");
    return 0;
}

static int draft_case(struct draft *draft)
{
    const struct fio_work *work = draft->work;
    set_text(draft, "label", work->name);
    set_text(draft, "workload", is_mixed(work) ? "mixed" : work->reads ? "read" : "write");
    if (is_mixed(work))
        set(draft, "read_percent", value_of_integer(work->read_percent));
    int (*const steps[])(struct draft *) = {add_engine, add_chunks, add_files, add_length,
                                            add_rate,   add_syncs,  add_cache};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i](draft))
            return -1;
    return 0;
}

/* fio makes all files before its first job, and fills those that any job reads. */
static bool has_data(struct fio_works works, const struct fio_work *work)
{
    FOR_EACH (other, works)
        if (work->filename && string_is(other->filename, work->filename) && other != work &&
            (other->reads || (other < work && work->stonewall)))
            return true;
    return false;
}

/* Jobs that fio runs at once form a ring, so each is measured while all the others run. */
static int add_companion(struct draft *draft, struct fio_works works)
{
    const struct fio_work *work = draft->work;
    const struct fio_work *next = work + 1;
    if (next == works.items + works.count || next->stonewall)
        for (next = work; !next->stonewall; next--)
            continue;
    if (next == work)
        return 0;
    if (work->delay_ns)
        return REFUSE(draft, "startdelay", "cannot be honoured among jobs that run at once");
    set_text(draft, "alongside", next->name);
    NOTE(draft, "without stonewall, jobs run at once: each is measured in turn, while the others "
                "run alongside it from its start to its end");
    return 0;
}

/* A label must tell its case from the others. */
static const char *label_for(struct arena *arena, struct fio_works works, const char *name)
{
    name = string_trim(arena_printable(arena, arena_printf(arena, "%.*s", LONGEST_LABEL, name)));
    name = *name ? name : "fio";
    FOR_EACH (other, works)
        if (string_is(other->name, name))
            return arena_printf(arena, "%s %zu", name, works.count + 1);
    return name;
}

static int read_works(const struct translation *translation, struct sections sections,
                      struct fio_works *works)
{
    size_t options = 0;
    FOR_EACH (section, sections)
        options += 1 + section->options.count;
    if (options > MAX_OPTIONS)
        return error_set(translation->error, ERROR_INVALID,
                         "A fio job may have at most %d options.", MAX_OPTIONS);
    struct fio_work global = fio_work_defaults();
    bool waits = true;
    FOR_EACH (section, sections) {
        global = section->starts_command ? fio_work_defaults() : global;
        waits |= section->starts_command;
        bool is_global = string_is(section->name, GLOBAL_SECTION);
        struct fio_work work = global;
        work.name = section->name;
        if (fio_work_apply(translation, is_global ? &global : &work, section))
            return -1;
        if (is_global)
            continue;
        if (works->count == MAX_JOBS)
            return error_set(translation->error, ERROR_INVALID,
                             "A fio job may have at most %d sections.", MAX_JOBS);
        work.name = label_for(translation->arena, *works, work.name);
        work.stonewall |= waits;
        waits = false;
        LIST_ADD(translation->arena, works, work);
    }
    return works->count
               ? 0
               : error_set(
                     translation->error, ERROR_MALFORMED,
                     "The body has no fio job. Send a job file with a section other than [global], "
                     "or a command such as fio --name=test --rw=randread --size=1g.");
}

int fio_translate(struct arena *arena, const char *text, struct fio_target target, struct map *spec,
                  struct strings *notes, struct error *error)
{
    const struct translation translation = {arena, notes, error};
    struct sections sections = {0};
    struct fio_works works = {0};
    char *clean = log_text_clean(arena, text);
    if ((job_file_recognise(clean) ? job_file_read : command_read)(&translation, clean,
                                                                   &sections) ||
        read_works(&translation, sections, &works))
        return -1;
    struct values cases = {0};
    FOR_EACH (work, works) {
        struct draft draft = {&translation, target, work, .has_data = has_data(works, work)};
        if (draft_case(&draft) || add_companion(&draft, works))
            return -1;
        LIST_ADD(arena, &cases, value_of_map(draft.settings));
    }
    /* fio takes one sample, and waits for it however long it takes. */
    map_set(arena, spec, "samples", value_of_integer(1));
    map_set(arena, spec, "timeout", value_of_text("1h"));
    map_set(arena, spec, "target", value_of_text(target.name));
    map_set(arena, spec, "cases", value_of_list(cases));
    return 0;
}
