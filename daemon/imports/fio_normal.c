/* fio's normal output, of 2.x and 3.x. fio first prints a heading for each job, with some of its
 * options, and at the end a section with its figures. A log may have several starts of fio. */
#include "base/clock.h"
#include "base/numbers.h"
#include "imports/fio.h"
#include "imports/report_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEADING ": (g="
#define SECTION ": (groupid="

enum { MAX_MESSAGES = 50 };

/* A figure as it was printed, and what its last digit stands for. */
struct rounded {
    double value;
    double step;
};

struct heading {
    const char *name;
    double group;
    const char *options[FIO_OPTION_COUNT];
    double block_bytes; /* NaN unless there is one size */
    bool has_clones;
    int64_t sections;
};

/* The section that is being read. */
struct section {
    struct fio_job *job; /* NULL between sections */
    const struct heading *heading;
    size_t line;
    struct rounded bytes[FIO_DIRECTION_COUNT];
    struct rounded rates[FIO_DIRECTION_COUNT];
    struct rounded iops[FIO_DIRECTION_COUNT];
    struct fio_io *io;             /* of the last direction */
    struct fio_latency whole;      /* that direction's, in case percentiles of it follow */
    struct fio_latency *gathering; /* where lines of percentiles go, or NULL */
    double percentile_unit;
    bool is_complete;
};

/* What the output says about a job beside its figures. */
struct process {
    double id;
    double grouped; /* the number of jobs that its section adds up */
    struct heading *heading;
};

/* One start of fio. */
struct start {
    struct strings command;
    DEFINE_LIST(headings, struct heading *) headings;
    struct index headings_by_key;
    bool has_begun;
    struct fio_jobs jobs;
    DEFINE_LIST(processes, struct process) processes; /* one for each job */
    size_t last_report;                               /* the first job of it */
    bool has_summary;                                 /* which ends a report */
    struct strings messages;
};

struct scan {
    struct reading *reading;
    struct arena *arena;
    struct start start;
    struct section section;
    struct strings later_messages; /* after the results, so perhaps of the next start */
    size_t line;
};

static bool recognise(const char *text)
{
    return !strstr(text, "\"fio version\"") &&
           (reading_has_line(text, "", SECTION) ||
            (reading_has_line(text, "", HEADING) && strstr(text, "): rw=")));
}

static const char *after(const char *line, const char *key)
{
    const char *found = line ? strstr(line, key) : NULL;
    return found ? found + strlen(key) : NULL;
}

/* Reads a number and the prefix of its unit, as in 15.3k, 58.8MiB/s or 1024KB. In sizes, fio 2
 * wrote KB for 1024 bytes. NaN if the line ends after it, since it may then be cut short. */
static struct rounded read_rounded(const char *at, bool plain_is_binary)
{
    static const char prefixes[] = "KMGTP";
    at = at ? at + strspn(at, " ") : "";
    size_t digits = strspn(at, "0123456789.");
    char *end;
    struct rounded figure = {strtod(at, &end), 1};
    bool has_decimal_comma = *end == ',' && isdigit((unsigned char)end[1]);
    if (!digits || end != at + digits || !*end || has_decimal_comma)
        return (struct rounded){NAN, NAN};
    const char *point = memchr(at, '.', digits);
    const char *prefix = strchr(prefixes, toupper((unsigned char)*end));
    double scale = 1;
    if (prefix && !string_starts_with(end, "msec")) {
        scale =
            pow(plain_is_binary || end[1] == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1));
        end += 1 + (end[1] == 'i');
    }
    scale /= string_starts_with(end + strspn(end, " "), "bit") ? 8 : 1;
    return (struct rounded){figure.value * scale,
                            scale * (point ? pow(10, -(double)(at + digits - point - 1)) : 1)};
}

static double number_after(const char *line, const char *key)
{
    return read_rounded(after(line, key), false).value;
}

static const char *word_after(struct arena *arena, const char *line, const char *key)
{
    const char *word = after(line, key);
    return word ? arena_printf(arena, "%.*s", (int)strcspn(word, ", "), word) : NULL;
}

