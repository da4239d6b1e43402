/* fio --output-format=json, of 2.x and 3.x, alone or as a client. Each direction of each job is a
 * run. A job often lasts a set time, so what is charted is the time that 1 MiB took. */
#include "imports/reading.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The options that make another benchmark of a job with the same name, with their other names. */
static const char *const telling[][2] = {
    {"rw", "readwrite"}, {"bs", "blocksize"}, {"bsrange", ""},   {"bssplit", ""},
    {"size", ""},        {"iodepth", ""},     {"numjobs", ""},   {"ioengine", ""},
    {"direct", ""},      {"buffered", ""},    {"rwmixread", ""}, {"rwmixwrite", ""},
    {"sync", ""},        {"fsync", ""},       {"fdatasync", ""}, {"end_fsync", ""}};

static const char *const directions[] = {"read", "write", "trim", "mixed"};

struct report {
    struct reading *reading;
    const json_t *file;
    json_t *clones; /* of each job so far: {"run", "count", "longest_ms"} */
    bool interrupted;
};

static const char *option_of(const struct report *report, const json_t *job, const char *name,
                             const char *alias)
{
    const json_t *levels[] = {json_object_get(job, "job options"),
                              json_object_get(report->file, "global options")};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (json_get_text(levels[i], name) || json_get_text(levels[i], alias))
            return json_get_text_or(levels[i], name, json_get_text(levels[i], alias));
    return NULL;
}

/* Without leading zeros or capitals, which change nothing. */
static void add_option(struct text *out, const char *name, const char *value)
{
    while (value[0] == '0' && value[1] >= '0' && value[1] <= '9')
        value++;
    text_addf(out, " %s=", name);
    for (; *value; value++)
        text_addf(out, "%c", *value >= 'A' && *value <= 'Z' ? *value - 'A' + 'a' : *value);
}

/* Until 2.99 `io_bytes` was in KiB. */
static double bytes_of(const struct report *report, const json_t *figures)
{
    const char *version = json_get_text_or(report->file, "fio version", "");
    bool old = !json_object_get(figures, "io_kbytes") && !json_object_get(figures, "clat_ns") &&
               (string_starts_with(version, "fio-2.") || string_starts_with(version, "2."));
    return reading_member(figures, "io_bytes") * (old ? (double)KIB : 1);
}

static bool was_used(const json_t *figures)
{
    return reading_member(figures, "io_bytes") > 0 || reading_member(figures, "bw") > 0 ||
           reading_member(figures, "bw_bytes") > 0;
}

/* NaN unless it is one plain size. */
static double block_size_of(const struct report *report, const json_t *job)
{
    const char *text = option_of(report, job, "bs", "blocksize");
    int64_t bytes;
    return !text || option_of(report, job, "bsrange", "blocksize_range") ||
                   option_of(report, job, "bssplit", "") || units_parse_size(text, &bytes)
               ? NAN
               : (double)bytes;
}

/* fio reports all [global] sections as one, and a group's last job's options for the whole group.
 * What the job did can give that away. */
static bool options_fit(const struct report *report, const json_t *job)
{
    const char *pattern = option_of(report, job, "rw", "readwrite");
    pattern = pattern ? pattern + (string_starts_with(pattern, "rand") ? strlen("rand") : 0) : "";
    double block = block_size_of(report, job);
    bool any_used = false, named_unused = false;
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const json_t *figures = json_object_get(job, directions[i]);
        any_used |= was_used(figures);
        named_unused |= figures && string_is(pattern, directions[i]) && !was_used(figures);
        double mean = bytes_of(report, figures) / reading_member(figures, "total_ios");
        if (isfinite(block + mean) && mean > 0 && (mean > block * 1.5 || mean < block / 1.5))
            return false;
    }
    return !(any_used && named_unused);
}

static char *dup_name(const struct report *report, const json_t *job, const char *direction)
{
    struct text name = {0};
    text_add(&name, json_get_text(job, "jobname"));
    if (direction)
        text_addf(&name, " (%s)", direction);
    if (!options_fit(report, job))
        return text_release(&name);
    for (size_t i = 0; i < COUNT_OF(telling); i++)
        if (option_of(report, job, telling[i][0], telling[i][1]))
            add_option(&name, telling[i][0], option_of(report, job, telling[i][0], telling[i][1]));
    return text_release(&name);
}

static bool is_total(const json_t *job)
{
    return json_text_is(job, "jobname", "All clients");
}

