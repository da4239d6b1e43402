#include "runner/checkouts.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "spec/settings.h"

#include <math.h>
#include <stdlib.h>

#define WRITE_REPORT_INTERVAL (100 * MILLISECOND)
/* The calendar is never slewed by this much during a job, so more means that it was set. */
#define CLOCK_JUMP_MS 5000

/* With `samples: auto`, the precision is first looked at after so many rounds. */
enum { FIRST_LOOK = 15 };

struct bisection *runner_bisection(struct arena *arena, const struct runner *runner)
{
    if (!runner->bisection)
        return NULL;
    struct bisection *brief = ARENA_NEW(arena, struct bisection, 1);
    *brief = *runner->bisection;
    brief->commits = (struct commits){0};
    return brief;
}

/* As many for each step of a bisection as for each so far. */
static int64_t expected_samples(const struct runner *runner)
{
    double steps = 2 + ceil(log2((double)runner->bisection->commits.count));
    return (int64_t)((double)runner->bisection_samples * steps /
                     fmax(1, (double)runner->bisection->steps.count - 0.5));
}

/* The two counts of bytes are NONE unless test files are being written. */
static void report(const struct runner *runner, const char *phase, const char *case_name,
                   int64_t written, int64_t to_write)
{
    struct progress progress;
    record_init(&progress_type, &progress);
    progress.phase = phase;
    progress.case_name = case_name;
    progress.written_bytes = written;
    progress.to_write_bytes = to_write;
    double remaining_ns = 0;
    FOR_EACH (measurement, runner->measurements) {
        int64_t taken = measurement_count_samples(measurement);
        int64_t wanted = measurement->run->bench.steady_state ? larger(STEADY_ROUNDS, taken + 1)
                                                              : runner->samples_wanted;
        int64_t left = measurement->run->state ? 0 : wanted - taken;
        progress.samples_done += taken;
        progress.samples_total += taken + left;
        if (left)
            remaining_ns += measurement->check ? (double)left * (double)measurement->cost_ns : NAN;
    }
    LOCAL_ARENA(arena);
    progress.bisection = runner_bisection(&arena, runner);
    if (progress.bisection) {
        progress.samples_done = runner->bisection_samples;
        progress.samples_total = larger(progress.samples_done + 1, expected_samples(runner));
        remaining_ns = NAN;
    }
    double until_deadline = (double)(runner->cancel->deadline_ns - clock_steady_ns());
    if (!isnan(remaining_ns))
        progress.remaining_ms = (int64_t)fmax(0, fmin(remaining_ns, until_deadline)) / MILLISECOND;
    runner->options->progress(runner->options->context, runner->job, &progress);
}

static void report_writing(void *context, int64_t written, int64_t to_write)
{
    struct runner *runner = context;
    int64_t now = clock_steady_ns();
    if (now - runner->writing_reported_ns < WRITE_REPORT_INTERVAL)
        return;
    runner->writing_reported_ns = now;
    report(runner, "preparing", NULL, written, to_write);
}

static bool may_continue(const struct runner *runner, const struct measurement *measurement)
{
    return !measurement->run->state && !cancel_due(runner->cancel);
}

/* Admission counts the least that a job writes, but short samples repeat and `auto` takes more. */
static bool end_at_write_limit(const struct runner *runner, struct measurement *measurement,
                               int64_t iterations)
{
    int64_t limit = runner->options->host->write_limit_bytes;
    if (limit == NONE || !measurement->prepared.output_bytes ||
        saturating_product(measurement->prepared.output_bytes, iterations) <=
            limit - runner->written_bytes)
        return false;
    size_t taken = measurement->run->samples_ns.count;
    const char *reason = arena_printf(
        runner->arena, "sampling ended after %zu samples, at this machine's --write-limit of %s",
        taken, units_size((double)limit).text);
    bool enough = runner->job->settings.samples_word == SAMPLES_AUTO && taken >= MIN_AUTO_SAMPLES;
    if (enough)
        WARN(measurement, "%s", reason);
    measurement_end(measurement, enough ? RUN_DONE : RUN_FAILED, enough ? NULL : reason);
    return true;
}

void runner_take(struct runner *runner, struct measurement *measurement, enum request_mode mode)
{
    int64_t iterations = mode == REQUEST_CHECK ? 1
                                               : measurement->run->bench.warmup_iterations +
                                                     larger(1, measurement->last_iterations);
    if (!may_continue(runner, measurement) || end_at_write_limit(runner, measurement, iterations))
        return;
    report(runner, mode == REQUEST_CHECK ? "checking" : "sampling", measurement->run->name, NONE,
           NONE);
    sampler_run(runner, measurement, mode);
}

static void end_with_error(struct measurement *measurement, const struct error *error)
{
    measurement_end(measurement, error->kind == ERROR_INVALID ? RUN_UNSUPPORTED : RUN_FAILED,
                    error->detail);
}

