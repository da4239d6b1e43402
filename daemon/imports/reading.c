#include "imports/reading.h"

#include "base/clock.h"
#include "model/metric.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_TIME_NS 1e18

enum { MAX_RUNS = 10000, MAX_NOTES = 50 };
/* More would slow down every list that has the run. */
enum { MAX_SAMPLES_KEPT = 100000, MAX_FIGURES_KEPT = 64 };

struct draft_counter {
    const char *name;
    double stated;
    struct numbers values;
};

struct draft *reading_add_run(struct reading *reading, const char *name)
{
    if (reading->drafts.count == MAX_RUNS) {
        error_set(reading->error, ERROR_TOO_LARGE,
                  "The file has more than the limit of %d benchmarks; split it.", MAX_RUNS);
        return NULL;
    }
    struct draft *draft = ARENA_NEW(reading->arena, struct draft, 1);
    draft->arena = reading->arena;
    record_init(&run_type, &draft->run);
    draft->run.name = arena_printable(reading->arena, name);
    draft->run.state = RUN_DONE;
    LIST_ADD(reading->arena, &reading->drafts, draft);
    return draft;
}

struct draft *reading_find_run(struct reading *reading, const char *key, const char *name)
{
    struct draft *draft = index_get(&reading->drafts_by_key, key);
    if (!draft && (draft = reading_add_run(reading, name)))
        index_set(draft->arena, &reading->drafts_by_key, arena_strdup(draft->arena, key), draft);
    return draft;
}

void draft_fail(struct draft *draft, const char *reason)
{
    draft->run.state = RUN_FAILED;
    if (!string_is(draft->run.error, reason))
        draft->run.error = arena_printable(draft->arena, reason);
}

void draft_extend_name(struct draft *draft, const char *ending)
{
    struct arena *arena = draft->arena;
    const char **names[] = {&draft->run.name, &draft->run.title};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (*names[i] && *ending)
            *names[i] = arena_printable(arena, arena_printf(arena, "%s%s", *names[i], ending));
}

void draft_warn(struct draft *draft, const char *warning)
{
    strings_add_once(draft->arena, &draft->run.warnings, warning);
}

static double round_time(double nanoseconds)
{
    return round(nanoseconds * 1e6) / 1e6;
}

void draft_add_sample(struct draft *draft, double nanoseconds)
{
    LIST_ADD(draft->arena, &draft->run.samples_ns, round_time(nanoseconds));
}

static struct draft_counter *find_counter(struct draft *draft, const char *name)
{
    struct draft_counter *counter = index_get(&draft->counters_by_name, name);
    if (counter)
        return counter;
    counter = ARENA_NEW(draft->arena, struct draft_counter, 1);
    counter->name = arena_strdup(draft->arena, name);
    LIST_ADD(draft->arena, &draft->counters, counter);
    index_set(draft->arena, &draft->counters_by_name, counter->name, counter);
    return counter;
}

void draft_add_figure(struct draft *draft, const char *name, double value)
{
    if (isfinite(value))
        LIST_ADD(draft->arena, &find_counter(draft, name)->values, value);
}

void draft_set_counter(struct draft *draft, const char *name, double value)
{
    find_counter(draft, name)->stated = value;
}

void reading_note_other_line(struct reading *reading, const char *what, const char *line)
{
    size_t count = reading->notes.count;
    if (count <= MAX_NOTES)
        strings_add_note(reading->arena, &reading->notes, "%s: %.500s", what,
                         count < MAX_NOTES ? line : "(and more)");
}

void reading_set_version(struct reading *reading, const char *version)
{
    struct arena *arena = reading->arena;
    struct map versions = {0};
    map_set(arena, &versions, reading->tool->name, value_of_text(arena_printable(arena, version)));
    if (version)
        map_set(arena, &reading->conditions, "versions", value_of_map(versions));
}

void reading_set_time(struct reading *reading, const char *text)
{
    if (text)
        reading->date = timestamp_parse(text, &reading->time) ? DATE_UNREADABLE : DATE_KNOWN;
}

