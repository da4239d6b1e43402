/* From fio's jobs to runs. Each direction of each job is a run. A job often lasts a set time, so
 * what is charted is the time that 1 MiB took. */
#include "imports/fio.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_JOBS = 100000 };

/* Two jobs of one name are different benchmarks if the options before "filename" differ. */
const char *const fio_option_names[FIO_OPTION_COUNT][2] = {{"rw", "readwrite"},
                                                           {"bs", "blocksize"},
                                                           {"bsrange", ""},
                                                           {"bssplit", ""},
                                                           {"size", ""},
                                                           {"iodepth", ""},
                                                           {"numjobs", ""},
                                                           {"ioengine", ""},
                                                           {"direct", ""},
                                                           {"buffered", ""},
                                                           {"rwmixread", ""},
                                                           {"rwmixwrite", ""},
                                                           {"sync", ""},
                                                           {"fsync", ""},
                                                           {"fdatasync", ""},
                                                           {"end_fsync", ""},
                                                           {"filename", "directory"},
                                                           {"blocksize_range", ""}};

const char *const fio_direction_names[] = {"read", "write", "trim", "mixed", NULL};
const double fio_percentiles[] = {50, 90, 99, 99.9, 99.99};
static const char *const percentile_names[] = {"p50", "p90", "p99", "p999", "p9999"};

struct report {
    struct reading *reading;
    struct strings messages;
    struct index clones;
};

/* The copies of a job that numjobs makes. They ran side by side, so they share a run. */
struct clones {
    struct draft *draft;
    int64_t count;
    double longest_ms; /* 0 until one has moved data */
};

struct fio_latency fio_no_latency(void)
{
    return (struct fio_latency){NAN, NAN, NAN, {NAN, NAN, NAN, NAN, NAN}};
}

struct fio_job *fio_add_job(struct reading *reading, struct arena *arena, struct fio_jobs *jobs,
                            const char *name)
{
    if (jobs->count == MAX_JOBS) {
        error_set(reading->error, ERROR_TOO_LARGE,
                  "The file has more than the limit of %d reports of jobs; split it.", MAX_JOBS);
        return NULL;
    }
    struct fio_job *job =
        LIST_ADD(arena, jobs, {.name = arena_strdup(arena, name), .sync = fio_no_latency()});
    for (size_t i = 0; i < FIO_DIRECTION_COUNT; i++)
        job->io[i] = (struct fio_io){false, NAN, NAN, NAN, NAN, NAN, fio_no_latency()};
    return job;
}

void fio_set_percentile(struct fio_latency *latency, double percent, double nanoseconds)
{
    for (size_t i = 0; i < FIO_PERCENTILE_COUNT; i++)
        if (fabs(percent - fio_percentiles[i]) < 1e-5)
            latency->percentiles[i] = nanoseconds;
}

double fio_refine(double printed, double step, double worked_out)
{
    return fabs(worked_out - printed) <= step && worked_out > 0 ? worked_out : printed;
}

const char *fio_find_flaw(const struct fio_io *io)
{
    if (!(io->bytes_per_second > 0 && isfinite(io->bytes_per_second)))
        return "bw is missing, or no number above 0";
    return MIB / io->bytes_per_second > 1e9 ? "the time for 1 MiB is too long to be a time" : NULL;
}

bool fio_job_continues(const struct fio_job *earlier, const struct fio_job *later)
{
    for (size_t i = 0; i < FIO_DIRECTION_COUNT; i++) {
        const struct fio_io *a = &earlier->io[i], *b = &later->io[i];
        if (a->is_used && (!b->is_used || b->bytes < a->bytes || b->runtime_ms < a->runtime_ms))
            return false;
    }
    return string_is(earlier->name, later->name) && earlier->group == later->group;
}

bool fio_job_is_total(const struct fio_job *job)
{
    return string_is(job->name, "All clients");
}

static size_t count_directions(const struct fio_job *job)
{
    size_t used = 0;
    for (size_t i = 0; i < FIO_DIRECTION_COUNT; i++)
        used += job->io[i].is_used;
    return used;
}

bool fio_job_moved_data(const struct fio_job *job)
{
    return count_directions(job) > 0;
}

bool fio_is_complaint(const char *line)
{
    return string_starts_with(line, "fio: ") || string_starts_with(line, "note: ") ||
           strcasestr(line, "warn") || strcasestr(line, "error");
}