/* As people write it in a job. */
static const char *size_option(struct arena *arena, double bytes)
{
    if (fmod(bytes, MIB) == 0)
        return arena_printf(arena, "%.0fm", bytes / MIB);
    return fmod(bytes, KIB) == 0 ? arena_printf(arena, "%.0fk", bytes / KIB)
                                 : arena_printf(arena, "%.0f", bytes);
}

/* "(R) 4096B-4096B, (W) ...", or in fio 2 "4K-4K/4K-4K/4K-4K". Reads and writes have a range each.
 */
static void read_block_sizes(struct arena *arena, const char *at, struct heading *heading)
{
    double sizes[4];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        at += strcspn(at, "0123456789");
        size_t digits = strspn(at, "0123456789.");
        sizes[i] = read_rounded(at, at[digits] && at[digits + 1] != 'B').value;
        at += digits;
    }
    const char *pattern = heading->options[FIO_RW] ? heading->options[FIO_RW] : "";
    const double *first = strstr(pattern, "write") ? sizes + 2 : sizes;
    const double *second = strstr(pattern, "read") ? sizes : sizes + 2;
    if (!(sizes[0] > 0 && sizes[1] > 0 && sizes[2] > 0 && sizes[3] > 0))
        return;
    const char *low = size_option(arena, first[0]);
    if (first[0] != first[1]) {
        heading->options[FIO_BSRANGE] =
            arena_printf(arena, "%s-%s", low, size_option(arena, first[1]));
    } else if (first[0] != second[0]) {
        heading->options[FIO_BS] = arena_printf(arena, "%s,%s", low, size_option(arena, second[0]));
    } else {
        heading->options[FIO_BS] = low;
        heading->block_bytes = first[0];
    }
}

static const char *key_of(struct arena *arena, const char *name, double group)
{
    return arena_printf(arena, "%g %s", group, name);
}

/* Defaults are left out, as they are in JSON unless the job spells them out. */
static void read_heading(struct scan *scan, char *line, char *mark)
{
    struct arena *arena = scan->arena;
    struct start *start = &scan->start;
    struct heading *heading = ARENA_NEW(arena, struct heading, 1);
    *heading = (struct heading){.group = number_after(mark, HEADING), .block_bytes = NAN};
    const char *engine = word_after(arena, mark, "ioengine=");
    const char *depth = word_after(arena, mark, "iodepth=");
    heading->options[FIO_RW] = word_after(arena, mark, " rw=");
    heading->options[FIO_IOENGINE] = string_is(engine, "psync") ? NULL : engine;
    heading->options[FIO_IODEPTH] = string_is(depth, "1") ? NULL : depth;
    if (after(mark, " bs="))
        read_block_sizes(arena, after(mark, " bs="), heading);
    *mark = '\0';
    heading->name = *line == '<' && after(line, "> ") ? after(line, "> ") : line; /* a server */
    const char *key = key_of(arena, heading->name, heading->group);
    struct heading *twin = index_get(&start->headings_by_key, key);
    /* Of two unlike jobs with one name, nothing says which section is whose. */
    for (size_t i = 0; twin && i < FIO_OPTION_COUNT; i++)
        if (!string_is(twin->options[i], heading->options[i])) {
            twin->options[i] = NULL;
            twin->block_bytes = NAN;
        }
    if (twin)
        return;
    LIST_ADD(arena, &start->headings, heading);
    index_set(arena, &start->headings_by_key, key, heading);
}

/* The count of operations, the block size and the runtime have all their digits. */
static int end_section(struct scan *scan)
{
    struct section *section = &scan->section;
    for (size_t i = 0; section->job && i < FIO_DIRECTION_COUNT; i++) {
        struct fio_io *io = &section->job->io[i];
        if (!io->is_used)
            continue;
        double block = section->heading ? section->heading->block_bytes : NAN;
        struct rounded bytes = section->bytes[i], rate = section->rates[i], iops = section->iops[i];
        io->bytes = fio_refine(bytes.value, bytes.step, io->operations * block);
        io->iops = fio_refine(iops.value, iops.step, io->operations * 1000 / io->runtime_ms);
        io->iops = io->iops > 0 ? io->iops : NAN;
        bool is_exact = io->bytes == io->operations * block || rate.value == 0;
        io->bytes_per_second = fio_refine(
            rate.value, rate.step, is_exact ? floor(io->bytes * 1000 / io->runtime_ms) : NAN);
        if (fio_find_flaw(io))
            return reading_refuse_line(scan->reading, section->line, fio_find_flaw(io));
    }
    if (section->job && !section->is_complete && fio_job_moved_data(section->job))
        section->job->warning = "its section of the output is cut short, so figures may be missing";
    *section = (struct section){0};
    return 0;
}