/* For a run that has only the summary that its tool worked out. */
static void check_stated_time(struct draft *draft)
{
    struct summary *time = &draft->run.time_ns;
    double *figures[] = {&time->median, &time->mean,   &time->stddev, &time->min,
                         &time->max,    &time->p75,    &time->p99,    &time->p995,
                         &time->p999,   &time->ci_low, &time->ci_high};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        double rounded = round_time(*figures[i]);
        *figures[i] = *figures[i] >= 0 && isfinite(rounded) ? rounded : NAN;
    }
    if (isnan(time->median) && !isnan(time->mean)) {
        time->median = time->mean;
        draft_warn(draft, "the file has no median, so its mean stands in");
    }
    if (!isnan(time->ci_low + time->ci_high))
        draft->run.margin_of_error_percent = round(stats_margin_percent(*time) * 1000) / 1000;
}

/* "p99" for "latency_p99_ns", or NULL. */
static const char *percentile_named(const char *counter)
{
    static const char *const names[] = {"min", "p50", "p90", "p99", "p999", "p9999", "max", "mean"};
    for (size_t i = 0; i < COUNT_OF(names) && string_starts_with(counter, "latency_"); i++)
        if (string_is(counter, short_printf("latency_%s_ns", names[i]).text))
            return names[i];
    return NULL;
}

static void finish_counters(struct draft *draft)
{
    struct run *run = &draft->run;
    /* Without a time, the first figure says how many samples there are. */
    size_t samples = isnan(run->time_ns.median) && draft->may_lack_time && draft->counters.count
                         ? draft->counters.items[0]->values.count
                         : run->samples_ns.count;
    for (size_t i = 0; i < draft->counters.count; i++) {
        const struct draft_counter *counter = draft->counters.items[i];
        struct numbers values = counter->values;
        double value = values.count ? stats_median(values) : counter->stated;
        value = isfinite(value) ? value : NAN;
        /* When some samples lack a value, nothing says which sample each value belongs to. */
        if (values.count && values.count == samples && i < MAX_FIGURES_KEPT)
            LIST_ADD(draft->arena, &run->sample_figures, {counter->name, values});
        if (string_is(counter->name, "iterations"))
            run->iterations = value;
        else if (string_is(counter->name, "peak_rss_bytes"))
            run->peak_rss_bytes = value;
        else if (string_is(counter->name, "bytes_per_second"))
            run->bytes_per_second = value;
        else if (string_is(counter->name, "io_operations_per_second"))
            run->io_operations_per_second = value;
        else if (percentile_named(counter->name))
            figures_set(draft->arena, &run->latency_ns, percentile_named(counter->name), value);
        else if (!isnan(value))
            LIST_ADD(draft->arena, &run->counters, {counter->name, value});
    }
}

void reading_finish_run(struct reading *reading, struct draft *draft)
{
    struct arena *arena = reading->arena;
    struct run *run = &draft->run;
    run->source = reading->tool->name;
    run->title = run->title ? run->title : run->name;
    run->work = run->work ? run->work : run->name;

    if (run->samples_ns.count)
        run_summarise_time(run);
    else
        check_stated_time(draft);
    if (isinf(run->margin_of_error_percent)) /* the median is 0 */
        run->margin_of_error_percent = NAN;
    if (!reading->tool->has_no_iterations && run->time_ns.median > 0)
        run->iterations_per_second = SECOND / run->time_ns.median;
    finish_counters(draft);
    if (run->state == RUN_DONE && isnan(run->time_ns.median) && !draft->may_lack_time)
        draft_fail(draft, "the file has no time for it");
    else if (run->state == RUN_DONE && !run_has_result(run))
        draft_fail(draft, "the file has no figure for it");
    if (run_sample_count(run) > MAX_SAMPLES_KEPT) {
        strings_add_note(arena, &run->warnings,
                         "the figures are of all %zu samples, but past %d the samples are not kept",
                         run_sample_count(run), MAX_SAMPLES_KEPT);
        run->samples_ns.count = run->sample_figures.count = 0;
    }
    if (run->samples_ns.count)
        (reading->tool->sorts_samples ? run_report_outliers : run_report_disturbance)(arena, run);

    struct map conditions = {0};
    map_update(arena, &conditions, reading->conditions);
    map_update(arena, &conditions, run->conditions);
    map_set(arena, &conditions, "source", value_of_text(run->source));
    run->conditions = conditions;
}

