/* fio --output-format=json or json+, of 2.x and 3.x, alone or as a client. */
#include "base/clock.h"
#include "base/numbers.h"
#include "imports/fio.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INTERRUPTION "fio: terminating on signal"

/* Since 3.39 a client with several servers has a list, with an entry for each. */
static const json_t *globals_of(const json_t *file, const json_t *job)
{
    const json_t *globals = json_object_get(file, "global options");
    FOR_EACH_ITEM (entry, i, globals)
        if (string_is(json_get_text(entry, "hostname"), json_get_text(job, "hostname")) &&
            json_equal(json_object_get(entry, "port"), json_object_get(job, "port")))
            return entry;
    return globals;
}

static void read_options(struct arena *arena, const json_t *own, const json_t *globals,
                         struct fio_job *job)
{
    for (size_t i = 0; i < FIO_OPTION_COUNT; i++) {
        const char *name = fio_option_names[i][0], *alias = fio_option_names[i][1];
        const char *inherited = json_get_text_or(globals, name, json_get_text(globals, alias));
        const char *value = json_get_text_or(own, name, json_get_text_or(own, alias, inherited));
        job->options[i] = value ? arena_printf(arena, "%.500s", value) : NULL;
    }
}

static struct fio_latency latency_of(const json_t *given, double unit)
{
    struct fio_latency latency = fio_no_latency();
    latency.min = reading_member(given, "min") * unit;
    latency.max = reading_member(given, "max") * unit;
    latency.mean = reading_member(given, "mean") * unit;
    FOR_EACH_MEMBER (value, percent, json_object_get(given, "percentile"))
        fio_set_percentile(&latency, strtod(percent, NULL), reading_number(value) * unit);
    return latency;
}

static struct fio_io io_of(const json_t *file, const json_t *figures)
{
    /* Until 2.99 `io_bytes` was in KiB, and latencies were in microseconds. */
    const char *version = json_get_text_or(file, "fio version", "");
    bool old = !json_object_get(figures, "io_kbytes") && !json_object_get(figures, "clat_ns") &&
               (string_starts_with(version, "fio-2.") || string_starts_with(version, "2."));
    const json_t *whole = json_object_get(figures, "lat_ns");
    const json_t *latency =
        json_object_get(whole, "percentile") ? whole : json_object_get(figures, "clat_ns");
    struct fio_io io = {
        .bytes = reading_member(figures, "io_bytes") * (old ? (double)KIB : 1),
        .bytes_per_second = json_object_get(figures, "bw_bytes")
                                ? reading_member(figures, "bw_bytes")
                                : reading_member(figures, "bw") * KIB,
        .operations = reading_member(figures, "total_ios"),
        .iops = reading_member(figures, "iops"),
        .runtime_ms = reading_member(figures, "runtime"),
        .latency = latency ? latency_of(latency, 1)
                           : latency_of(json_object_get(figures, "clat"), MICROSECOND),
    };
    io.is_used = io.bytes > 0 || io.bytes_per_second > 0 || reading_member(figures, "bw") > 0;
    if (io.bytes_per_second == 0)
        io.bytes_per_second = io.bytes / io.runtime_ms * 1000;
    return io;
}

static int read_job(struct reading *reading, struct arena *arena, const json_t *given,
                    struct fio_jobs *jobs)
{
    const char *name = json_get_text(given, "jobname");
    if (!name)
        return reading_refuse(reading, given, "a job has no jobname");
    struct fio_job *job = fio_add_job(reading, arena, jobs, name);
    if (!job)
        return -1;
    job->host = arena_strdup(arena, json_get_text(given, "hostname"));
    job->port = reading_member(given, "port");
    job->group = fmax(reading_member(given, "groupid"), 0);
    job->error = reading_member(given, "error");
    job->sync = latency_of(reading_find(given, "sync>lat_ns"), 1);
    read_options(arena, json_object_get(given, "job options"), globals_of(reading->json, given),
                 job);
    for (size_t i = 0; i < FIO_DIRECTION_COUNT; i++) {
        const json_t *figures = json_object_get(given, fio_direction_names[i]);
        job->io[i] = io_of(reading->json, figures);
        if (job->io[i].is_used && fio_find_flaw(&job->io[i]))
            return reading_refuse(reading, figures, fio_find_flaw(&job->io[i]));
    }
    return 0;
}

static double time_of(const json_t *file)
{
    double milliseconds = reading_member(file, "timestamp_ms");
    return isnan(milliseconds) ? reading_member(file, "timestamp") * 1000 : milliseconds;
}

/* Another start of fio would have needed the whole of its jobs' time since the earlier report. */
static bool continues(const struct fio_job *earlier, const struct fio_job *later, size_t count,
                      double gap_ms)
{
    double runtime_ms = 0;
    bool had_begun = false;
    for (size_t i = 0; i < count; i++) {
        if (!fio_job_continues(&earlier[i], &later[i]))
            return false;
        had_begun |= fio_job_moved_data(&earlier[i]) || earlier[i].error > 0;
        double longest = 0;
        for (size_t j = 0; j < FIO_DIRECTION_COUNT; j++)
            longest = fmax(longest, later[i].io[j].runtime_ms);
        runtime_ms += longest;
    }
    return !had_begun || (gap_ms >= 0 && gap_ms < runtime_ms);
}

static int read_document(struct reading *reading, struct arena *arena, struct fio_jobs *jobs)
{
    FOR_EACH_ITEM (job, i, reading_find(reading->json, "client_stats|jobs"))
        if (read_job(reading, arena, job, jobs))
            return -1;
    return 0;
}

static int read_file(struct reading *reading, const json_t *file)
{
    LOCAL_ARENA(arena);
    struct fio_jobs jobs = {0};
    reading_set_version(reading, json_get_text(file, "fio version"));
    if (read_document(reading, &arena, &jobs))
        return -1;
    size_t count = jobs.count;
    while (reading->next_document) {
        double before = time_of(reading->json);
        size_t line = reading->next_document_line;
        size_t start = jobs.count;
        if (lenient_json_parse_next(reading) || read_document(reading, &arena, &jobs))
            return -1;
        if (!count || jobs.count != start + count ||
            !continues(jobs.items + start - count, jobs.items + start, count,
                       time_of(reading->json) - before))
            return lenient_json_refuse_second(reading, line);
        strings_add_once(reading->arena, &reading->notes, FIO_TOTALS_NOTE);
    }
    double milliseconds = time_of(reading->json);
    if (milliseconds > 0 && milliseconds < 1e14) {
        reading->time = (struct timestamp){(int64_t)milliseconds, true};
        reading->date = DATE_KNOWN;
    }
    /* Only the first of the other lines are kept, and this one may come late. */
    struct strings messages = reading->other_lines;
    bool is_kept = false;
    FOR_EACH (line, messages)
        is_kept |= !!strstr(*line, INTERRUPTION);
    if (!is_kept && strstr(reading->text, INTERRUPTION))
        LIST_ADD(reading->arena, &messages, INTERRUPTION);
    struct fio_jobs last = {count ? jobs.items + jobs.count - count : NULL, .count = count};
    return fio_add_runs(reading, last, messages);
}

/* fio pads its percentiles with one key, and lists an option as often as it was given. */
const struct tool fio_tool = {.name = "fio",
                              .member = "fio version",
                              .read_json = read_file,
                              .repeats_keys = "\"fio version\"",
                              .has_several_documents = true,
                              .has_no_iterations = true};
