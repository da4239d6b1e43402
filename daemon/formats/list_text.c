/* Lists as tables for a terminal. */
#include "formats/formats.h"
#include "model/machine.h"

#include <inttypes.h>

#define ITEMS(list_type, page) LIST_AS(list_type, ((const struct page *)(page))->items)

static void finish_page(struct table *table, struct text *out, const struct page *page)
{
    if (table)
        table_finish(table, out);
    if (page->next)
        text_addf(out, "More with cursor=%s\n", page->next);
}

static struct short_text time_text(int64_t unix_ms)
{
    return unix_ms == NONE ? (struct short_text){"-"} : units_time(unix_ms);
}

const char *with_origin(struct arena *arena, const char *name, struct origin origin)
{
    LOCAL_TEXT(words);
    const char *parts[] = {origin.project, origin.branch, commit_shortened(arena, origin.commit)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            text_add_item(&words, " ", parts[i]);
    return words.length ? arena_printf(arena, "%s [%s]", name, words.data) : name;
}

void jobs_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|created|machine|platform|cases|title");
    FOR_EACH (job, ITEMS(jobs, page)) {
        TABLE_ADD(&table, job->id, job_state_names[job->state], time_text(job->created_at).text,
                  job->machine, job->platform);
        table_addf(&table, "%" PRId64, job->case_count);
        /* Scripts split these lines at spaces, so the state has to stay one word. */
        table_addf(&table, "%s%s", with_origin(&table.arena, job->title, job->settings.origin),
                   job->partly_done ? " (partly done)" : "");
    }
    finish_page(&table, out, page);
}

static struct short_text main_figure(struct arena *arena, const struct run *run)
{
    const struct metric *metric = metric_main(arena, run);
    return quantity_text(metric_estimate(metric, run).median, metric->unit);
}

static struct short_text latest_figure(const struct series *series)
{
    return series->latest ? quantity_text(series->latest->median, series->latest->unit)
                          : quantity_text(series->latest_median_ns, UNIT_NS);
}

void runs_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|started|machine|platform|median|name");
    FOR_EACH (run, ITEMS(runs, page))
        TABLE_ADD(&table, run->id, run_state_names[run->state], time_text(run->started_at).text,
                  run->machine, run->platform, main_figure(&table.arena, run).text,
                  with_origin(&table.arena, run->name, run->origin));
    finish_page(&table, out, page);
}

void series_list_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllrl", "id|machine|platform|latest|name");
    FOR_EACH (series, ITEMS(series_list, page))
        TABLE_ADD(&table, series->id, series->machine, series->platform, latest_figure(series).text,
                  with_origin(&table.arena, series->name,
                              (struct origin){series->project, series->branch, NULL}));
    finish_page(&table, out, page);
}

void machines_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "llllrrl", "name|state|cpu|kernel|cores|memory|platforms");
    FOR_EACH (machine, ITEMS(machines, page)) {
        struct map description = machine->description;
        struct value cores = map_get(description, "cores");
        TABLE_ADD(&table, machine->name, machine_state_names[machine->state],
                  map_get_text(description, "cpu"), map_get_text(description, "kernel"));
        table_addf(&table, "%" PRId64, cores.kind == VALUE_INTEGER ? cores.integer : 0);
        table_add_size(&table, value_number(map_get(description, "memory_bytes")));
        const char *platforms = strings_join(&table.arena, machine->platforms, ", ");
        table_add(&table, *platforms ? platforms : NULL);
    }
    finish_page(&table, out, page);
}

void series_text(struct text *out, const void *series_history)
{
    const struct series_history *history = series_history;
    LOCAL_ARENA(arena);
    text_addf(out, "Series %s: %s on %s, by %s\n\n", history->series.id,
              with_origin(&arena, history->series.name,
                          (struct origin){history->series.project, history->series.branch, NULL}),
              history->series.machine, history->metric);
    bool has_commits = false;
    FOR_EACH (point, history->points)
        has_commits |= point->origin.commit != NULL;
    struct table table;
    table_init(&table, "llrrl",
               has_commits ? "time|run|median|95% interval|commit"
                           : "time|run|median|95% interval");
    FOR_EACH (point, history->points) {
        TABLE_ADD(&table, time_text(point->time).text, point->run_id,
                  quantity_text(point->value, history->unit).text);
        table_add_interval(&table, point->ci_low, point->ci_high, history->unit);
        if (has_commits)
            table_add(&table, commit_shortened(&table.arena, point->origin.commit));
    }
    table_finish(&table, out);
    if (history->thinned)
        text_addf(out, "These are the extremes among %zu points; from, to and points show more.\n",
                  (size_t)history->point_count);

    struct changes changes =
        history->stored_changes.items ? history->stored_changes : history->unstored_changes;
    if (!changes.count)
        return;
    text_add(out, "\n");
    table_init(&table, "llrl", "step at|run|ratio|what changed");
    FOR_EACH (change, changes) {
        TABLE_ADD(&table, time_text(change->time).text, change->run_id);
        change_add_cells(&table, change);
    }
    table_finish(&table, out);
}

void changes_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "lllllrl", "id|state|time|machine|series|ratio|what changed");
    FOR_EACH (change, ITEMS(changes, page)) {
        TABLE_ADD(&table, change->id, change_state_names[change->state],
                  time_text(change->time).text, change->machine,
                  change_series_name(&table.arena, change));
        change_add_cells(&table, change);
    }
    finish_page(&table, out, page);
}

void baselines_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "llll", "name|job|pinned|title");
    FOR_EACH (baseline, ITEMS(baselines, page))
        TABLE_ADD(&table, baseline->name, baseline->job_id, time_text(baseline->pinned_at).text,
                  with_origin(&table.arena, baseline->title,
                              (struct origin){.project = baseline->project}));
    finish_page(&table, out, page);
}

void schedules_text(struct text *out, const void *page)
{
    struct table table;
    table_init(&table, "llllllll", "id|state|cron|interval|next|last job|name|error");
    FOR_EACH (schedule, ITEMS(schedules, page)) {
        struct timing timing = schedule->timing;
        TABLE_ADD(&table, schedule->id, schedule_state_names[schedule->state], timing.cron,
                  timing.cron ? NULL : units_duration_exact(timing.interval_ns).text,
                  time_text(schedule->next_at).text,
                  schedule->last_job_id ? job_state_names[schedule->last_job_state] : NULL,
                  schedule->name, schedule->error);
    }
    finish_page(&table, out, page);
}

void alerts_text(struct text *out, const void *page)
{
    FOR_EACH (alert, ITEMS(alerts, page)) {
        text_addf(out, "%s  ", units_time(alert->time).text);
        alert_text(out, alert);
        text_add(out, "\n");
    }
    finish_page(NULL, out, page);
}