/* fio reports all [global] sections as one, and a group's last job's options for the whole group.
 * So the options may not be this job's, which shows when they contradict what it did. */
static bool options_fit(const struct fio_job *job)
{
    const char *const *options = job->options;
    const char *pattern = options[FIO_RW];
    pattern = pattern ? pattern + (string_starts_with(pattern, "rand") ? strlen("rand") : 0) : "";
    bool mix = options[FIO_BSRANGE] || options[FIO_BLOCKSIZE_RANGE] || options[FIO_BSSPLIT];
    int64_t bytes;
    bool is_fixed = options[FIO_BS] && !mix && !units_parse_size(options[FIO_BS], &bytes);
    double block = is_fixed ? (double)bytes : NAN;
    for (size_t i = 0; i < FIO_DIRECTION_COUNT; i++) {
        double mean = job->io[i].bytes / job->io[i].operations;
        if (isfinite(block + mean) && mean > 0 && (mean > block * 1.5 || mean < block / 1.5))
            return false;
    }
    int named = choice_find(fio_direction_names, pattern);
    return named < 0 || job->io[named].is_used || job->io[FIO_MIXED].is_used ||
           !fio_job_moved_data(job);
}

static void add_options(struct text *name, const struct fio_job *job)
{
    for (size_t i = 0; i < FIO_PLACE; i++) {
        const char *value = job->options[i];
        if (!value)
            continue;
        /* Leading zeros and capitals change nothing. */
        while (value[0] == '0' && value[1] >= '0' && value[1] <= '9')
            value++;
        size_t start = name->length;
        text_addf(name, " %s=%.500s", fio_option_names[i][0], value);
        string_lower(name->data + start);
    }
}

static struct clones *clones_of(struct report *report, const struct fio_job *job,
                                const char *direction)
{
    struct arena *arena = report->reading->arena;
    const char *host = fio_job_is_total(job) ? NULL : job->host;
    const char *place = job->options[FIO_PLACE];
    const char *expected = job->options[FIO_NUMJOBS];
    LOCAL_TEXT(name);
    LOCAL_TEXT(key);
    text_addf(&name, direction ? "%s (%s)" : "%s", job->name, direction);
    bool fit = options_fit(job);
    if (fit)
        add_options(&name, job);
    text_addf(&key, "%g %g %s %.500s %s", job->group, job->port, host ? host : "",
              place ? place : "", text_get(&name));
    struct clones *earlier = index_get(&report->clones, key.data);
    if (earlier && expected && (double)earlier->count < strtod(expected, NULL)) {
        earlier->count++;
        return earlier;
    }
    struct draft *draft = reading_add_run(report->reading, text_get(&name));
    if (!draft)
        return NULL;
    draft->host = arena_strdup(arena, host);
    if (place)
        place = arena_printable(arena, arena_printf(arena, "%.500s", place));
    map_set(arena, &draft->run.conditions, "path", value_of_text(place));
    if (!fit)
        draft_warn(
            draft,
            "the options that fio reports do not fit what the job did, so its name has none; use "
            "one [global] section, and group only jobs that are alike");
    if (earlier) {
        const char *warning = "more jobs have its name than numjobs explains, so each is a run of "
                              "its own; if they ran together, each shows only its share";
        draft_warn(earlier->draft, warning);
        draft_warn(draft, warning);
    }
    struct clones *clones = ARENA_NEW(arena, struct clones, 1);
    *clones = (struct clones){.draft = draft, .count = 1};
    index_set(arena, &report->clones, arena_take_text(arena, &key), clones);
    return clones;
}

static void set_latency(struct arena *arena, struct figures *figures, const char *name, double ns)
{
    figures_set(arena, figures, name, isfinite(ns) ? ns : NAN);
}

static struct figures figures_of(struct arena *arena, const struct fio_latency *latency)
{
    struct figures figures = {0};
    if (!(latency->max > 0))
        return figures;
    set_latency(arena, &figures, "min", latency->min);
    for (size_t i = 0; i < FIO_PERCENTILE_COUNT; i++)
        set_latency(arena, &figures, percentile_names[i], latency->percentiles[i]);
    set_latency(arena, &figures, "max", latency->max);
    set_latency(arena, &figures, "mean", latency->mean);
    return figures;
}

static void add_to(double *total, double weight_so_far, double value)
{
    double sum = isnan(*total) ? value : *total * weight_so_far + value;
    *total = isfinite(sum) ? sum : NAN;
}