static json_t *begin_run(const struct report *report, const json_t *job, const char *name)
{
    json_t *run = reading_add_run(report->reading, name);
    if (run && !options_fit(report, job))
        json_add_note(json_object_get(run, "warnings"),
                      "the options that fio reports do not fit what the job did, so its name has "
                      "none; use one [global] section, and group only jobs that are alike");
    return run;
}

static void warn_of_namesake(json_t *run)
{
    json_add_note(json_object_get(run, "warnings"),
                  "more jobs have its name than numjobs explains, so each is a run of its own; if "
                  "they ran together, each shows only its share");
}

/* The clones that numjobs makes ran side by side, so they share a run. Other namesakes do not. */
static json_t *clones_of(const struct report *report, const json_t *job, const char *direction)
{
    const char *host = is_total(job) ? NULL : json_get_text(job, "hostname");
    const char *place = option_of(report, job, "filename", "directory");
    const char *expected = option_of(report, job, "numjobs", "");
    char *name = dup_name(report, job, direction);
    char *key = xasprintf("%g %g %s %s %s", reading_member(job, "groupid"),
                          reading_member(job, "port"), host ? host : "", place ? place : "", name);
    json_t *clones = json_object_get(report->clones, key);
    int64_t count = json_get_integer(clones, "count");
    if (!clones || !expected || !((double)count < strtod(expected, NULL))) {
        json_t *run = begin_run(report, job, name);
        if (clones && run) {
            warn_of_namesake(json_object_get(clones, "run"));
            warn_of_namesake(run);
        }
        json_set_text(run, "host", host);
        json_object_set_new(run, "conditions", json_pack("{s:o}", "path", json_printable(place)));
        clones = run ? json_pack("{s:O}", "run", run) : NULL;
        json_object_set_new_nocheck(report->clones, key, clones);
        count = 0;
    }
    json_set_integer(clones, "count", count + 1);
    free(key);
    free(name);
    return clones;
}

static double rate_of(const struct report *report, const json_t *figures)
{
    double rate = json_object_get(figures, "bw_bytes") ? reading_member(figures, "bw_bytes")
                                                       : reading_member(figures, "bw") * KIB;
    return rate == 0 ? bytes_of(report, figures) / reading_member(figures, "runtime") * 1000 : rate;
}

/* Of completion, as fio prints them; or of the whole operation under lat_percentiles. */
static json_t *latencies_of(const json_t *figures)
{
    static const char *const percentiles[][2] = {{"p50", "50.000000"},
                                                 {"p90", "90.000000"},
                                                 {"p99", "99.000000"},
                                                 {"p999", "99.900000"},
                                                 {"p9999", "99.990000"}};
    const json_t *whole = json_object_get(figures, "lat_ns");
    const json_t *given =
        json_object_get(whole, "percentile") ? whole : json_object_get(figures, "clat_ns");
    double unit = given ? 1 : MICROSECOND;
    given = given ? given : json_object_get(figures, "clat");
    if (!(reading_member(given, "max") > 0))
        return json_null();
    json_t *latency = json_object();
    json_set_figure(latency, "min", reading_member(given, "min") * unit);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        json_set_figure(latency, percentiles[i][0],
                        reading_member(json_object_get(given, "percentile"), percentiles[i][1]) *
                            unit);
    json_set_figure(latency, "max", reading_member(given, "max") * unit);
    json_set_figure(latency, "mean", reading_member(given, "mean") * unit);
    return latency;
}

static void add_to(json_t *run, const char *name, double weight_so_far, double value)
{
    double before = json_get_number(run, name);
    json_set_figure(run, name, isnan(before) ? value : before * weight_so_far + value);
}

/* Clones end at different times. Like fio, this spreads all their work over the longest. */
static void add_rates(json_t *clones, const json_t *figures, double rate)
{
    json_t *run = json_object_get(clones, "run");
    double runtime = fmax(reading_member(figures, "runtime"), 1);
    double before = json_get_number(clones, "longest_ms");
    double longest = fmax(before, runtime);
    json_set_figure(clones, "longest_ms", longest);
    add_to(run, "bytes_per_second", before / longest, rate * (runtime / longest));
    add_to(run, "io_operations_per_second", before / longest,
           reading_member(figures, "iops") * (runtime / longest));
}

