#include "formats/list_text.h"

#include "analysis/differences.h"
#include "base/units.h"
#include "formats/table.h"

#include <inttypes.h>

static void add_members(struct table *table, const json_t *item, const char *names)
{
    json_t *list = json_words(names);
    FOR_EACH_ITEM (name, i, list)
        table_add(table, json_get_text(item, json_string_value(name)));
    json_decref(list);
}

static void finish_page(struct table *table, struct text *out, const json_t *page)
{
    table_finish(table, out);
    if (json_get_text(page, "next"))
        text_addf(out, "More with cursor=%s\n", json_get_text(page, "next"));
}

void jobs_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|created|machine|platform|cases|title");
    FOR_EACH_ITEM (job, i, json_object_get(page, "items")) {
        add_members(&table, job, "id state created_at machine platform");
        table_addf(&table, "%" PRId64, json_get_integer(job, "case_count"));
        add_members(&table, job, "title");
    }
    finish_page(&table, out, page);
}

void runs_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|started|machine|platform|median|name");
    FOR_EACH_ITEM (run, i, json_object_get(page, "items")) {
        add_members(&table, run, "id state started_at machine platform");
        table_add_duration(&table, json_get_number(json_object_get(run, "time_ns"), "median"));
        add_members(&table, run, "name");
    }
    finish_page(&table, out, page);
}

void series_list_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "lllrl", "id|machine|platform|latest|name");
    FOR_EACH_ITEM (series, i, json_object_get(page, "items")) {
        add_members(&table, series, "id machine platform");
        table_add_duration(&table, json_get_number(series, "latest_median_ns"));
        add_members(&table, series, "name");
    }
    finish_page(&table, out, page);
}

void machines_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "llllrrl", "name|state|cpu|kernel|cores|memory|platforms");
    FOR_EACH_ITEM (machine, i, json_object_get(page, "items")) {
        const json_t *description = json_object_get(machine, "description");
        add_members(&table, machine, "name state");
        add_members(&table, description, "cpu kernel");
        table_addf(&table, "%" PRId64, json_get_integer(description, "cores"));
        table_add_size(&table, json_get_number(description, "memory_bytes"));
        struct text platforms = {0};
        text_add_joined(&platforms, json_object_get(machine, "platforms"), ", ");
        table_add(&table, platforms.data);
        text_fini(&platforms);
    }
    finish_page(&table, out, page);
}

static void add_step(struct table *table, const json_t *change)
{
    struct text conditions = {0};
    differences_add_text(&conditions, json_object_get(change, "conditions"));
    table_add_ratio(table, json_get_number(change, "ratio"), NULL);
    table_add(table, conditions.data);
    text_fini(&conditions);
}

void series_text(struct text *out, const json_t *series)
{
    text_addf(out, "Series %s: %s on %s, by %s\n\n", json_get_text(series, "id"),
              json_get_text(series, "name"), json_get_text(series, "machine"),
              json_get_text(series, "metric"));
    bool time = json_text_is(series, "metric", "time");
    struct table table;
    table_init(&table, "llrr", time ? "time|run|median|95% interval" : "time|run|median");
    FOR_EACH_ITEM (point, i, json_object_get(series, "points")) {
        add_members(&table, point, "time run_id");
        (json_text_is(series, "unit", "ns") ? table_add_duration : table_add_size)(
            &table, json_get_number(point, "value"));
        if (time)
            table_add_interval(&table, json_get_number(point, "ci_low_ns"),
                               json_get_number(point, "ci_high_ns"));
    }
    table_finish(&table, out);
    if (json_get_flag(series, "thinned"))
        text_addf(out,
                  "These are the extremes among %" PRId64
                  " points; from, to and points show more.\n",
                  json_get_integer(series, "point_count"));
    if (!json_array_size(json_object_get(series, "change_points")))
        return;
    text_add(out, "\n");
    table_init(&table, "llrl", "step at|run|ratio|what changed");
    FOR_EACH_ITEM (change, i, json_object_get(series, "change_points")) {
        add_members(&table, change, "time run_id");
        add_step(&table, change);
    }
    table_finish(&table, out);
}

void changes_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|time|machine|series|ratio|what changed");
    FOR_EACH_ITEM (change, i, json_object_get(page, "items")) {
        add_members(&table, change, "id state time machine name");
        add_step(&table, change);
    }
    finish_page(&table, out, page);
}

void baselines_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "llll", "name|job|pinned|title");
    FOR_EACH_ITEM (baseline, i, json_object_get(page, "items"))
        add_members(&table, baseline, "name job_id pinned_at title");
    finish_page(&table, out, page);
}

void schedules_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "llllllll", "id|state|cron|interval|next|last job|name|error");
    FOR_EACH_ITEM (schedule, i, json_object_get(page, "items"))
        add_members(&table, schedule, "id state cron interval next_at last_job_state name error");
    finish_page(&table, out, page);
}

void catalog_text(struct text *out, const json_t *catalog)
{
    struct table table;
    table_init(&table, "llll", "workload|runtime|strategy|how it works");
    FOR_EACH_ITEM (strategy, i, json_object_get(catalog, "strategies")) {
        add_members(&table, strategy, "workload runtime name");
        if (json_get_flag(strategy, "available"))
            add_members(&table, strategy, "summary");
        else
            table_addf(&table, "Unavailable: %s", json_get_text(strategy, "reason"));
    }
    table_finish(&table, out);

    text_add(out, "\n");
    table_init(&table, "lll", "setting|scope|meaning");
    FOR_EACH_ITEM (setting, i, json_object_get(catalog, "settings"))
        add_members(&table, setting, "name scope help");
    table_finish(&table, out);
}

void presets_text(struct text *out, const json_t *page)
{
    struct table table;
    table_init(&table, "ll", "preset|what it runs");
    FOR_EACH_ITEM (preset, i, json_object_get(page, "items"))
        add_members(&table, preset, "name summary");
    table_finish(&table, out);
}

void needs_text(struct text *out, const json_t *needs)
{
    struct table table;
    table_init(&table, "llrl", "case|label|memory|cannot run");
    FOR_EACH_ITEM (entry, i, json_object_get(needs, "cases")) {
        add_members(&table, entry, "name label");
        table_add_size(&table, json_get_number(entry, "memory_bytes"));
        add_members(&table, entry, "unsupported");
    }
    table_finish(&table, out);
    text_addf(out, "\nTest files: %s\n", units_size(json_get_number(needs, "disk_bytes")).text);
    if (json_get_given(needs, "disk_write_bytes"))
        text_addf(out, "Written to the disk: up to %s\n",
                  units_size(json_get_number(needs, "disk_write_bytes")).text);
    if (json_get_given(needs, "duration_ms"))
        text_addf(out, "Time, once the test files are there: about %s, %s\n",
                  units_duration(json_get_number(needs, "duration_ms") * 1e6).text,
                  json_text_is(needs, "time_basis", "guess") ? "at a guess" : "by earlier runs");
    FOR_EACH_ITEM (note, i, json_object_get(needs, "notes"))
        text_addf(out, "Note: %s\n", json_string_value(note));
}
