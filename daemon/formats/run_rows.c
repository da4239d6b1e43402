#include "formats/run_rows.h"

#include "formats/csv.h"
#include "spec/settings.h"

#define WHOSE "job_id series_id name label machine platform started_at state"

/* New columns go at the end, since people's sheets and scripts count on the order. */
#define RUN_COLUMNS                                                                                \
    "id " WHOSE " error source samples iterations median_ns ci_low_ns ci_high_ns mean_ns "         \
    "stddev_ns min_ns max_ns p75_ns p99_ns p995_ns p999_ns bytes bytes_per_second "                \
    "io_operations_per_second output_bytes peak_rss_bytes rss_growth_bytes user_cpu_ns "           \
    "system_cpu_ns cache_achieved verified shared warnings"
#define SAMPLE_COLUMNS                                                                             \
    "run_id " WHOSE " sample time_ns iterations user_cpu_ns system_cpu_ns peak_rss_bytes "         \
    "rss_growth_bytes longest_stall_ns cpu_ns"

static json_t *flat_run(const json_t *run)
{
    json_t *row = json_copy((json_t *)run);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(run, "time_ns"), name, value) {
        struct text column = {0};
        text_addf(&column, "%s_ns", name);
        json_object_set(row, text_get(&column), value);
        text_fini(&column);
    }
    json_object_update_missing(row, json_object_get(run, "case"));
    json_object_update_missing(row, json_object_get(run, "counters"));
    json_object_set(row, "cache", json_object_get(json_object_get(run, "cache"), "requested"));
    json_object_set(row, "cache_achieved",
                    json_object_get(json_object_get(run, "cache"), "achieved"));
    json_set_integer(row, "samples", (int64_t)json_array_size(json_object_get(run, "samples_ns")));
    struct text warnings = {0};
    text_add_joined(&warnings, json_object_get(run, "warnings"), ". ");
    json_set_text(row, "warnings", text_get(&warnings));
    text_fini(&warnings);
    return row;
}

void run_rows_csv(struct text *out, const json_t *runs, bool with_heading)
{
    struct text columns = {0};
    text_add(&columns, RUN_COLUMNS);
    for (const struct setting *setting = setting_table; !setting->of_job; setting++)
        if (!setting->replaces)
            text_add_item(&columns, " ", setting->name);
    json_t *rows = json_array();
    FOR_EACH_ITEM (run, i, runs)
        json_array_append_new(rows, flat_run(run));
    (with_heading ? csv_write : csv_write_rows)(out, text_get(&columns), rows);
    json_decref(rows);
    text_fini(&columns);
}

json_t *sample_rows_of(const json_t *run, size_t first, size_t most)
{
    const json_t *samples = json_object_get(run, "samples_ns");
    json_t *whose = json_pack("{s:O?}", "run_id", json_object_get(run, "id"));
    json_t *members = json_words(WHOSE);
    FOR_EACH_ITEM (member, i, members)
        json_copy_member(whose, run, json_string_value(member));
    json_decref(members);

    json_t *rows = json_array();
    for (size_t i = first; i < first + most && i < json_array_size(samples); i++) {
        json_t *row = json_copy(whose);
        json_set_integer(row, "sample", (int64_t)i + 1);
        json_object_set(row, "time_ns", json_array_get(samples, i));
        const char *name;
        json_t *values;
        json_object_foreach (json_object_get(run, "sample_figures"), name, values)
            if (json_array_size(values) == json_array_size(samples) && !json_object_get(row, name))
                json_object_set(row, name, json_array_get(values, i));
        json_array_append_new(rows, row);
    }
    json_decref(whose);
    return rows;
}

void sample_rows_csv(struct text *out, const json_t *rows, bool with_heading)
{
    (with_heading ? csv_write : csv_write_rows)(out, SAMPLE_COLUMNS, rows);
}
