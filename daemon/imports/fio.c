/* fio --output-format=json, of 2.x and 3.x, alone or as a client. Each direction of each job is a
 * run. A job often lasts a set time, so what is charted is the time that 1 MiB took. */
#include "base/clock.h"
#include "base/numbers.h"
#include "imports/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two jobs of one name are different benchmarks if these options differ. Some have an alias. */
static const char *const naming_options[][2] = {
    {"rw", "readwrite"}, {"bs", "blocksize"}, {"bsrange", ""},   {"bssplit", ""},
    {"size", ""},        {"iodepth", ""},     {"numjobs", ""},   {"ioengine", ""},
    {"direct", ""},      {"buffered", ""},    {"rwmixread", ""}, {"rwmixwrite", ""},
    {"sync", ""},        {"fsync", ""},       {"fdatasync", ""}, {"end_fsync", ""}};

static const char *const directions[] = {"read", "write", "trim", "mixed"};

struct report {
    struct reading *reading;
    const json_t *job; /* the one that is being read */
    struct index clones;
};

/* The copies of a job that numjobs makes. They ran side by side, so they share a run. */
struct clones {
    struct draft *draft;
    int64_t count;
    double longest_ms; /* 0 until one has moved data */
};

static const char *option_of(const struct report *report, const char *name, const char *alias)
{
    const json_t *own = json_object_get(report->job, "job options");
    const json_t *global = json_object_get(report->reading->json, "global options");
    const char *inherited = json_get_text_or(global, name, json_get_text(global, alias));
    return json_get_text_or(own, name, json_get_text_or(own, alias, inherited));
}

/* Until 2.99 `io_bytes` was in KiB. */
static double bytes_of(const struct report *report, const json_t *figures)
{
    const char *version = json_get_text_or(report->reading->json, "fio version", "");
    bool old = !json_object_get(figures, "io_kbytes") && !json_object_get(figures, "clat_ns") &&
               (string_starts_with(version, "fio-2.") || string_starts_with(version, "2."));
    return reading_member(figures, "io_bytes") * (old ? (double)KIB : 1);
}

static bool was_used(const json_t *figures)
{
    return reading_member(figures, "io_bytes") > 0 || reading_member(figures, "bw") > 0 ||
           reading_member(figures, "bw_bytes") > 0;
}

/* fio reports all [global] sections as one, and a group's last job's options for the whole group.
 * So the options may not be this job's, which shows when they contradict what it did. */
static bool options_fit(const struct report *report)
{
    const char *pattern = option_of(report, "rw", "readwrite");
    pattern = pattern ? pattern + (string_starts_with(pattern, "rand") ? strlen("rand") : 0) : "";
    const char *size = option_of(report, "bs", "blocksize");
    bool mix = option_of(report, "bsrange", "blocksize_range") || option_of(report, "bssplit", "");
    int64_t bytes;
    double block = !size || mix || units_parse_size(size, &bytes) ? NAN : (double)bytes;
    bool any_used = false, named_unused = false;
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const json_t *figures = json_object_get(report->job, directions[i]);
        any_used |= was_used(figures);
        named_unused |= figures && string_is(pattern, directions[i]) && !was_used(figures);
        double mean = bytes_of(report, figures) / reading_member(figures, "total_ios");
        if (isfinite(block + mean) && mean > 0 && (mean > block * 1.5 || mean < block / 1.5))
            return false;
    }
    return !(any_used && named_unused);
}

static void add_options(struct text *name, const struct report *report)
{
    for (size_t i = 0; i < COUNT_OF(naming_options); i++) {
        const char *value = option_of(report, naming_options[i][0], naming_options[i][1]);
        if (!value)
            continue;
        /* Leading zeros and capitals change nothing. */
        while (value[0] == '0' && value[1] >= '0' && value[1] <= '9')
            value++;
        text_addf(name, " %s=%s", naming_options[i][0], value);
        string_lower(name->data + name->length - strlen(value));
    }
}

static bool is_total(const json_t *job)
{
    return json_text_is(job, "jobname", "All clients");
}

