#include "made_up_runs.h"

#include "spec/document.h"
#include "spec/spec.h"
#include "unit.h"

struct arena test_arena;

struct run made_up_run(const char *name, double median, size_t samples)
{
    static int count;
    struct run run;
    record_init(&run_type, &run);
    run.id = arena_printf(&test_arena, "r%d", ++count);
    run.name = name;
    run.work = "work";
    run.state = RUN_DONE;
    for (size_t i = 0; i < samples; i++)
        LIST_ADD(&test_arena, &run.samples_ns, median + (double)i - (double)(samples - 1) / 2);
    run_summarise_time(&run);
    return run_in("j1", "m1", run);
}

struct map parsed_spec(const char *spec)
{
    struct map map;
    struct error error;
    if (document_parse(&test_arena, spec, strlen(spec), &map, &error))
        fail_msg("%s", error.detail);
    return map;
}

struct run made_up_case(const char *spec, double median)
{
    struct plan plan;
    struct error error;
    if (spec_plan(&test_arena, parsed_spec(spec), NULL, &plan, &error))
        fail_msg("%s", error.detail);
    struct run run = made_up_run(NULL, median, 10);
    run_set_case(&run, plan.cases.items);
    return run;
}

struct run run_in(const char *job_id, const char *machine, struct run run)
{
    run.job_id = job_id;
    run.machine = machine;
    return run;
}

struct run run_that_failed(struct run run)
{
    run.state = RUN_FAILED;
    run.error = "it broke";
    return run;
}

static struct numbers read_score(struct arena *arena, const struct metric *metric,
                                 const struct run *run)
{
    (void)arena, (void)metric;
    return run->samples_ns;
}

const struct metric score_metric = {
    .name = "score", .unit = "bytes", .higher_is_better = true, .samples = read_score};

static struct history read_nothing(struct arena *arena, void *context, const struct run *run,
                                   const struct run *counterpart, const struct metric *metric)
{
    (void)arena, (void)context, (void)run, (void)counterpart, (void)metric;
    return (struct history){0};
}

const struct history_source no_history = {read_nothing, NULL};

const char *joined(struct strings list)
{
    return strings_join(&test_arena, list, "; ");
}

const char *reply_of(const struct record_type *type, const void *record)
{
    struct text text = {0};
    text_add_record(&text, type, record, IN_REPLY);
    return arena_take_text(&test_arena, &text);
}