void runner_provide_code(struct runner *runner, struct measurement *measurement)
{
    const struct run *run = measurement->run;
    if (!run->code || !may_continue(runner, measurement))
        return;
    report(runner, "building", commit_shortened(runner->arena, run->code->commit.id), NONE, NONE);
    struct checkout *checkout =
        RUNNER_UNLOCKED(runner, checkouts_get(runner, run->code, run->bench.target));
    if (checkout->failure.state)
        measurement_fail(measurement, &checkout->failure);
    if (!checkout->place)
        return;
    measurement->checkout = checkout;
    measurement->prepared.dataset.tree =
        sandbox_path(runner->arena, &checkout->sandbox, SANDBOX_CHECKOUT);
}

static void prepare(struct runner *runner, struct admission *admission)
{
    const struct cancel_token *cancel = runner->cancel;
    struct error error;
    report(runner, "preparing", NULL, NONE, NONE);
    for (size_t i = 0; i < runner->job->cases.count && !cancel_due(cancel); i++) {
        struct measurement *measurement = &runner->measurements.items[i];
        struct prepared_case prepared;
        int failed = RUNNER_UNLOCKED(
            runner, admission_admit(admission, &runner->job->cases.items[i], &prepared, &error));
        measurement->prepared = prepared;
        if (failed && !cancel_due(cancel))
            end_with_error(measurement, &error);
    }
    struct file_cache_observer observer = {report_writing, runner};
    FOR_EACH (target, admission->targets) {
        if (cancel_due(cancel) || !target->file_cache ||
            !RUNNER_UNLOCKED(runner,
                             file_cache_provide(target->file_cache, cancel, observer, &error)))
            continue;
        FOR_EACH (measurement, runner->measurements)
            if (measurement->prepared.file_cache == target->file_cache && !cancel_due(cancel))
                end_with_error(measurement, &error);
    }
    FOR_EACH (measurement, runner->measurements)
        if (!runner->bisection)
            runner_provide_code(runner, measurement);
    /* A job that shares the machine keeps the pages, since another job may be using them. */
    FOR_EACH (measurement, runner->measurements) {
        if (!runner->job->settings.exclusive || !may_continue(runner, measurement))
            continue;
        pthread_mutex_unlock(&runner->lock);
        page_cache_drop(&measurement->prepared.dataset, cancel);
        pthread_mutex_lock(&runner->lock);
    }
}

static bool is_precise(const struct runner *runner, const struct measurement *measurement)
{
    LOCAL_ARENA(arena);
    const struct run *run = measurement->run;
    double limit = runner->job->settings.precision_percent;
    bool precise = measurement->printed.count ||
                   stats_margin_percent(stats_summarise(run_costs(&arena, run))) <= limit;
    FOR_EACH (result, measurement->printed)
        precise &= !((*result)->margin_of_error_percent > limit);
    return run->state || run->bench.steady_state || precise;
}

/* The rule sees only the widths of intervals, never a difference between cases, and all cases stop
 * together. So it cannot favour the moments at which a difference happens to look real. */
static void decide_on_more_rounds(struct runner *runner, int64_t rounds, int64_t budget_ends_ns)
{
    FOR_EACH (measurement, runner->measurements)
        if (rounds == runner->samples_wanted && !is_precise(runner, measurement))
            runner->samples_wanted = smaller(rounds + rounds / 2, SPEC_MAX_SAMPLES);
    if (rounds >= MIN_AUTO_SAMPLES && clock_steady_ns() >= budget_ends_ns)
        runner->samples_wanted = rounds;
}

static void end_complete_runs(const struct runner *runner)
{
    FOR_EACH (measurement, runner->measurements) {
        struct run *run = measurement->run;
        if ((int64_t)run->samples_ns.count < runner->samples_wanted)
            continue;
        if (runner->job->settings.samples_word == SAMPLES_AUTO && !is_precise(runner, measurement))
            WARN(measurement,
                 "sampling ended before the interval was within precision_percent %g; raise "
                 "time_budget, or measure when the machine is idle",
                 runner->job->settings.precision_percent);
        measurement_end(measurement, RUN_DONE, NULL);
    }
}

/* Between the rounds nothing else may run, or a drive would use the pause to recover. */
static void sample_until_steady(struct runner *runner)
{
    FOR_EACH (measurement, runner->measurements)
        while (measurement->run->bench.steady_state && may_continue(runner, measurement))
            runner_take(runner, measurement, REQUEST_SAMPLE);
}

static void sample_case(struct runner *runner, struct measurement *measurement)
{
    bool together = runner->job->settings.together;
    const struct bench_case *bench = &measurement->run->bench;
    int64_t steps = runner->group_steps + 1 + (bench->warmup_ns || bench->warmup_iterations);
    if (!bench->steady_state)
        runner_take(runner, measurement, REQUEST_SAMPLE);
    if (together && runner->group_steps < steps && !measurement->left_group &&
        !cancel_due(runner->cancel))
        RUNNER_UNLOCKED(runner, group_meet(runner, measurement, NULL));
}

/* Each round samples every case once, so that drift hits all cases alike. Every other round mirrors
 * the one before, which also evens out whatever depends on the place in a round. */