static void name_job(struct scan *scan, struct fio_job *job, const struct process *process)
{
    const struct heading *heading = process->heading;
    if (fio_command_apply(scan->start.command, job))
        return;
    if (heading)
        memcpy((void *)job->options, (const void *)heading->options, sizeof job->options);
    double clones = !heading              ? process->grouped
                    : heading->has_clones ? process->grouped * (double)heading->sections
                                          : 1;
    if (clones > 1)
        job->options[FIO_NUMJOBS] = arena_printf(scan->arena, "%.0f", clones);
    strings_add_once(scan->reading->arena, &scan->reading->notes,
                     "fio's text leaves out options such as size and direct, so jobs of one name "
                     "that differ only in those share a series; JSON has them");
}

/* A job that fails early has no section. Nor has one that its group's section covers. */
static int add_missing_jobs(struct scan *scan, struct fio_jobs *jobs)
{
    struct start *start = &scan->start;
    struct index grouped = {0};
    for (size_t i = start->last_report; i < start->jobs.count; i++)
        if (start->processes.items[i].grouped > 1 && !fio_job_is_total(&start->jobs.items[i]))
            index_set(scan->arena, &grouped, key_of(scan->arena, "", start->jobs.items[i].group),
                      start);
    FOR_EACH (item, start->headings) {
        struct heading *heading = *item;
        if (heading->sections || index_get(&grouped, key_of(scan->arena, "", heading->group)))
            continue;
        struct fio_job *job = fio_add_job(scan->reading, scan->arena, jobs, heading->name);
        if (!job)
            return -1;
        job->group = heading->group;
        job->warning = "the output has no results for it";
        name_job(scan, job, &(struct process){.grouped = 1, .heading = heading});
    }
    return 0;
}

static void keep_later_messages(struct scan *scan)
{
    FOR_EACH (message, scan->later_messages)
        if (scan->start.messages.count < MAX_MESSAGES)
            strings_add_once(scan->reading->arena, &scan->start.messages, *message);
    scan->later_messages = (struct strings){0};
}

static int end_start(struct scan *scan)
{
    struct start *start = &scan->start;
    if (!start->jobs.count)
        keep_later_messages(scan);
    struct fio_jobs jobs = {0};
    for (size_t i = start->last_report; i < start->jobs.count; i++)
        if (start->processes.items[i].heading)
            start->processes.items[i].heading->sections++;
    for (size_t i = start->last_report; i < start->jobs.count; i++)
        name_job(scan, LIST_ADD(scan->arena, &jobs, start->jobs.items[i]),
                 &start->processes.items[i]);
    if (add_missing_jobs(scan, &jobs) ||
        (jobs.count && fio_add_runs(scan->reading, jobs, start->messages)))
        return -1;
    *start = (struct start){0};
    return 0;
}

/* Under --status-interval the sections repeat, and a report begins where the first job's process
 * comes again. A job that is still waiting has the process 0. */
static bool repeats_report(const struct start *start, const char *name, double group, double id)
{
    if (!start->jobs.count)
        return false;
    const struct fio_job *first = &start->jobs.items[start->last_report];
    double first_id = start->processes.items[start->last_report].id;
    return string_is(first->name, name) && first->group == group &&
           (first_id == 0 ? start->has_summary : first_id == id);
}