static int add_direction(const struct report *report, const json_t *figures, json_t *clones)
{
    json_t *run = json_object_get(clones, "run");
    double rate = rate_of(report, figures);
    if (!(rate > 0))
        return reading_refuse(report->reading, figures, "bw is missing, or no number above 0");
    if (reading_check_time(report->reading, figures, "the time for 1 MiB", MIB / rate * SECOND))
        return -1;
    bool clone = json_object_get(run, "bytes_per_second");
    json_object_set_new(run, "latency_ns", clone ? json_null() : latencies_of(figures));
    if (clone)
        json_add_note(json_object_get(run, "warnings"),
                      "the clones of this job are added up; group_reporting would keep latencies");
    add_to(run, "bytes", 1, bytes_of(report, figures));
    add_rates(clones, figures, rate);
    json_object_set_new(
        run, "time_ns",
        json_pack("{s:o}", "median",
                  json_figure(MIB / json_get_number(run, "bytes_per_second") * SECOND)));
    return 0;
}

static bool is_complaint(const char *line)
{
    return string_starts_with(line, "fio: ") || string_starts_with(line, "note: ") ||
           strcasestr(line, "warn") || strcasestr(line, "error");
}

static void judge(const struct report *report, const json_t *job, json_t *run)
{
    double code = reading_member(job, "error");
    if (fabs(code) >= 1) {
        char *reason = xasprintf("fio reports error %g (%s)", code,
                                 fabs(code) < 1000 ? strerror((int)fabs(code)) : "unknown");
        reading_fail_run(run, reason);
        free(reason);
    } else if (!json_object_get(run, "time_ns")) {
        reading_fail_run(run, "the job moved no data");
    }
    /* The rest of the text may be fio's ordinary report, which the job's notes keep. */
    FOR_EACH_ITEM (line, i, report->reading->lenient_json->other_lines)
        if (json_text_is(run, "state", "failed") || is_complaint(json_string_value(line)))
            json_add_note(json_object_get(run, "warnings"), "%s", json_string_value(line));
    if (report->interrupted) {
        json_object_set_new(run, "interrupted", json_true());
        json_add_note(json_object_get(run, "warnings"),
                      "fio was interrupted, so the run stays out of history");
    }
}

static int read_job(const struct report *report, const json_t *job)
{
    if (!json_get_text(job, "jobname"))
        return reading_refuse(report->reading, job, "a job has no jobname");
    size_t used = 0;
    for (size_t i = 0; i < COUNT_OF(directions); i++)
        used += was_used(json_object_get(job, directions[i]));
    for (size_t i = 0; i < (used ? COUNT_OF(directions) : 1); i++) {
        const json_t *figures = json_object_get(job, directions[i]);
        if (used && !was_used(figures))
            continue;
        json_t *clones = clones_of(report, job, used > 1 || is_total(job) ? directions[i] : NULL);
        if (!clones || (used && add_direction(report, figures, clones)))
            return -1;
        judge(report, job, json_object_get(clones, "run"));
    }
    return 0;
}

/* fio adds up even groups that ran one after another, which describes nothing that happened. */
static bool ran_together(const json_t *jobs)
{
    FOR_EACH_ITEM (job, i, jobs)
        if (!is_total(job) &&
            reading_member(job, "groupid") != reading_member(json_array_get(jobs, 0), "groupid"))
            return false;
    return true;
}

int fio_read(struct reading *reading, const json_t *file)
{
    const json_t *jobs = json_object_get(file, "client_stats");
    jobs = jobs ? jobs : json_object_get(file, "jobs");
    json_t *notes = json_object_get(reading->found, "notes");
    struct report report = {reading, file, json_object(), false};
    FOR_EACH_ITEM (line, i, reading->lenient_json->other_lines)
        report.interrupted |= !!strstr(json_string_value(line), "terminating on signal");

    double milliseconds = reading_member(file, "timestamp_ms");
    milliseconds = isnan(milliseconds) ? reading_member(file, "timestamp") * 1000 : milliseconds;
    if (milliseconds > 0 && milliseconds < 1e14) {
        json_set_integer(reading->found, "time_ms", (int64_t)milliseconds);
        json_object_set_new(reading->found, "time_has_zone", json_true());
    }
    reading_set_version(reading, json_get_text(file, "fio version"));
    json_add_note(notes, "times are for 1 MiB at fio's bandwidth, and bytes are the whole job's");

    bool with_total = ran_together(jobs);
    int failed = 0;
    FOR_EACH_ITEM (job, i, jobs) {
        if (is_total(job) && !with_total)
            json_add_note(notes, "\"All clients\" is left out: it adds up groups that took turns");
        else
            failed = failed || read_job(&report, job);
    }
    json_decref(report.clones);
    return failed ? -1 : 0;
}
