/* The results that a benchmark prints. Each becomes a run, with one sample from each process. */
#include "runner/measurement.h"

#include "base/clock.h"
#include "imports/import.h"
#include "model/metric.h"
#include "spec/settings.h"

#include <string.h>

static struct run *run_for(struct measurement *measurement, const struct run *printed)
{
    struct arena *arena = measurement->arena;
    struct run *run = index_get(&measurement->printed_by_name, printed->name);
    if (run)
        return run;
    run = *LIST_ADD(arena, &measurement->printed, record_create(arena, &run_type));
    const struct run *copy = record_copy(arena, &run_type, printed);
    run->result = copy->name;
    run->source = copy->source;
    run->direction = copy->direction;
    run->counter_units = copy->counter_units;
    run->state = RUN_DONE;
    index_set(arena, &measurement->printed_by_name, run->result, run);
    return run;
}

/* The tool's own samples share a process, so they say nothing of how processes differ. */
static void add_figures(struct arena *arena, struct run *run, const struct run *printed)
{
    struct sample_figures *figures = &run->sample_figures;
    if (!isnan(printed->time_ns.median))
        LIST_ADD(arena, &run->samples_ns, printed->time_ns.median);
    FOR_EACH (counter, printed->counters) {
        sample_figures_add(arena, figures, counter->name, counter->value);
        if (isnan(figures_get(run->counters, counter->name)))
            figures_set(arena, &run->counters, arena_strdup(arena, counter->name), counter->value);
    }
    const struct figure others[] = {
        {"peak_rss_bytes", printed->peak_rss_bytes},
        {"bytes_per_second", printed->bytes_per_second},
        {"io_operations_per_second", printed->io_operations_per_second}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (isnan(figures_get(printed->counters, others[i].name)))
            sample_figures_add(arena, figures, others[i].name, others[i].value);
    FOR_EACH (latency, printed->latency_ns)
        sample_figures_add(arena, figures, short_printf("latency_%s_ns", latency->name).text,
                           latency->value);
    FOR_EACH (latency, printed->sync_latency_ns)
        sample_figures_add(arena, figures, short_printf("sync_latency_%s_ns", latency->name).text,
                           latency->value);
    run_summarise_time(run);
}

int printed_add(struct measurement *measurement, const char *output, bool counts,
                struct error *error)
{
    LOCAL_ARENA(scratch);
    struct import import;
    struct import_options options = {.machine = "here"};
    if (import_read(&scratch, output, options, &import, error)) {
        measurement->run->output = output_last_lines(measurement->arena, output);
        char *advice = strstr(error->detail, " It takes ");
        if (advice)
            *advice = '\0';
        return error_set(error, ERROR_INVALID,
                         "no results could be read from its standard output, which was to have a "
                         "format that benchd imports. %s",
                         *output ? error->detail : "It was empty.");
    }
    FOR_EACH (printed, import.runs) {
        if (measurement->printed.count > SPEC_MAX_CASES)
            break;
        struct run *run = run_for(measurement, printed);
        if (printed->state != RUN_DONE && run->state == RUN_DONE) {
            run->state = RUN_FAILED;
            run->error = arena_strdup(measurement->arena, printed->error);
        }
        if (counts && printed->state == RUN_DONE)
            add_figures(measurement->arena, run, printed);
    }
    if (measurement->printed.count <= SPEC_MAX_CASES)
        return 0;
    return error_set(error, ERROR_INVALID, "it printed more than %d results; split the benchmark",
                     SPEC_MAX_CASES);
}

static double median_of(const struct run *run, const char *name)
{
    const struct sample_figure *figure = sample_figures_find(run->sample_figures, name);
    return figure ? stats_median(figure->values) : NAN;
}

static void complete(struct arena *arena, struct run *run, const struct run *whole)
{
    run->started_at = whole->started_at;
    run->bench = whole->bench;
    run->code = whole->code;
    run->name = arena_printf(arena, "%s: %s", whole->name, run->result);
    run->cache = whole->cache;
    run->profile = whole->profile;
    run->conditions = whole->conditions;
    run->verified = whole->verified;
    FOR_EACH (counter, run->counters)
        counter->value = median_of(run, counter->name);
    run->peak_rss_bytes = median_of(run, "peak_rss_bytes");
    run->bytes_per_second = median_of(run, "bytes_per_second");
    run->io_operations_per_second = median_of(run, "io_operations_per_second");
    run->iterations_per_second = run->time_ns.median > 0 ? SECOND / run->time_ns.median : NAN;
    if (!isfinite(run->margin_of_error_percent))
        run->margin_of_error_percent = NAN;
    size_t count = run_sample_count(run);
    if (run->state == RUN_DONE && count != whole->samples_ns.count) {
        run->state = RUN_FAILED;
        run->error = arena_printf(arena, "it was printed in only %zu of %zu samples", count,
                                  whole->samples_ns.count);
    }
    strings_append(arena, &run->warnings, whole->warnings);
    run->noise = ARENA_NEW(arena, struct run_noise, 1);
    *run->noise = *whole->noise;
    run_report_disturbance(arena, run);
}

void printed_finish(struct measurement *measurement, struct runs *runs)
{
    struct arena *arena = measurement->arena;
    FOR_EACH (run, measurement->printed) {
        complete(arena, *run, measurement->run);
        /* The profile is of the whole process, and once is enough. */
        if (run > measurement->printed.items)
            (*run)->profile = NULL;
        LIST_ADD(arena, runs, **run);
    }
}