static void add_direction(struct clones *clones, const struct fio_job *job,
                          enum fio_direction direction)
{
    const struct fio_io *io = &job->io[direction];
    struct draft *draft = clones->draft;
    struct run *run = &draft->run;
    double before = clones->longest_ms;
    run->latency_ns = before > 0 ? (struct figures){0} : figures_of(draft->arena, &io->latency);
    if (before > 0)
        draft_warn(draft,
                   "the clones of this job are added up; group_reporting would keep latencies");
    add_to(&run->bytes, 1, io->bytes);

    /* Clones end at different times. Like fio, this spreads all their work over the longest. */
    double runtime = fmax(io->runtime_ms, 1);
    double longest = clones->longest_ms = fmax(before, runtime);
    add_to(&run->bytes_per_second, before / longest, io->bytes_per_second * (runtime / longest));
    add_to(&run->io_operations_per_second, before / longest, io->iops * (runtime / longest));
    run->time_ns.median = MIB / run->bytes_per_second * SECOND;

    run->direction = direction == FIO_READ    ? IO_READ
                     : direction == FIO_WRITE ? IO_WRITE
                                              : IO_UNKNOWN;
    /* fio times the syncs of a whole job, and they belong with its writes. */
    bool has_syncs = direction != FIO_READ && clones->count == 1;
    run->sync_latency_ns = has_syncs ? figures_of(draft->arena, &job->sync) : (struct figures){0};
}

static void check_outcome(const struct report *report, const struct fio_job *job,
                          const struct clones *clones)
{
    struct draft *draft = clones->draft;
    double code = job->error;
    if (fabs(code) >= 1)
        draft_fail(draft, arena_printf(draft->arena, "fio reports error %g (%s)", code,
                                       fabs(code) < 1000 ? strerror((int)fabs(code)) : "unknown"));
    else if (!(clones->longest_ms > 0))
        draft_fail(draft, "the job moved no data");
    if (job->warning)
        draft_warn(draft, job->warning);
    /* The rest of the text may be fio's ordinary report, which the job's notes keep. */
    FOR_EACH (line, report->messages) {
        if (draft->run.state == RUN_FAILED || fio_is_complaint(*line))
            draft_warn(draft, *line);
        draft->run.interrupted |= !!strstr(*line, "terminating on signal");
    }
    if (draft->run.interrupted)
        draft_warn(draft, "fio was interrupted, so the run stays out of history");
}

static int add_job(struct report *report, const struct fio_job *job)
{
    size_t used = count_directions(job);
    for (enum fio_direction i = 0; i < (used ? FIO_DIRECTION_COUNT : 1); i++) {
        if (used && !job->io[i].is_used)
            continue;
        bool names_direction = used > 1 || fio_job_is_total(job);
        struct clones *clones =
            clones_of(report, job, names_direction ? fio_direction_names[i] : NULL);
        if (!clones)
            return -1;
        if (used)
            add_direction(clones, job, i);
        check_outcome(report, job, clones);
    }
    return 0;
}

/* The sum of all clients has the options on which their jobs agree. */
static void find_common_options(struct fio_jobs jobs, const char **common)
{
    bool is_first = true;
    FOR_EACH (job, jobs) {
        for (size_t i = 0; i < FIO_OPTION_COUNT && !fio_job_is_total(job); i++)
            common[i] = is_first || string_is(common[i], job->options[i]) ? job->options[i] : NULL;
        is_first &= fio_job_is_total(job);
    }
}

int fio_add_runs(struct reading *reading, struct fio_jobs jobs, struct strings messages)
{
    struct report report = {.reading = reading, .messages = messages};
    strings_add_once(reading->arena, &reading->notes,
                     "times are for 1 MiB at fio's bandwidth, and bytes are the whole job's");
    const char *common[FIO_OPTION_COUNT] = {0};
    find_common_options(jobs, common);

    /* fio adds up even groups that ran one after another, which describes nothing that happened. */
    bool took_turns = false;
    FOR_EACH (job, jobs)
        took_turns |= !fio_job_is_total(job) && job->group != jobs.items[0].group;
    FOR_EACH (job, jobs) {
        if (fio_job_is_total(job))
            memcpy((void *)job->options, (const void *)common, sizeof common);
        if (fio_job_is_total(job) && took_turns)
            strings_add_once(reading->arena, &reading->notes,
                             "\"All clients\" is left out: it adds up groups that took turns");
        else if (add_job(&report, job))
            return -1;
    }
    return 0;
}
