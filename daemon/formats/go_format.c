#include "formats/go_format.h"

#include "spec/value.h"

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

static void add_as_one_word(struct text *out, const char *words)
{
    struct text printable = {0};
    text_add_printable(&printable, words);
    for (const char *at = text_get(&printable); *at;) {
        size_t space = space_length(at);
        text_append(out, space ? "_" : at, 1);
        at += space ? space : 1;
    }
    text_fini(&printable);
}

/* Settings become /KEY=VALUE, by which benchstat can make rows and columns. */
static void add_name(struct text *out, const json_t *run)
{
    const json_t *settings = json_get_given(run, "case");
    const char *workload = json_get_text_or(settings, "workload", "");
    const char *own = json_get_text_or(run, "name", "");
    struct text name = {0};
    if (*workload)
        text_addf(&name, "Benchmark%c%s", toupper((unsigned char)*workload), workload + 1);
    else
        text_addf(&name, "%s%s", string_starts_with(own, "Benchmark") ? "" : "Benchmark_", own);
    for (const struct setting *setting = setting_table; settings && !setting->of_job; setting++) {
        if (string_is(setting->name, "workload") ||
            (setting->type != TYPE_STRATEGY && value_is_default(setting, settings)))
            continue;
        text_addf(&name, "/%s=", setting->name);
        value_format(&name, setting, json_object_get(settings, setting->name));
    }
    if (json_get_text(run, "label"))
        text_addf(&name, "/label=%s", json_get_text(run, "label"));
    add_as_one_word(out, text_get(&name));
    text_fini(&name);
}

static void add_heading(struct text *out, const json_t *run)
{
    const json_t *conditions = json_object_get(run, "conditions");
    const char *const lines[][2] = {{"machine", json_get_text(run, "machine")},
                                    {"platform", json_get_text(run, "platform")},
                                    {"cpu", json_get_text(conditions, "cpu")}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        text_addf(out, lines[i][1] ? "%s: " : "%s:", lines[i][0]);
        text_add_printable(out, lines[i][1] ? lines[i][1] : "");
        text_add(out, "\n");
    }
}

static double figure_of(const json_t *run, const char *name, size_t sample)
{
    const json_t *value =
        json_array_get(json_object_get(json_object_get(run, "sample_figures"), name), sample);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void add_line(struct text *out, const json_t *run, double time, size_t sample)
{
    double median = json_get_number(json_object_get(run, "time_ns"), "median");
    double megabytes = json_get_number(run, "bytes_per_second") * median / time / 1e6;
    double peak = figure_of(run, "peak_rss_bytes", sample);
    add_name(out, run);
    text_addf(out, "\t%.0f\t%.15g ns/op", fmin(fmax(1, figure_of(run, "iterations", sample)), 1e18),
              time);
    if (megabytes > 0 && isfinite(megabytes))
        text_addf(out, "\t%.6g MB/s", megabytes);
    if (!isnan(peak))
        text_addf(out, "\t%.0f peak-rss-bytes", peak);
    text_add(out, "\n");
}

void go_format_write(struct text *out, const json_t *runs)
{
    const char *machine = NULL;
    FOR_EACH_ITEM (run, i, runs) {
        const json_t *samples = json_object_get(run, "samples_ns");
        if (!json_text_is(run, "machine", machine))
            add_heading(out, run);
        machine = json_get_text(run, "machine");
        const char *state =
            json_get_flag(run, "interrupted") ? "interrupted" : json_get_text(run, "state");
        if (!string_is(state, "done")) {
            text_addf(out, "# %s: ", state);
            add_name(out, run);
            text_add(out, "\n");
            continue;
        }
        FOR_EACH_ITEM (time, j, samples)
            add_line(out, run, json_number_value(time), j);
        if (!json_array_size(samples))
            add_line(out, run, json_get_number(json_object_get(run, "time_ns"), "median"), 0);
    }
}
