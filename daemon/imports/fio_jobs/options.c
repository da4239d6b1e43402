/* What each of fio's options means for a job, by fio's HOWTO. An option that is in none of these
 * lists is refused. */
#include "imports/fio_jobs/internal.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum kind {
    FLAG,
    OPPOSITE_FLAG,
    NUMBER,
    TIME,
    SIZE,
    NUMBERS,
    SPLITS,
    RANGES,
    PERCENT,
    OPPOSITE_PERCENT,
    TEXT
};

#define AT(member) offsetof(struct fio_work, member)

/* Those that set one member. */
static const struct {
    const char *names;
    enum kind kind;
    size_t offset;
} plain_options[] = {
    {"bs blocksize", NUMBERS, AT(block_size)},
    {"bssplit", SPLITS, AT(block_mix)},
    {"bsrange blocksize_range", RANGES, AT(block_mix)},
    {"size", SIZE, AT(size)},
    {"filesize", NUMBER, AT(file_size)},
    {"io_size io_limit", NUMBER, AT(io_size)},
    {"nrfiles nr_files", NUMBER, AT(files)},
    {"offset_increment", NUMBER, AT(offset_increment)},
    {"iodepth", NUMBER, AT(depth)},
    {"numjobs", NUMBER, AT(clones)},
    {"loops", NUMBER, AT(loops)},
    {"runtime timeout", TIME, AT(runtime_ns)},
    {"ramp_time", TIME, AT(ramp_ns)},
    {"startdelay", TIME, AT(delay_ns)},
    {"rate", NUMBERS, AT(rate_bytes)},
    {"rate_iops", NUMBERS, AT(rate_iops)},
    {"rwmixread", PERCENT, AT(read_percent)},
    {"rwmixwrite", OPPOSITE_PERCENT, AT(read_percent)},
    {"fsync", NUMBER, AT(fsync_every)},
    {"fdatasync", NUMBER, AT(fdatasync_every)},
    {"end_fsync", FLAG, AT(end_fsync)},
    {"fsync_on_close", FLAG, AT(fsync_on_close)},
    {"time_based", FLAG, AT(time_based)},
    {"direct", FLAG, AT(direct)},
    {"buffered", OPPOSITE_FLAG, AT(direct)},
    {"invalidate", FLAG, AT(invalidate)},
    {"pre_read", FLAG, AT(pre_read)},
    {"overwrite", FLAG, AT(overwrite)},
    {"norandommap", FLAG, AT(no_random_map)},
    {"stonewall wait_for_previous", FLAG, AT(stonewall)},
    {"readonly", FLAG, AT(read_only)},
    {"name", TEXT, AT(name)},
};

/* They shape only fio's own report and bookkeeping, or ask for what benchd does anyway. */
#define HARMLESS                                                                                   \
    "description group_reporting new_group stats thread output-format minimal append-terse "       \
    "terse-version eta eta-interval eta-newline status-interval max-jobs alloc-size "              \
    "warnings-fatal unit_base significant_figures percentile_list clat_percentiles "               \
    "lat_percentiles slat_percentiles disable_lat disable_clat disable_slat disable_bw "           \
    "disable_bw_measurement disk_util unified_rw_reporting bwavgtime iopsavgtime per_job_logs "    \
    "log_avg_msec log_hist_msec log_hist_coarseness log_max_value log_offset log_entries "         \
    "log_unix_epoch log_compression clocksource randrepeat allrandrepeat randseed "                \
    "random_generator softrandommap refill_buffers unlink create_serialize create_fsync "          \
    "allow_file_create unique_filename exitall_on_error error_dump do_verify verify_fatal "        \
    "verify_dump verify_state_save io_submit_mode cpus_allowed_policy rate_cycle kb_base "         \
    "verify_backlog verify_async steadystate_duration ss_dur steadystate_ramp_time ss_ramp"

