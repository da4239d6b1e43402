#include "runner/estimate.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "runner/admission.h"
#include "runner/forecast.h"

#include <math.h>

static void reserve(json_t *by_target, const char *target, json_t *file_sets)
{
    if (!json_object_get(by_target, target))
        json_object_set_new(by_target, target, json_object());
    json_t *reserved = json_object_get(by_target, target);
    const char *name;
    json_t *count;
    json_object_foreach (file_sets, name, count)
        json_set_integer(reserved, name,
                         larger(json_integer_value(count), json_get_integer(reserved, name)));
}

static double footprint_of(json_t *by_target)
{
    double bytes = 0;
    const char *target, *name;
    json_t *file_sets, *count;
    json_object_foreach (by_target, target, file_sets) {
        json_object_foreach (file_sets, name, count) {
            struct file_set file_set;
            file_set_from_name(name, &file_set);
            file_set.count = json_integer_value(count);
            bytes += (double)file_set_footprint(file_set);
        }
    }
    return bytes;
}

struct totals {
    json_t *by_target;
    double most_memory;
    double most_output; /* of one iteration */
    struct forecast round;
    bool guessed;
};

static void add_case(struct totals *totals, json_t *item, const json_t *settings, double median_ns)
{
    const char *target = json_get_text(settings, "target");
    struct dataset files = {0};
    struct error unknown_corpus;
    bool known = target && dataset_init(&files, settings, NULL, NULL, &unknown_corpus) == 0;
    if (known) {
        reserve(totals->by_target, target, files.file_sets);
        bool cached = json_text_is(settings, "cache", "warm") && !files.written;
        double memory =
            (double)fit_buffer_bytes(settings, &files) + (cached ? (double)files.bytes : 0);
        json_set_figure(item, "memory_bytes", memory);
        totals->most_memory = fmax(totals->most_memory, memory);
    }
    struct forecast forecast = forecast_case(settings, &files, median_ns);
    if (files.written)
        totals->most_output = fmax(totals->most_output, forecast.check_write_bytes);
    if (target && !known) /* only the machine that has the corpus knows its size */
        forecast.check_write_bytes = NAN;
    if (target && !known && isnan(median_ns))
        forecast.check_ns = forecast.iteration_ns = NAN;
    json_set_figure(item, "iteration_ns", round(forecast.iteration_ns));
    json_set_text(item, "time_basis", isnan(median_ns) ? "guess" : "history");
    totals->guessed |= isnan(median_ns);
    totals->round.check_ns += forecast.check_ns;
    totals->round.sample_ns += forecast.sample_ns;
    totals->round.check_write_bytes += forecast.check_write_bytes;
    totals->round.sample_write_bytes += forecast.sample_write_bytes;
    dataset_fini(&files);
}

json_t *needs_of(const json_t *plan, const json_t *medians)
{
    static const char *const shown[] = {"name",         "label",        "case",      "unsupported",
                                        "memory_bytes", "iteration_ns", "time_basis"};
    struct totals totals = {.by_target = json_object(), .most_memory = NAN};
    json_t *cases = json_array();
    FOR_EACH_ITEM (entry, i, json_object_get(plan, "cases")) {
        json_t *item = json_object();
        for (size_t j = 0; j < COUNT_OF(shown); j++)
            json_copy_member(item, entry, shown[j]);
        if (!json_get_text(entry, "unsupported"))
            add_case(&totals, item, json_object_get(entry, "case"),
                     json_get_number(medians, json_get_text(entry, "series_key")));
        json_array_append_new(cases, item);
    }
    json_t *needs = json_pack("{s:I, s:o, s:O}", "case_count", (json_int_t)json_array_size(cases),
                              "cases", cases, "notes", json_object_get(plan, "notes"));
    double samples = forecast_samples(json_object_get(plan, "settings"), totals.round.sample_ns);
    double test_files = footprint_of(totals.by_target);
    json_set_figure(needs, "duration_ms",
                    ceil((totals.round.check_ns + samples * totals.round.sample_ns) / MILLISECOND));
    json_set_text(needs, "time_basis", totals.guessed ? "guess" : "history");
    json_set_figure(needs, "memory_bytes", totals.most_memory);
    json_set_figure(needs, "disk_bytes", test_files + totals.most_output);
    json_set_figure(needs, "disk_write_bytes",
                    test_files + totals.round.check_write_bytes +
                        samples * totals.round.sample_write_bytes);
    json_decref(totals.by_target);
    return needs;
}