int reading_refuse_line(const struct reading *reading, size_t line, const char *cause)
{
    return error_set(reading->error, ERROR_INVALID, "Line %zu, read as %s's output: %s.", line,
                     reading->tool->name, cause);
}

int reading_refuse(const struct reading *reading, const json_t *object, const char *cause)
{
    return reading_refuse_line(reading, lenient_json_line_of(reading, object), cause);
}

bool reading_has_line(const char *text, const char *start, const char *part)
{
    for (const char *found; (found = strstr(text, part)); text = found + strcspn(found, "\n")) {
        const char *line = found;
        while (line > text && line[-1] != '\n')
            line--;
        line += string_count_spaces(line);
        if (!strchr("\"{[", *line) && string_starts_with(line, start))
            return true;
    }
    return false;
}

void reading_add_parameter(struct text *name, const char *key, const json_t *value)
{
    text_addf(name, " %s=%s", key, json_is_string(value) ? json_string_value(value) : "");
    if (json_is_number(value))
        text_addf(name, "%.15g", json_number_value(value));
    else if (!json_is_string(value))
        text_add_json(name, value, JSON_COMPACT | JSON_ENCODE_ANY);
}

double reading_number(const json_t *value)
{
    const char *text = json_string_value(value);
    char *end = NULL;
    double number = text ? strtod(text, &end) : json_number_value(value);
    bool whole = text ? end != text && !end[string_count_spaces(end)] : json_is_number(value);
    return whole && isfinite(number) ? number : NAN;
}

double reading_member(const json_t *object, const char *key)
{
    return reading_number(json_object_get(object, key));
}

static const json_t *follow_path(const json_t *value, const char *path)
{
    size_t length = strcspn(path, ">|");
    if (!value || !length)
        return value;
    const char *rest = path + length + (path[length] == '>');
    size_t first = strcspn(path, "+>|");
    if (first < length)
        return json_object_getn(value, path, first) ? follow_path(value, path + first + 1) : NULL;
    if (*path != '*' && *path != '%')
        return follow_path(json_object_getn(value, path, length), rest);
    const json_t *found;
    FOR_EACH_ITEM (item, i, *path == '*' ? value : NULL)
        if ((found = follow_path(item, rest)))
            return found;
    FOR_EACH_MEMBER (member, key, *path == '%' ? value : NULL)
        if ((found = follow_path(member, rest)))
            return found;
    return NULL;
}

const json_t *reading_find(const json_t *value, const char *paths)
{
    for (const char *path = paths; path; path = strchr(path, '|')) {
        path += *path == '|';
        const json_t *found = follow_path(value, path);
        if (found)
            return found;
    }
    return NULL;
}

double reading_nanoseconds_per(const char *unit)
{
    char *one = xasprintf("1%s", unit ? unit : "");
    int64_t nanoseconds = 0;
    bool known = unit && (unsigned char)*unit > '9' && !units_parse_duration(one, &nanoseconds);
    free(one);
    return known ? (double)nanoseconds : NAN;
}

const char *reading_time_flaw(struct arena *arena, const char *what, double ns)
{
    if (ns >= 0 && ns <= LONGEST_TIME_NS)
        return NULL;
    const char *flaw = isnan(ns) ? "missing, or no number such as 1.5"
                       : ns < 0  ? "negative"
                                 : "too long to be a time";
    return arena_printf(arena, "%s is %s", what, flaw);
}

int reading_check_time(struct reading *reading, const json_t *object, const char *what, double ns)
{
    const char *flaw = reading_time_flaw(reading->arena, what, ns);
    return flaw ? reading_refuse(reading, object, flaw) : 0;
}

int reading_check_time_at(struct reading *reading, size_t line, const char *what, double ns)
{
    const char *flaw = reading_time_flaw(reading->arena, what, ns);
    return flaw ? reading_refuse_line(reading, line, flaw) : 0;
}