/* The work is the same without them, but the user should know. A note follows the option's name. */
static const struct {
    const char *names;
    const char *note;
} noted_options[] = {
    {"exec_prerun exec_postrun", "is not run, since benchd never runs a job's commands"},
    {"directory filename_format", "is replaced by the target, in which benchd makes its own files"},
    {"output write_bw_log write_lat_log write_iops_log write_hist_log write_iolog bandwidth-log "
     "aux-path",
     "is not written; the run has a timeline and the distribution of its latencies"},
    {"allow_mounted_write", "is not obeyed, since benchd never writes to a mounted device"},
    {"gtod_reduce", "is left out, since benchd records every latency"},
    {"scramble_buffers", "is left out, since benchd always writes new random data"},
    {"iodepth_batch iodepth_batch_submit iodepth_batch_complete iodepth_batch_complete_min "
     "iodepth_batch_complete_max iodepth_low",
     "is left out: benchd submits all that is due in one call, and takes whatever has ended"},
    {"cpus_allowed cpumask numa_cpu_nodes numa_mem_policy gtod_cpu nice uid gid",
     "is not obeyed; the work runs as the daemon's user, on the processors that the daemon has"},
    {"fixedbufs registerfiles nonvectored iomem mem hugepage-size userspace_reap",
     "is left out; it tunes fio's own use of the processor, and the disk gets the same requests"},
    {"exitall exit_what", "is left out, since each case runs to its own end"},
    {"continue_on_error ignore_error", "is not obeyed; an error of the disk fails the run"},
    {"rate_min ratemin rate_iops_min max_latency",
     "does not stop the work; write such a limit with expect"},
    {"fadvise_hint",
     "is left out: benchd advises the kernel of random access, and of nothing else"},
};

/* benchd cannot do what these ask for, but with this value they ask for nothing. */
static const struct {
    const char *names;
    const char *idle_value;
    const char *remedy;
} impossible_options[] = {
    {"verify verify_only", "0", "benchd checks its work in an iteration of its own"},
    {"zero_buffers buffer_compress_percentage dedupe_percentage buffer_pattern", "0",
     "benchd writes only data that cannot be compressed or deduplicated"},
    {"offset", "0",
     "work starts at the beginning of the target; use a partition for a part of a device"},
    {"thinktime thinktime_spin thinktime_blocks", "0", "rate_iops paces the work instead"},
    {"number_ios", "0", "give size or runtime instead"},
    {"steadystate ss", "0", "a spec has steady_state, which follows SNIA's rule"},
    {"latency_target", "0", "a spec that sweeps rate finds the highest load within a limit"},
    {"wait_for", "", "use stonewall"},
    {"rate_process", "linear", "benchd keeps an even beat"},
    {"percentage_random", "100", "access is either sequential or random"},
    {"hipri sqthread_poll atomic nowait write_barrier sync_file_range fill_device fill_fs "
     "file_append "
     "create_on_open create_only unlink_each_loop bs_unaligned blocksize_unaligned bs_is_seq_rand "
     "blockalign ba trim_percentage lockmem iomem_align mem_align prio prioclass "
     "cmdprio_percentage flow "
     "serialize_overlap lockfile zonemode zonesize zonerange zoneskip write_hint openfiles "
     "ioscheduler cgroup opendir read_iolog profile client server section",
     "0", "benchd has no such work"},
};

static bool is_among(const char *name, const char *names)
{
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at, name)); at += length)
        if ((at == names || at[-1] == ' ') && strchr(" ", at[length]))
            return !strchr(name, ' ');
    return false;
}

/* One option on its way into a job. Like the parsers of numbers, its readers return what is wrong.
 */
struct reader {
    const struct translation *translation;
    struct fio_work *work;
    const char *value; /* never NULL */
};

static const char *read_pattern(struct reader reader)
{
    const char *value = reader.value;
    reader.work->random = string_starts_with(value, "rand");
    value += reader.work->random ? strlen("rand") : 0;
    bool mixed = is_among(value, "rw readwrite");
    reader.work->reads = mixed || string_is(value, "read");
    reader.work->writes = mixed || string_is(value, "write");
    return reader.work->reads || reader.work->writes
               ? NULL
               : "cannot be honoured; benchd has read, write, rw, randread, randwrite and randrw";
}

static const char *read_engine(struct reader reader)
{
    const char *value = reader.work->engine = reader.value;
    reader.work->strategy = is_among(value, "sync psync pvsync pvsync2 posixaio") ? "sync"
                            : is_among(value, "libaio aio")                       ? "aio"
                            : string_is(value, "windowsaio")                      ? "iocp"
                            : is_among(value, "io_uring mmap")                    ? value
                                                                                  : NULL;
    return reader.work->strategy ? NULL
                                 : "cannot be honoured; benchd has sync, psync, pvsync, pvsync2, "
                                   "posixaio, libaio, io_uring, windowsaio and mmap";
}

