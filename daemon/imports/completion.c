#include "imports/completion.h"

#include "analysis/blanks.h"
#include "base/clock.h"
#include "stats/disturbance.h"
#include "stats/samples.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* More would make every list that has the run slow. */
enum { MAX_SAMPLES_KEPT = 100000, MAX_FIGURES = 64 };

static void fill_time(json_t *run)
{
    json_t *warnings = json_object_get(run, "warnings");
    struct samples samples = samples_from_json(json_object_get(run, "samples_ns"));
    struct summary summary = stats_summarise(samples.values, samples.count);
    json_t *time = stats_summary_to_json(summary);
    const char *name;
    json_t *given;
    json_object_foreach (samples.count ? NULL : json_object_get(run, "time_ns"), name, given)
        if (json_is_number(given) && json_number_value(given) >= 0)
            json_set_figure(time, name, round(json_number_value(given) * 1e6) / 1e6);
    if (!json_get_given(time, "median") && json_get_given(time, "mean")) {
        json_set_figure(time, "median", json_get_number(time, "mean"));
        json_add_note(warnings, "the file has no median, so its mean stands in");
    }
    if (!json_get_given(time, "median") && json_text_is(run, "state", "done")) {
        json_set_text(run, "state", "failed");
        json_set_text(run, "error", "the file has no time for it");
    }
    json_object_set_new(run, "time_ns", time);
    json_set_figure(run, "margin_of_error_percent",
                    round(stats_margin_percent(summary) * 1000) / 1000);
    json_set_figure(run, "iterations_per_second",
                    json_text_is(run, "source", "fio") ? NAN
                                                       : SECOND / json_get_number(time, "median"));
    free(samples.values);
}

static void fill_counters(json_t *run)
{
    static const char *const own_members[] = {"iterations", "peak_rss_bytes", "bytes_per_second"};
    json_t *counters = json_object_get(run, "counters");
    json_t *figures = json_object_get(run, "sample_figures");
    size_t samples = json_array_size(json_object_get(run, "samples_ns"));
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(figures, next, name, value)
    {
        json_set_figure(counters, name, stats_median_of_json(value));
        /* With gaps, nothing says which value is whose. */
        if (json_array_size(value) != samples || json_object_size(counters) > MAX_FIGURES)
            json_object_del(figures, name);
    }
    for (size_t i = 0; i < COUNT_OF(own_members); i++)
        if (json_object_get(counters, own_members[i]))
            json_move_member(run, counters, own_members[i]);
    json_object_foreach_safe(counters, next, name, value)
    {
        if (json_is_null(value))
            json_object_del(counters, name);
    }
    if (samples <= MAX_SAMPLES_KEPT)
        return;
    json_add_note(json_object_get(run, "warnings"),
                  "the figures are of all %zu samples, but past %d the samples are not kept",
                  samples, MAX_SAMPLES_KEPT);
    json_array_clear(json_object_get(run, "samples_ns"));
    json_object_clear(figures);
}

static void fill_noise(json_t *run)
{
    const json_t *samples = json_object_get(run, "samples_ns");
    if (!json_array_size(samples))
        return;
    json_t *noise =
        json_pack("{s:n, s:n, s:n}", "other_cpu_cores", "steal_cores", "other_io_bytes_per_second");
    stats_report_disturbance(noise, samples, json_object_get(run, "warnings"));
    json_object_set_new(run, "noise", noise);
}

void completion_fill(json_t *run, const json_t *found)
{
    json_copy_member(run, found, "source");
    fill_time(run);
    fill_counters(run);
    fill_noise(run);

    json_t *conditions = json_copy(json_object_get(found, "conditions"));
    json_object_update(conditions, json_object_get(run, "conditions"));
    json_copy_member(conditions, found, "source");
    json_object_set_new(run, "conditions", conditions);

    json_t *name = json_object_get(run, "name");
    json_object_update_missing_new(run, json_pack("{s:O, s:O}", "title", name, "work", name));
    blanks_fill(run);
}