static void sample_all(struct runner *runner)
{
    size_t count = runner->measurements.count;
    uint64_t random = (uint64_t)runner->job->settings.seed;
    int64_t budget_ends_ns = clock_steady_ns() + runner->job->settings.time_budget_ns;
    size_t *order = ARENA_NEW(runner->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    for (int round = 1; round <= runner->samples_wanted && !cancel_due(runner->cancel); round++) {
        bool mirrored = round % 2 == 0;
        /* A single round has no drift to even out, and fio's jobs count on their order. */
        if (!mirrored && runner->samples_wanted > 1)
            random_shuffle(order, count, &random);
        for (size_t i = 0; i < count; i++)
            sample_case(runner, &runner->measurements.items[order[mirrored ? count - 1 - i : i]]);
        if (runner->job->settings.samples_word == SAMPLES_AUTO)
            decide_on_more_rounds(runner, round, budget_ends_ns);
    }
    end_complete_runs(runner);
}

/* They come last, so that they cannot disturb a timed sample. */
static void profile_all(struct runner *runner)
{
    FOR_EACH (measurement, runner->measurements) {
        struct run *run = measurement->run;
        if (run->state != RUN_DONE || cancel_due(runner->cancel))
            continue;
        report(runner, "profiling", run->name, NONE, NONE);
        run->profile = RUNNER_UNLOCKED(runner, profiler_run(runner, measurement));
        if (!run->profile->samples)
            WARN(measurement, "there is no profile: %s", run->profile->note);
    }
}

static void measure_all(struct runner *runner)
{
    FOR_EACH (measurement, runner->measurements)
        runner_take(runner, measurement, REQUEST_CHECK);
    sample_all(runner);
    sample_until_steady(runner);
}

static void warn_of_clock_jump(const struct runner *runner, int64_t jump_ms)
{
    if (llabs(jump_ms) <= CLOCK_JUMP_MS)
        return;
    FOR_EACH (measurement, runner->measurements)
        WARN(measurement,
             "the calendar jumped %s by %s during the job, so the run's date may be off. "
             "Samples use another clock, but if the machine slept, repeat the job",
             jump_ms > 0 ? "ahead" : "back",
             units_duration((double)llabs(jump_ms) * MILLISECOND).text);
}

void runner_run(struct runner *runner)
{
    const struct host *host = runner->options->host;
    struct admission admission = {.arena = runner->arena,
                                  .host = host,
                                  .memory = memory_measure(""),
                                  .corpora = {host->corpora, .cancel = runner->cancel},
                                  .settings = &runner->job->settings,
                                  .runs_now = true};
    int64_t limit = runner->job->settings.memory_limit;
    runner->memory_limit = limit ? limit : admission.memory.available / 10 * 9;
    int64_t offset_ms = clock_calendar_offset_ms();
    pthread_mutex_lock(&runner->lock);
    prepare(runner, &admission);
    runner->written_bytes = admission.test_file_bytes;
    (runner->bisection ? bisector_run : measure_all)(runner);
    if (runner->job->settings.profile)
        profile_all(runner);
    warn_of_clock_jump(runner, clock_calendar_offset_ms() - offset_ms);
    pthread_mutex_unlock(&runner->lock);
    if (runner->stuck)
        return;
    FOR_EACH (checkout, runner->checkouts)
        checkout_release(*checkout);
    admission_fini(&admission);
}

static int64_t first_samples_wanted(const struct job_settings *settings)
{
    return settings->samples_word == SAMPLES_AUTO ? FIRST_LOOK : settings->samples;
}

struct progress runner_waiting_progress(const struct assignment *job)
{
    struct progress progress;
    record_init(&progress_type, &progress);
    progress.phase = "waiting";
    progress.samples_total = (int64_t)job->cases.count * first_samples_wanted(&job->settings);
    return progress;
}

void runner_init(struct runner *runner)
{
    struct arena *arena = runner->arena;
    pthread_mutex_init(&runner->lock, NULL);
    runner->samples_wanted = first_samples_wanted(&runner->job->settings);
    runner->bisection = runner->job->bisection;
    FOR_EACH (planned, runner->job->cases)
        measurement_init(arena, LIST_ADD(arena, &runner->measurements, {0}),
                         ARENA_NEW(arena, struct run, 1), planned);
}

struct runs runner_finish(struct arena *arena, struct runner *runner)
{
    struct runs runs = {0};
    struct map machine = host_describe_machine(arena);
    pthread_mutex_lock(&runner->lock);
    FOR_EACH (measurement, runner->measurements) {
        measurement->arena = arena;
        measurement_end(measurement, RUN_TIMEOUT, NULL);
        measurement_finish(measurement, machine, !runner->job->settings.exclusive);
        size_t first = runs.count;
        if (measurement->printed.count && measurement->run->state == RUN_DONE)
            printed_finish(measurement, &runs);
        else
            LIST_ADD(arena, &runs, *measurement->run);
        int64_t position = measurement - runner->measurements.items;
        for (size_t i = first; i < runs.count; i++)
            runs.items[i].case_position = (int64_t)i == position ? NONE : position;
    }
    return runs;
}