static const char *read_open_flag(struct reader reader)
{
    reader.work->open_flag = string_is(reader.value, "dsync")   ? "o_dsync"
                             : is_among(reader.value, "1 sync") ? "o_sync"
                                                                : NULL;
    return reader.work->open_flag || is_among(reader.value, "0 none")
               ? NULL
               : "is not none, sync or dsync";
}

static const char *read_allocation(struct reader reader)
{
    reader.work->preallocate = is_among(reader.value, "1 native posix keep");
    return reader.work->preallocate || is_among(reader.value, "0 none")
               ? NULL
               : "cannot be honoured; use native or none";
}

static const char *read_distribution(struct reader reader)
{
    bool zipf =
        string_starts_with(reader.value, "zipf:") && !strchr(reader.value + strlen("zipf:"), ':');
    reader.work->distribution = zipf ? reader.value : NULL;
    return zipf || string_is(reader.value, "random")
               ? NULL
               : "cannot be honoured; benchd has random and zipf:THETA";
}

static const char *read_file_order(struct reader reader)
{
    reader.work->files_in_turn = string_is(reader.value, "sequential");
    return is_among(reader.value, "sequential roundrobin random")
               ? NULL
               : "cannot be honoured; use sequential, roundrobin or random";
}

static const char *read_filename(struct reader reader)
{
    reader.work->filename = reader.value;
    TRANSLATION_NOTE(reader.translation,
                     "filename is replaced by the target, and nothing at that path is touched");
    return NULL;
}

static const struct {
    const char *names;
    const char *(*read)(struct reader reader);
} worded_options[] = {
    {"rw readwrite", read_pattern},
    {"ioengine", read_engine},
    {"sync", read_open_flag},
    {"fallocate", read_allocation},
    {"random_distribution", read_distribution},
    {"file_service_type", read_file_order},
    {"filename", read_filename},
};

/* "8k,32k" is for reads and for writes. The last value goes for the rest, and a blank for none. */
static const char *read_by_direction(struct reader reader, enum kind kind, void *member)
{
    struct arena *arena = reader.translation->arena;
    char *rest = arena_strdup(arena, reader.value);
    const char *part = "";
    const char *problem = NULL;
    for (int direction = 0; direction < FOR_EACH_DIRECTION && !problem; direction++) {
        part = rest ? string_trim(strsep(&rest, kind == RANGES ? ",/" : ",")) : part;
        if (*part && kind == NUMBERS)
            problem = fio_parse_number(part, reader.work->kb_base, (int64_t *)member + direction);
        else if (*part)
            problem = (kind == SPLITS ? fio_parse_split : fio_parse_range)(
                arena, part, reader.work->kb_base, (struct map *)member + direction);
    }
    return problem;
}

static const char *read_size(struct reader reader)
{
    struct fio_work *work = reader.work;
    work->size = work->size_percent = 0;
    if (!string_ends_with(reader.value, "%"))
        return fio_parse_number(reader.value, work->kb_base, &work->size);
    char *end;
    work->size_percent = strtoll(reader.value, &end, 10);
    return string_is(end, "%") && work->size_percent > 0 && work->size_percent <= 100
               ? NULL
               : "is not from 1% to 100%";
}

static const char *read_plain(struct reader reader, enum kind kind, void *member)
{
    if (kind == TEXT) {
        *(const char **)member = reader.value;
        return NULL;
    }
    if (kind == NUMBERS || kind == SPLITS || kind == RANGES)
        return read_by_direction(reader, kind, member);
    if (kind == SIZE)
        return read_size(reader);
    if (kind == TIME)
        return fio_parse_time(reader.value, member);
    int64_t number = 0;
    const char *problem = fio_parse_number(reader.value, reader.work->kb_base, &number);
    if (kind == FLAG || kind == OPPOSITE_FLAG) {
        *(bool *)member = (number != 0) == (kind == FLAG);
        return problem || number > 1 ? "is neither 0 nor 1" : NULL;
    }
    *(int64_t *)member = kind == OPPOSITE_PERCENT ? 100 - number : number;
    return !problem && kind != NUMBER && number > 100 ? "is more than 100" : problem;
}

