/* fio --output-format=terse, in versions 2 to 5. A line has one job, with a block of fields for
 * each direction. It has no options, and does not say which lines belong to one start of fio. */
#include "base/clock.h"
#include "base/numbers.h"
#include "imports/fio.h"
#include "imports/report_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Places in a block. A latency has its minimum, maximum, mean and deviation. */
enum { KIBS, RATE, IOPS, RUNTIME, COMPLETION = 8, PERCENTILES = 12, WHOLE = 32 };
enum { BLOCK = 41, BLOCK_OF_VERSION_5 = 47 };
/* The processor, depths and a histogram follow the blocks, and then each disk. */
enum { AFTER_BLOCKS = 34, DISK = 9, MAX_FIELDS = 300, MAX_MESSAGES = 50 };

/* The lines from one command to the next. */
struct batch {
    struct reading *reading;
    struct arena *arena;
    struct strings command;
    struct strings messages;
    struct fio_jobs jobs;
    struct strings disks; /* for each job: its first disk's counts, or NULL if they are all 0 */
};

static bool is_terse(const char *line)
{
    return *line >= '2' && *line <= '5' && line[1] == ';' &&
           (string_starts_with(line + 2, "fio-") || memmem(line, strcspn(line, "\n"), "%=", 2));
}

static bool recognise(const char *text)
{
    if (strstr(text, "\"fio version\""))
        return false;
    for (; *(text += string_count_spaces(text)); text += strcspn(text, "\n"))
        if (is_terse(text))
            return true;
    return false;
}

/* Whole microseconds make anything shorter 0, which says nothing. */
static double microseconds(const char *field)
{
    double value = report_number(field);
    return value > 0 ? value * MICROSECOND : NAN;
}

static struct fio_latency latency_of(const char *const *block)
{
    struct fio_latency latency = fio_no_latency();
    double highest = 0;
    for (size_t i = PERCENTILES; i < WHOLE; i++) {
        const char *value = strchr(block[i], '=');
        double time = value ? microseconds(value + 1) : NAN;
        fio_set_percentile(&latency, strtod(block[i], NULL), time);
        highest = fmax(highest, time);
    }
    /* Under lat_percentiles they are of the whole operation, and pass the longest completion. */
    bool is_whole = highest > (report_number(block[COMPLETION + 1]) + 1) * MICROSECOND * 1.02;
    const char *const *summary = block + (is_whole ? WHOLE : COMPLETION);
    latency.min = microseconds(summary[0]);
    latency.max = microseconds(summary[1]);
    latency.mean = microseconds(summary[2]);
    return latency;
}

static const char *read_block(const char *const *block, struct fio_io *io)
{
    io->bytes = report_number(block[KIBS]) * KIB;
    io->runtime_ms = report_number(block[RUNTIME]);
    io->iops = report_number(block[IOPS]);
    double rate = report_number(block[RATE]) * KIB;
    if (isnan(io->bytes + io->runtime_ms + io->iops + rate))
        return "a count of KiB, a bandwidth, IOPS or a runtime is no number";
    io->is_used = io->bytes > 0;
    io->bytes_per_second = fio_refine(rate, KIB, floor(io->bytes * 1000 / io->runtime_ms));
    io->iops = io->iops > 0 ? io->iops : NAN;
    io->latency = latency_of(block);
    return io->is_used ? fio_find_flaw(io) : NULL;
}

/* Unified reporting leaves one block, or adds one at the end. Version 3 has none for trims. */
static enum fio_direction direction_of(size_t block, size_t blocks, char version)
{
    return blocks == 1 || (version == '3' && block == 2) ? FIO_MIXED : (enum fio_direction)block;
}

static const char *disk_of(struct arena *arena, struct strings fields, size_t start)
{
    if (fields.count < start + DISK)
        return NULL;
    struct strings disk = {fields.items + start, .count = DISK};
    bool was_busy = report_number(disk.items[1]) + report_number(disk.items[2]) > 0;
    return was_busy ? strings_join(arena, disk, ";") : NULL;
}