/* "NAME: (groupid=0, jobs=1): err= 0: pid=4896: Tue May  7 17:20:26 2019" */
static int begin_section(struct scan *scan, char *line, char *mark)
{
    struct start *start = &scan->start;
    struct process process = {number_after(mark, " pid="), .grouped = number_after(mark, "jobs=")};
    double group = number_after(mark, SECTION);
    const char *error = after(mark, "err=");
    if (isnan(group + process.grouped) || !error)
        return reading_refuse_line(scan->reading, scan->line, "the line is cut short");
    report_set_time(scan->reading, after(after(mark, " pid="), ": "));
    *mark = '\0';
    if (repeats_report(start, line, group, process.id)) {
        start->last_report = start->jobs.count;
        strings_add_once(scan->reading->arena, &scan->reading->notes, FIO_TOTALS_NOTE);
    } else if (start->has_summary && end_start(scan)) {
        return -1;
    }
    start->has_summary = false;
    struct fio_job *job = fio_add_job(scan->reading, scan->arena, &start->jobs, line);
    if (!job)
        return -1;
    job->group = group;
    job->error = (double)strtol(error, NULL, 10);
    process.heading = index_get(&start->headings_by_key, key_of(scan->arena, line, group));
    LIST_ADD(scan->arena, &start->processes, process);
    scan->section = (struct section){job, process.heading, .line = scan->line};
    keep_later_messages(scan);
    return 0;
}

/* "IOPS=15.3k, BW=58.8MiB/s (61.6MB/s)(52.9MiB/901msec)", or in fio 2
 * "io=1024.0MB, bw=104858KB/s, iops=26214, runt= 10000msec". */
static int read_direction(struct scan *scan, enum fio_direction direction, const char *line)
{
    struct section *section = &scan->section;
    struct fio_io *io = section->io = &section->job->io[direction];
    bool old = !strstr(line, "IOPS=");
    const char *bytes = after(line, old ? "io=" : ")(");
    io->runtime_ms = read_rounded(old ? after(line, "runt=") : after(bytes, "/"), false).value;
    section->bytes[direction] = read_rounded(bytes, old);
    section->rates[direction] = read_rounded(after(line, old ? "bw=" : "BW="), old);
    section->iops[direction] = read_rounded(after(line, old ? "iops=" : "IOPS="), false);
    section->whole = fio_no_latency();
    io->is_used = section->bytes[direction].value > 0;
    if (strstr(line, "msec") &&
        !isnan(io->runtime_ms + section->bytes[direction].value + section->rates[direction].value))
        return 0;
    return reading_refuse_line(
        scan->reading, scan->line,
        "the bandwidth, size or runtime is missing, or no number such as 1.5");
}

/* NULL for a kind of latency that runs do not have. */
static struct fio_latency *latency_named(struct section *section, const char *line)
{
    if (string_starts_with(line, "sync "))
        return &section->job->sync;
    if (section->io && string_starts_with(line, "clat "))
        return &section->io->latency;
    return section->io && string_starts_with(line, "lat ") ? &section->whole : NULL;
}

/* "clat (usec): min=17, max=247, avg=36.89, ..." or "clat percentiles (usec):". */
static void read_latency(struct section *section, const char *line)
{
    struct fio_latency *latency = latency_named(section, line);
    double unit = strstr(line, "(nsec)")   ? 1
                  : strstr(line, "(usec)") ? MICROSECOND
                  : strstr(line, "(msec)") ? MILLISECOND
                                           : NAN;
    section->gathering = NULL;
    if (latency && strstr(line, " percentiles (")) {
        if (latency == &section->whole) {
            latency = &section->io->latency;
            *latency = section->whole;
        }
        section->gathering = latency;
        section->percentile_unit = unit;
    } else if (latency && strstr(line, "min=")) {
        /* fio cuts the fraction off, so 0 says only that it is below one unit. */
        latency->min = number_after(line, "min=") > 0 ? number_after(line, "min=") * unit : NAN;
        latency->max = number_after(line, "max=") * unit;
        latency->mean = round(number_after(line, "avg=") * unit * 100) / 100;
    }
}

/* "| 50.00th=[  106], 60.00th=[  108]," */
static void read_percentiles(const struct section *section, const char *line)
{
    for (const char *value; (value = after(line, "th=[")); line = value) {
        double time = read_rounded(value, false).value * section->percentile_unit;
        const char *before = strpbrk(line, "|,");
        if (before && before < value)
            fio_set_percentile(section->gathering, strtod(before + 1, NULL), time > 0 ? time : NAN);
        else
            return;
    }
}

