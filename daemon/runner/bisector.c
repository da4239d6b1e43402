/* Gives projects/bisect.c its samples. The job's two runs are those of the latest pair of commits
 * that it keeps. */
#include "runner/checkouts.h"

#include "model/metric.h"
#include "projects/bisect.h"

struct candidate {
    int64_t position;
    struct measurement measurement;
};

struct bisector {
    struct runner *runner;
    struct prepared_case admitted;
    struct bisect_subject subject;
    DEFINE_LIST(candidates, struct candidate) step;
};

static void begin_step(void *context, struct integers positions)
{
    struct bisector *bisector = context;
    struct runner *runner = bisector->runner;
    struct arena *arena = runner->arena;
    bisector->step = (struct candidates){0};
    FOR_EACH (position, positions) {
        struct planned_case planned = runner->job->cases.items[0];
        struct code *code = ARENA_NEW(arena, struct code, 1);
        *code = *planned.code;
        code->commit = runner->bisection->commits.items[*position];
        planned.code = code;
        struct candidate *candidate = LIST_ADD(arena, &bisector->step, {.position = *position});
        measurement_init(arena, &candidate->measurement, ARENA_NEW(arena, struct run, 1), &planned);
        candidate->measurement.prepared = bisector->admitted;
    }
    FOR_EACH (checkout, runner->checkouts) {
        bool needed = false;
        FOR_EACH (candidate, bisector->step)
            needed |= string_is(candidate->measurement.run->code->commit.id,
                                (*checkout)->sandbox.code->commit.id);
        if (!needed)
            checkout_release(*checkout);
    }
}

static struct measurement *measurement_at(const struct bisector *bisector, int64_t position)
{
    struct candidate *candidate = bisector->step.items;
    while (candidate->position != position)
        candidate++;
    return &candidate->measurement;
}

/* The run whose figure is followed. NULL with the measurement ended when there is none. */
static struct run *followed_run(struct bisection *bisection, struct measurement *measurement)
{
    if (!measurement->run->code->benchmark.prints_results)
        return measurement->run;
    struct strings names = {0};
    FOR_EACH (run, measurement->printed) {
        if (!bisection->result && measurement->printed.count == 1)
            bisection->result = (*run)->result;
        if (string_is((*run)->result, bisection->result))
            return *run;
        LIST_ADD(measurement->arena, &names, (*run)->result);
    }
    measurement_end(measurement, RUN_FAILED,
                    arena_printf(measurement->arena, "`result` must name one that it prints: %s",
                                 strings_join_some(measurement->arena, names, ", ", A_FEW_NAMES)));
    return NULL;
}

static double latest_value(struct bisector *bisector, struct measurement *measurement)
{
    struct arena *arena = measurement->arena;
    struct bisection *bisection = bisector->runner->bisection;
    const struct run *run = followed_run(bisection, measurement);
    if (!run)
        return NAN;
    const struct metric *metric =
        bisection->metric ? metric_find(arena, bisection->metric) : metric_main(arena, run);
    struct numbers values = metric ? metric_samples(arena, metric, run) : (struct numbers){0};
    if (values.count != measurement->run->samples_ns.count || !values.count || !metric) {
        measurement_end(measurement, RUN_FAILED,
                        arena_printf(arena, "a sample had no %s",
                                     metric ? metric->name : "metric of that name"));
        return NAN;
    }
    bisection->metric = metric->name;
    bisector->subject.higher_is_better = metric_as_in(arena, metric, run)->higher_is_better;
    return values.items[values.count - 1];
}

static double take_sample(void *context, int64_t position, const char **error)
{
    struct bisector *bisector = context;
    struct runner *runner = bisector->runner;
    struct measurement *measurement = measurement_at(bisector, position);
    if (!measurement->check) {
        runner_provide_code(runner, measurement);
        runner_take(runner, measurement, REQUEST_CHECK);
    }
    runner_take(runner, measurement, REQUEST_SAMPLE);
    runner->bisection_samples++;
    if (cancel_due(runner->cancel))
        return NAN;
    double value = measurement->run->state ? NAN : latest_value(bisector, measurement);
    *error = measurement->run->error;
    return value;
}

static void keep_pair(void *context, int64_t base, int64_t other)
{
    const struct bisector *bisector = context;
    struct measurement *kept = bisector->runner->measurements.items;
    kept[0] = *measurement_at(bisector, base);
    kept[1] = *measurement_at(bisector, other);
}

void bisector_run(struct runner *runner)
{
    const struct job_settings *settings = &runner->job->settings;
    struct measurement *kept = runner->measurements.items;
    if (runner->measurements.count != 2 || runner->bisection->commits.count < 2 ||
        kept[0].run->state || !kept[0].run->code)
        return;
    struct bisector bisector = {runner, kept[0].prepared,
                                .subject = {begin_step, take_sample, keep_pair, &bisector,
                                            .step_budget_ns = settings->time_budget_ns,
                                            .seed = (uint64_t)settings->seed}};
    bisect_run(runner->arena, runner->bisection, &bisector.subject);
    /* A half of a pair is no result. */
    const char *error = kept[0].run->error ? kept[0].run->error : kept[1].run->error;
    FOR_EACH (measurement, runner->measurements)
        if (!cancel_due(runner->cancel))
            measurement_end(measurement, error ? RUN_FAILED : RUN_DONE,
                            error ? "the other end of the bisection could not be measured" : NULL);
}