static int read_line(struct batch *batch, char *line, size_t number)
{
    struct reading *reading = batch->reading;
    const char *items[MAX_FIELDS];
    struct strings fields = {items, .count = 0};
    while (line && fields.count < MAX_FIELDS)
        items[fields.count++] = strsep(&line, ";");
    char version = *items[0];
    size_t name = version == '2' ? 1 : 2, first = name + 3;
    size_t length = version == '5' ? BLOCK_OF_VERSION_5 : BLOCK;
    size_t end = first;
    while (end + length <= fields.count && end < first + FIO_DIRECTION_COUNT * length &&
           strstr(items[end + PERCENTILES], "%="))
        end += length;
    if (end == first || end + AFTER_BLOCKS > fields.count || !string_ends_with(items[end], "%") ||
        isnan(report_number(items[name + 1]) + report_number(items[name + 2])))
        return reading_refuse_line(reading, number,
                                   "the line is cut short, or has other fields than terse output");
    struct fio_job *job = fio_add_job(reading, batch->arena, &batch->jobs, items[name]);
    if (!job)
        return -1;
    if (version != '2' && !reading->conditions.count)
        reading_set_version(reading, items[1]);
    job->group = report_number(items[name + 1]);
    job->error = report_number(items[name + 2]);
    LIST_ADD(batch->arena, &batch->disks, disk_of(batch->arena, fields, end + AFTER_BLOCKS));
    size_t blocks = (end - first) / length;
    for (size_t i = 0; i < blocks; i++) {
        const char *flaw =
            read_block(items + first + i * length, &job->io[direction_of(i, blocks, version)]);
        if (flaw)
            return reading_refuse_line(reading, number, flaw);
    }
    return 0;
}

/* Running totals also keep their longest latency, and only ever find a shorter shortest one. */
static bool repeats_every(struct fio_jobs jobs, size_t period)
{
    bool grew = false;
    for (size_t i = period; i < jobs.count; i++) {
        const struct fio_job *earlier = &jobs.items[i - period], *later = &jobs.items[i];
        if (!fio_job_continues(earlier, later))
            return false;
        for (size_t j = 0; j < FIO_DIRECTION_COUNT; j++) {
            const struct fio_io *a = &earlier->io[j], *b = &later->io[j];
            if (b->latency.max < a->latency.max || b->latency.min > a->latency.min)
                return false;
            grew |= b->bytes > a->bytes && b->runtime_ms > a->runtime_ms + 100;
        }
    }
    return grew;
}

/* The number of lines that come before the last report. */
static size_t count_running_totals(struct fio_jobs jobs)
{
    for (size_t period = 1; period <= jobs.count / 2; period++)
        if (jobs.count % period == 0 && repeats_every(jobs, period))
            return jobs.count - period;
    return 0;
}

/* Lines of one name may also be of several starts of fio, and adding those up would be wrong. But a
 * start begins with group 0, and prints the same counts of the disk for all its jobs. */
static bool is_clone(const struct batch *batch, size_t first, size_t other)
{
    const struct fio_job *a = &batch->jobs.items[first], *b = &batch->jobs.items[other];
    const char *disk = batch->disks.items[first];
    return string_is(a->name, b->name) && a->group == b->group &&
           string_is(disk, batch->disks.items[other]) && (disk || a->group > 0);
}

static int end_batch(struct batch *batch)
{
    struct reading *reading = batch->reading;
    struct fio_jobs jobs = batch->jobs;
    if (!jobs.count)
        return 0;
    size_t start = count_running_totals(jobs);
    if (start)
        strings_add_once(reading->arena, &reading->notes, FIO_TOTALS_NOTE);
    for (size_t first = start, end = start; first < jobs.count; first = end) {
        for (end++; end < jobs.count && is_clone(batch, first, end);)
            end++;
        for (size_t i = first; i < end; i++) {
            if (fio_command_apply(batch->command, &jobs.items[i]))
                continue;
            if (end - first > 1)
                jobs.items[i].options[FIO_NUMJOBS] = arena_printf(batch->arena, "%zu", end - first);
            strings_add_once(reading->arena, &reading->notes,
                             "terse output has no options, so a job's name alone is its series");
        }
    }
    return fio_add_runs(reading, (struct fio_jobs){jobs.items + start, .count = jobs.count - start},
                        batch->messages);
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct batch batch = {reading, .arena = &arena};
    size_t number = 0;
    for (char *rest = arena_strdup(&arena, text); rest;) {
        char *line = string_trim(strsep(&rest, "\n"));
        number++;
        if (is_terse(line)) {
            if (read_line(&batch, line, number))
                return -1;
            continue;
        }
        struct strings command = fio_command_read(&arena, line, &rest, &number);
        if (command.count) {
            if (end_batch(&batch))
                return -1;
            batch = (struct batch){reading, &arena, .command = command};
        } else if (*line && *line != ';') { /* version 2 gives a description its own line */
            report_add_note(reading, "beside the results", line);
            if (batch.messages.count < MAX_MESSAGES && !strchr(line, ';'))
                strings_add_note(reading->arena, &batch.messages, "%.500s", line);
        }
    }
    return end_batch(&batch);
}

const struct tool fio_terse_tool = {
    .name = "fio", .recognise = recognise, .read_text = read_text, .has_no_iterations = true};