static struct strings known_names(struct arena *arena)
{
    struct text all = {0};
    text_add(&all, HARMLESS);
    for (size_t i = 0; i < COUNT_OF(plain_options); i++)
        text_add_item(&all, " ", plain_options[i].names);
    for (size_t i = 0; i < COUNT_OF(worded_options); i++)
        text_add_item(&all, " ", worded_options[i].names);
    for (size_t i = 0; i < COUNT_OF(noted_options); i++)
        text_add_item(&all, " ", noted_options[i].names);
    for (size_t i = 0; i < COUNT_OF(impossible_options); i++)
        text_add_item(&all, " ", impossible_options[i].names);
    return strings_from_words(arena, arena_take_text(arena, &all));
}

const char *fio_option_complete(struct arena *arena, const char *word)
{
    LOCAL_ARENA(scratch);
    struct strings known = known_names(&scratch);
    struct strings matches = {0};
    FOR_EACH (name, known)
        if (string_starts_with(*name, word))
            LIST_ADD(&scratch, &matches, *name);
    return matches.count == 1 ? arena_strdup(arena, matches.items[0]) : word;
}

bool fio_option_is_switch(const char *name)
{
    return is_among(
        name, "time_based group_reporting new_group norandommap stonewall wait_for_previous thread "
              "readonly minimal append-terse refill_buffers zero_buffers exitall warnings-fatal "
              "bandwidth-log");
}

static const char *read_option(struct reader reader, struct given_option option)
{
    struct arena *arena = reader.translation->arena;
    if (is_among(option.name, HARMLESS))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(noted_options); i++) {
        if (!is_among(option.name, noted_options[i].names))
            continue;
        TRANSLATION_NOTE(reader.translation, "%s %s", option.name, noted_options[i].note);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(impossible_options); i++) {
        if (!is_among(option.name, impossible_options[i].names))
            continue;
        bool idle = string_is(option.value, impossible_options[i].idle_value) ||
                    string_is(option.value, "none");
        return idle ? NULL
                    : arena_printf(arena, "changes the work and cannot be honoured: %s",
                                   impossible_options[i].remedy);
    }
    for (size_t i = 0; i < COUNT_OF(plain_options); i++) {
        enum kind kind = plain_options[i].kind;
        if (!is_among(option.name, plain_options[i].names))
            continue;
        if (!option.value && (kind == FLAG || kind == OPPOSITE_FLAG))
            reader.value = "1";
        return *reader.value
                   ? read_plain(reader, kind, (char *)reader.work + plain_options[i].offset)
                   : "needs a value";
    }
    for (size_t i = 0; i < COUNT_OF(worded_options); i++)
        if (is_among(option.name, worded_options[i].names))
            return *reader.value ? worded_options[i].read(reader) : "needs a value";
    const char *nearest = suggest_nearest(option.name, known_names(arena));
    return nearest
               ? arena_printf(arena, "is not an option that benchd knows; did you mean %s", nearest)
               : "is not an option that benchd knows, so it cannot be honoured";
}

struct fio_work fio_work_defaults(void)
{
    return (struct fio_work){.kb_base = KIB,
                             .reads = true,
                             .read_percent = 50,
                             .engine = "psync",
                             .strategy = "sync",
                             .depth = 1,
                             .clones = 1,
                             .block_size = {4 * KIB, 4 * KIB},
                             .files = 1,
                             .loops = 1,
                             .invalidate = true,
                             .preallocate = true};
}

int fio_work_apply(const struct translation *translation, struct fio_work *work,
                   const struct section *section)
{
    /* It holds for its whole section, wherever it stands. */
    FOR_EACH (option, section->options)
        if (string_is(option->name, "kb_base") &&
            (!option->value || fio_parse_number(option->value, KIB, &work->kb_base) ||
             (work->kb_base != KIB && work->kb_base != 1000)))
            return error_at(translation->error, ERROR_INVALID, "kb_base",
                            "kb_base must be 1000 or 1024.");
    FOR_EACH (option, section->options) {
        const char *problem = read_option(
            (struct reader){translation, work, option->value ? option->value : ""}, *option);
        if (problem)
            return error_at(translation->error, ERROR_INVALID, option->name,
                            "%.80s%s%.80s in [%.80s] %s.", option->name, option->value ? "=" : "",
                            option->value ? option->value : "", section->name, problem);
    }
    return 0;
}