static struct clones *clones_of(struct report *report, const char *direction)
{
    struct arena *arena = report->reading->arena;
    const char *host = is_total(report->job) ? NULL : json_get_text(report->job, "hostname");
    const char *place = option_of(report, "filename", "directory");
    const char *expected = option_of(report, "numjobs", "");
    LOCAL_TEXT(name);
    LOCAL_TEXT(key);
    text_addf(&name, direction ? "%s (%s)" : "%s", json_get_text(report->job, "jobname"),
              direction);
    bool fit = options_fit(report);
    if (fit)
        add_options(&name, report);
    text_addf(&key, "%g %g %s %s %s", reading_member(report->job, "groupid"),
              reading_member(report->job, "port"), host ? host : "", place ? place : "",
              text_get(&name));
    struct clones *earlier = index_get(&report->clones, key.data);
    if (earlier && expected && (double)earlier->count < strtod(expected, NULL)) {
        earlier->count++;
        return earlier;
    }
    struct draft *draft = reading_add_run(report->reading, text_get(&name));
    if (!draft)
        return NULL;
    draft->host = arena_strdup(arena, host);
    map_set(arena, &draft->run.conditions, "path", value_of_text(arena_printable(arena, place)));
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

static struct figures percentiles_of(struct arena *arena, const json_t *given, double unit)
{
    static const char *const names[] = {"p50", "p90", "p99", "p999", "p9999"};
    static const char *const keys[] = {"50.000000", "90.000000", "99.000000", "99.900000",
                                       "99.990000"};
    struct figures latency = {0};
    if (!(reading_member(given, "max") > 0))
        return latency;
    figures_set(arena, &latency, "min", reading_member(given, "min") * unit);
    const json_t *percentiles = json_object_get(given, "percentile");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        figures_set(arena, &latency, names[i], reading_member(percentiles, keys[i]) * unit);
    figures_set(arena, &latency, "max", reading_member(given, "max") * unit);
    figures_set(arena, &latency, "mean", reading_member(given, "mean") * unit);
    return latency;
}

/* Of completion, as fio prints them; or of the whole operation under lat_percentiles. */
static struct figures latencies_of(struct arena *arena, const json_t *figures)
{
    const json_t *whole = json_object_get(figures, "lat_ns");
    const json_t *given =
        json_object_get(whole, "percentile") ? whole : json_object_get(figures, "clat_ns");
    return given ? percentiles_of(arena, given, 1)
                 : percentiles_of(arena, json_object_get(figures, "clat"), MICROSECOND);
}

static void add_to(double *total, double weight_so_far, double value)
{
    double sum = isnan(*total) ? value : *total * weight_so_far + value;
    *total = isfinite(sum) ? sum : NAN;
}

static int add_direction(const struct report *report, const json_t *figures, struct clones *clones)
{
    struct draft *draft = clones->draft;
    struct run *run = &draft->run;
    double rate = json_object_get(figures, "bw_bytes") ? reading_member(figures, "bw_bytes")
                                                       : reading_member(figures, "bw") * KIB;
    if (rate == 0)
        rate = bytes_of(report, figures) / reading_member(figures, "runtime") * 1000;
    if (!(rate > 0))
        return reading_refuse(report->reading, figures, "bw is missing, or no number above 0");
    if (reading_check_time(report->reading, figures, "the time for 1 MiB", MIB / rate * SECOND))
        return -1;
    double before = clones->longest_ms;
    run->latency_ns = before > 0 ? (struct figures){0} : latencies_of(draft->arena, figures);
    if (before > 0)
        draft_warn(draft,
                   "the clones of this job are added up; group_reporting would keep latencies");
    add_to(&run->bytes, 1, bytes_of(report, figures));

    /* Clones end at different times. Like fio, this spreads all their work over the longest. */
    double runtime = fmax(reading_member(figures, "runtime"), 1);
    double longest = clones->longest_ms = fmax(before, runtime);
    add_to(&run->bytes_per_second, before / longest, rate * (runtime / longest));
    add_to(&run->io_operations_per_second, before / longest,
           reading_member(figures, "iops") * (runtime / longest));
    run->time_ns.median = MIB / run->bytes_per_second * SECOND;
    return 0;
}

/* fio times the syncs of a whole job, and they belong with its writes. */
static void set_direction(const struct report *report, const struct clones *clones,
                          const char *direction)
{
    struct run *run = &clones->draft->run;
    run->direction = string_is(direction, "read")    ? IO_READ
                     : string_is(direction, "write") ? IO_WRITE
                                                     : IO_UNKNOWN;
    bool has_syncs = run->direction != IO_READ && clones->count == 1;
    const json_t *syncs = json_object_get(json_object_get(report->job, "sync"), "lat_ns");
    run->sync_latency_ns = percentiles_of(clones->draft->arena, has_syncs ? syncs : NULL, 1);
}

static void check_outcome(const struct report *report, struct draft *draft, bool moved_data)
{
    double code = reading_member(report->job, "error");
    if (fabs(code) >= 1)
        draft_fail(draft, arena_printf(draft->arena, "fio reports error %g (%s)", code,
                                       fabs(code) < 1000 ? strerror((int)fabs(code)) : "unknown"));
    else if (!moved_data)
        draft_fail(draft, "the job moved no data");
    /* The rest of the text may be fio's ordinary report, which the job's notes keep. */
    FOR_EACH (line, report->reading->other_lines) {
        bool is_complaint = string_starts_with(*line, "fio: ") ||
                            string_starts_with(*line, "note: ") || strcasestr(*line, "warn") ||
                            strcasestr(*line, "error");
        if (draft->run.state == RUN_FAILED || is_complaint)
            draft_warn(draft, *line);
        draft->run.interrupted |= !!strstr(*line, "terminating on signal");
    }
    if (draft->run.interrupted)
        draft_warn(draft, "fio was interrupted, so the run stays out of history");
}

static int read_job(struct report *report, const json_t *job)
{
    report->job = job;
    if (!json_get_text(job, "jobname"))
        return reading_refuse(report->reading, job, "a job has no jobname");
    size_t used = 0;
    for (size_t i = 0; i < COUNT_OF(directions); i++)
        used += was_used(json_object_get(job, directions[i]));
    for (size_t i = 0; i < (used ? COUNT_OF(directions) : 1); i++) {
        const json_t *figures = json_object_get(job, directions[i]);
        if (used && !was_used(figures))
            continue;
        struct clones *clones = clones_of(report, used > 1 || is_total(job) ? directions[i] : NULL);
        if (!clones || (used && add_direction(report, figures, clones)))
            return -1;
        if (used)
            set_direction(report, clones, directions[i]);
        check_outcome(report, clones->draft, clones->longest_ms > 0);
    }
    return 0;
}

static int read_file(struct reading *reading, const json_t *file)
{
    const json_t *jobs = json_object_get(file, "client_stats");
    jobs = jobs ? jobs : json_object_get(file, "jobs");
    struct report report = {.reading = reading};

    double milliseconds = reading_member(file, "timestamp_ms");
    milliseconds = isnan(milliseconds) ? reading_member(file, "timestamp") * 1000 : milliseconds;
    if (milliseconds > 0 && milliseconds < 1e14) {
        reading->time = (struct timestamp){(int64_t)milliseconds, true};
        reading->date = DATE_KNOWN;
    }
    reading_set_version(reading, json_get_text(file, "fio version"));
    strings_add_once(reading->arena, &reading->notes,
                     "times are for 1 MiB at fio's bandwidth, and bytes are the whole job's");

    /* fio adds up even groups that ran one after another, which describes nothing that happened. */
    bool took_turns = false;
    double first_group = reading_member(json_array_get(jobs, 0), "groupid");
    FOR_EACH_ITEM (job, i, jobs)
        took_turns |= !is_total(job) && reading_member(job, "groupid") != first_group;
    FOR_EACH_ITEM (job, i, jobs) {
        if (is_total(job) && took_turns)
            strings_add_once(reading->arena, &reading->notes,
                             "\"All clients\" is left out: it adds up groups that took turns");
        else if (read_job(&report, job))
            return -1;
    }
    return 0;
}

/* fio pads its percentiles with one key, and lists an option as often as it was given. */
const struct tool fio_tool = {.name = "fio",
                              .member = "fio version",
                              .read_json = read_file,
                              .repeats_keys = true,
                              .has_no_iterations = true};
