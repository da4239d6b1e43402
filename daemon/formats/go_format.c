/* Runs in Go's benchmark format: a line for each sample. */
#include "formats/formats.h"
#include "spec/settings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The bytes of a character at which Go's reader would split a line, or 0. */
static size_t space_length(const char *text)
{
    static const char *const wide[] = {"\xC2\xA0", "\xE1\x9A\x80", "\xE2\x81\x9F", "\xE3\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (string_starts_with(text, wide[i]))
            return strlen(wide[i]);
    unsigned char last = string_starts_with(text, "\xE2\x80") ? (unsigned char)text[2] : 0;
    if ((last >= 0x80 && last <= 0x8A) || last == 0xA8 || last == 0xA9 || last == 0xAF)
        return 3;
    return *text == ' ';
}

static void add_without_spaces(struct text *out, const char *text)
{
    LOCAL_TEXT(printable);
    text_add_printable(&printable, text);
    for (const char *at = text_get(&printable); *at;) {
        size_t space = space_length(at);
        text_append(out, space ? "_" : at, 1);
        at += space ? space : 1;
    }
}

/* Settings become /KEY=VALUE, by which benchstat can make rows and columns. */
static void add_name(struct text *out, const struct run *run)
{
    const char *workload = run->bench.workload;
    const char *own = run->name ? run->name : "";
    LOCAL_TEXT(name);
    if (workload && *workload)
        text_addf(&name, "Benchmark%c%s", toupper((unsigned char)*workload), workload + 1);
    else
        text_addf(&name, "%s%s", string_starts_with(own, "Benchmark") ? "" : "Benchmark_", own);
    for (const struct setting *setting = case_settings(); setting->name; setting++) {
        /* The workload is in the name already, and the strategy is shown even at its default. */
        bool shown = setting->leads_name ? setting->type == TYPE_STRATEGY
                                         : !setting_is_default(setting, &run->bench);
        /* benchstat pairs two revisions by their names. */
        if (!shown || setting->type == TYPE_REVISION || !run->bench.settings.items)
            continue;
        text_addf(&name, "/%s=", setting->name);
        setting_format(&name, setting, map_get(run->bench.settings, setting->name));
    }
    if (run->result)
        text_addf(&name, "/result=%s", run->result);
    if (run->label)
        text_addf(&name, "/label=%s", run->label);
    add_without_spaces(out, text_get(&name));
}

static void add_header_line(struct text *out, const char *name, const char *value)
{
    text_addf(out, value ? "%s: " : "%s:", name);
    text_add_printable(out, value ? value : "");
    text_add(out, "\n");
}

static double figure_of(const struct run *run, const char *name, size_t sample)
{
    const struct sample_figure *figure = sample_figures_find(run->sample_figures, name);
    return figure && sample < figure->values.count ? figure->values.items[sample] : NAN;
}

/* For a run without a time. Go's units have no blanks, and must not be empty. */
static void add_main_metric(struct text *out, const char *name, const struct run *run)
{
    LOCAL_ARENA(arena);
    const struct metric *metric = metric_main(&arena, run);
    struct numbers samples = metric_samples(&arena, metric, run);
    LOCAL_TEXT(unit);
    add_without_spaces(&unit, *metric->unit ? metric->unit : metric->figure);
    for (size_t i = 0; i == 0 || i < samples.count; i++)
        text_addf(out, "%s\t1\t%.15g %s\n", name,
                  samples.count ? samples.items[i] : metric_stated(metric, run), text_get(&unit));
}

void go_format_write(struct text *out, struct runs runs)
{
    const char *machine = NULL;
    FOR_EACH (run, runs) {
        if (!string_is(run->machine, machine)) {
            add_header_line(out, "machine", run->machine);
            add_header_line(out, "platform", run->platform);
            add_header_line(out, "cpu", map_get_text(run->conditions, "cpu"));
        }
        machine = run->machine;
        LOCAL_TEXT(name);
        add_name(&name, run);
        if (run->interrupted || run->state != RUN_DONE) {
            text_addf(out, "# %s: %s\n",
                      run->interrupted ? "interrupted" : run_state_names[run->state], name.data);
            continue;
        }
        if (run->dropped)
            text_addf(out, "# the median of samples that were dropped: %s\n", name.data);
        if (isnan(run->time_ns.median)) {
            add_main_metric(out, name.data, run);
            continue;
        }
        /* A run without samples gets one line, with its median. */
        for (size_t i = 0; i == 0 || i < run->samples_ns.count; i++) {
            double time = run->samples_ns.count ? run->samples_ns.items[i] : run->time_ns.median;
            double megabytes = run->bytes_per_second * run->time_ns.median / time / 1e6;
            double peak = figure_of(run, "peak_rss_bytes", i);
            text_addf(out, "%s\t%.0f\t%.15g ns/op", name.data,
                      fmin(fmax(1, figure_of(run, "iterations", i)), 1e18), time);
            if (megabytes > 0 && isfinite(megabytes))
                text_addf(out, "\t%.6g MB/s", megabytes);
            if (!isnan(peak))
                text_addf(out, "\t%.0f peak-rss-bytes", peak);
            text_add(out, "\n");
        }
    }
}
