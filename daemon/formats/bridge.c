/* BRIDGE: this whole file. */
#include "base/units.h"
#include "formats/csv.h"
#include "formats/go_format.h"
#include "formats/list_text.h"
#include "formats/run_rows.h"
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

static struct runs runs_from(struct arena *arena, const json_t *list)
{
    struct runs runs = {0};
    FOR_EACH_ITEM (run, i, list)
        record_from_json(arena, &run_type, LIST_ADD(arena, &runs, {0}), run);
    return runs;
}

void run_rows_csv(struct text *out, const json_t *runs, bool with_heading)
{
    struct arena arena = {0};
    run_rows_csv_typed(out, runs_from(&arena, runs), with_heading);
    arena_fini(&arena);
}

void go_format_write(struct text *out, const json_t *runs)
{
    struct arena arena = {0};
    go_format_write_typed(out, runs_from(&arena, runs));
    arena_fini(&arena);
}
