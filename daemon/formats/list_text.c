#include "formats/list_text.h"

#include "analysis/differences.h"
#include "base/units.h"
#include "formats/table.h"
#include "model/job.h"
#include "model/machine.h"
#include "model/metric.h"
#include "model/page.h"
#include "model/series.h"

#include <inttypes.h>
#include <math.h>

#define ITEMS(list_type, page) LIST_AS(list_type, ((const struct page *)(page))->items)

/* Adds a cell for each string. */
#define ADD_CELLS(table, ...)                                                                      \
    add_cells(table, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static void add_cells(struct table *table, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_add(table, cells[i]);
}

static void finish_page(struct table *table, struct text *out, const struct page *page)
{
    table_finish(table, out);
    if (page->next)
        text_addf(out, "More with cursor=%s\n", page->next);
}

static const char *time_text(struct table *table, int64_t unix_ms)
{
    return unix_ms == NONE ? NULL : arena_strdup(&table->arena, units_time(unix_ms).text);
}

void jobs_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|created|machine|platform|cases|title");
    struct jobs jobs = ITEMS(jobs, page);
    FOR_EACH (job, jobs) {
        ADD_CELLS(&table, job->id, job_state_names[job->state], time_text(&table, job->created_at),
                  job->machine, job->platform);
        table_addf(&table, "%" PRId64, job->case_count);
        table_add(&table, job->title);
    }
    finish_page(&table, out, page);
}

void runs_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|started|machine|platform|median|name");
    struct runs runs = ITEMS(runs, page);
    FOR_EACH (run, runs) {
        ADD_CELLS(&table, run->id, run_state_names[run->state], time_text(&table, run->started_at),
                  run->machine, run->platform);
        table_add_duration(&table, run->time_ns.median);
        table_add(&table, run->name);
    }
    finish_page(&table, out, page);
}

void series_list_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllrl", "id|machine|platform|latest|name");
    struct series_list list = ITEMS(series_list, page);
    FOR_EACH (series, list) {
        ADD_CELLS(&table, series->id, series->machine, series->platform);
        table_add_duration(&table, series->latest_median_ns);
        table_add(&table, series->name);
    }
    finish_page(&table, out, page);
}

void machines_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "llllrrl", "name|state|cpu|kernel|cores|memory|platforms");
    struct machines machines = ITEMS(machines, page);
    FOR_EACH (machine, machines) {
        struct map description = machine->description;
        struct value cores = map_get(description, "cores");
        ADD_CELLS(&table, machine->name, machine_state_names[machine->state],
                  map_get_text(description, "cpu"), map_get_text(description, "kernel"));
        table_addf(&table, "%" PRId64, cores.kind == VALUE_INTEGER ? cores.integer : 0);
        table_add_size(&table, value_number(map_get(description, "memory_bytes")));
        const char *platforms = strings_join(&table.arena, machine->platforms, ", ");
        table_add(&table, *platforms ? platforms : NULL);
    }
    finish_page(&table, out, page);
}

static void add_step(struct table *table, const struct change *change)
{
    LOCAL_TEXT(conditions);
    differences_add_text(&conditions, change->conditions);
    table_add_ratio(table, change->ratio, (struct interval){NAN, NAN});
    table_add(table, conditions.data);
}

void series_text(struct text *out, const void *series_history)
{
    const struct series_history *history = series_history;
    text_addf(out, "Series %s: %s on %s, by %s\n\n", history->series.id, history->series.name,
              history->series.machine, history->metric);
    bool has_interval = metric_find(history->metric) == DEFAULT_METRIC;
    struct table table;
    table_init(&table, "llrr", has_interval ? "time|run|median|95% interval" : "time|run|median");
    FOR_EACH (point, history->points) {
        ADD_CELLS(&table, time_text(&table, point->time), point->run_id);
        table_add_quantity(&table, point->value, history->unit);
        if (has_interval)
            table_add_interval(&table, point->ci_low_ns, point->ci_high_ns);
    }
    table_finish(&table, out);
    if (history->thinned)
        text_addf(out,
                  "These are the extremes among %" PRId64
                  " points; from, to and points show more.\n",
                  history->point_count);

    struct changes changes =
        history->stored_changes.items ? history->stored_changes : history->unstored_changes;
    if (!changes.count)
        return;
    text_add(out, "\n");
    table_init(&table, "llrl", "step at|run|ratio|what changed");
    FOR_EACH (change, changes) {
        ADD_CELLS(&table, time_text(&table, change->time), change->run_id);
        add_step(&table, change);
    }
    table_finish(&table, out);
}

void changes_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|time|machine|series|ratio|what changed");
    struct changes changes = ITEMS(changes, page);
    FOR_EACH (change, changes) {
        ADD_CELLS(&table, change->id, change_state_names[change->state],
                  time_text(&table, change->time), change->machine, change->name);
        add_step(&table, change);
    }
    finish_page(&table, out, page);
}

void baselines_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "llll", "name|job|pinned|title");
    struct baselines baselines = ITEMS(baselines, page);
    FOR_EACH (baseline, baselines)
        ADD_CELLS(&table, baseline->name, baseline->job_id, time_text(&table, baseline->pinned_at),
                  baseline->title);
    finish_page(&table, out, page);
}