/* "total=486,538,0,0 short=...", or in fio 2 "total=r=486/w=538/d=0, short=...". */
static void read_operations(struct fio_job *job, const char *at)
{
    for (size_t i = FIO_READ; i <= FIO_TRIM && *at && *at != ' '; i++) {
        at += strspn(at, "rwd=");
        job->io[i].operations = isdigit((unsigned char)*at) ? strtod(at, NULL) : NAN;
        at += strspn(at, "0123456789");
        at += *at == ',' || *at == '/';
    }
    /* Unified reporting counts all directions in the first place. */
    if (job->io[FIO_MIXED].is_used && !job->io[FIO_READ].is_used && !job->io[FIO_WRITE].is_used) {
        job->io[FIO_MIXED].operations = job->io[FIO_READ].operations;
        job->io[FIO_READ].operations = NAN;
    }
}

static int read_in_section(struct scan *scan, const char *line)
{
    struct section *section = &scan->section;
    if (*line == '|') {
        if (section->gathering)
            read_percentiles(section, line);
        return 0;
    }
    size_t length = strcspn(line, " :");
    int direction = choice_find(fio_direction_names, short_printf("%.*s", (int)length, line).text);
    read_latency(section, line);
    if (direction >= 0 && line[length + strspn(line + length, " ")] == ':')
        return read_direction(scan, (enum fio_direction)direction, line);
    section->is_complete |= string_starts_with(line, "cpu ");
    if (string_starts_with(line, "issued") && after(line, "total="))
        read_operations(section->job, after(line, "total="));
    return 0;
}

static void read_other_line(struct scan *scan, const char *line)
{
    struct reading *reading = scan->reading;
    struct start *start = &scan->start;
    bool is_running = start->has_begun && !start->jobs.count;
    if (string_is(line, "...") && start->headings.count)
        start->headings.items[start->headings.count - 1]->has_clones = true;
    else if (string_starts_with(line, "fio-") && !strchr(line, ' ') && !reading->conditions.count)
        reading_set_version(reading, line);
    else if (string_starts_with(line, "Starting "))
        start->has_begun = true;
    else if (*line >= '2' && *line <= '5' && line[1] == ';')
        strings_add_once(reading->arena, &reading->notes,
                         "lines of terse output are left out, since the normal output is there");
    else if (scan->later_messages.count < MAX_MESSAGES &&
             (fio_is_complaint(line) ||
              (is_running && *line && !string_starts_with(line, "Jobs:"))))
        strings_add_note(reading->arena, &scan->later_messages, "%.500s", line);
}

static int read_line(struct scan *scan, char *line, char **rest)
{
    struct start *start = &scan->start;
    char *section = strstr(line, SECTION);
    char *heading = strstr(line, "): rw=") ? strstr(line, HEADING) : NULL;
    struct strings command = section || heading
                                 ? (struct strings){0}
                                 : fio_command_read(scan->arena, line, rest, &scan->line);
    bool is_summary = string_starts_with(line, "Run status group");
    if (!section && !heading && !command.count && !is_summary) {
        if (scan->section.job && !string_starts_with(line, "fio: "))
            return read_in_section(scan, line);
        read_other_line(scan, line);
        return 0;
    }
    bool is_next = command.count || (heading && (start->has_begun || start->jobs.count));
    if (end_section(scan) || (is_next && end_start(scan)))
        return -1;
    start->has_summary |= is_summary && start->jobs.count;
    if (command.count)
        start->command = command;
    if (heading && !section)
        read_heading(scan, line, heading);
    return section ? begin_section(scan, line, section) : 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct scan scan = {reading, .arena = &arena};
    for (char *rest = arena_strdup(&arena, text); rest;) {
        scan.line++;
        char *line = strsep(&rest, "\n");
        if (read_line(&scan, string_trim(line), &rest))
            return -1;
    }
    FOR_EACH (message, scan.later_messages)
        if (scan.start.jobs.count)
            report_add_note(reading, "after the results", *message);
    return end_section(&scan) ? -1 : end_start(&scan);
}

const struct tool fio_normal_tool = {
    .name = "fio", .recognise = recognise, .read_text = read_text, .has_no_iterations = true};
