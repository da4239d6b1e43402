#include "runner/runner.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "os/host_lock.h"
#include "os/os.h"
#include "runner/sampler.h"
#include "spec/value.h"

#include <math.h>
#include <stdlib.h>

#define WRITE_REPORT_INTERVAL (100 * MILLISECOND)

/* With `samples: auto`, the precision is first looked at after so many rounds. */
enum { FIRST_LOOK = 15 };
/* More than the calendar is ever slewed by during a job. */
#define CLOCK_JUMP_MS 5000

struct execution {
    const json_t *settings;
    struct runner_observer observer;
    struct sampler sampler;
    struct measurement *runs;
    size_t count;
    bool automatic;
    int64_t samples_wanted; /* if automatic: until the next look */
    int64_t writing_reported_ns;
};

static int64_t samples_taken(const struct measurement *run)
{
    return (int64_t)json_array_size(run->samples_ns);
}

static json_t *progress_of(const struct execution *execution, const char *phase,
                           const struct measurement *current)
{
    int64_t done = 0;
    int64_t total = 0;
    double remaining_ns = 0;
    for (const struct measurement *run = execution->runs; run < execution->runs + execution->count; run++) {
        int64_t left = run->state ? 0 : execution->samples_wanted - samples_taken(run);
        done += samples_taken(run);
        total += samples_taken(run) + left;
        if (left)
            remaining_ns += run->check ? (double)left * (double)run->cost_ns : NAN;
    }
    json_t *progress = json_pack("{s:s, s:I, s:I, s:s?}", "phase", phase, "samples_done",
                                 (json_int_t)done, "samples_total", (json_int_t)total, "case",
                                 current ? json_get_text(current->entry, "name") : NULL);
    if (!isnan(remaining_ns)) {
        int64_t until_deadline = execution->sampler.cancel->deadline_ns - clock_steady_ns();
        json_set_integer(progress, "remaining_ms",
                         (int64_t)fmax(0, fmin(remaining_ns, (double)until_deadline)) /
                             MILLISECOND);
    }
    return progress;
}

static void report(const struct execution *execution, const char *phase, const struct measurement *current)
{
    execution->observer.progress(execution->observer.context,
                                 progress_of(execution, phase, current));
}

static void report_writing(void *context, int64_t written, int64_t to_write)
{
    struct execution *execution = context;
    int64_t now = clock_steady_ns();
    if (now - execution->writing_reported_ns < WRITE_REPORT_INTERVAL)
        return;
    execution->writing_reported_ns = now;
    json_t *progress = progress_of(execution, "preparing", NULL);
    json_set_integer(progress, "written_bytes", written);
    json_set_integer(progress, "to_write_bytes", to_write);
    execution->observer.progress(execution->observer.context, progress);
}

static void end_with_error(struct measurement *run, const struct error *error)
{
    run_end(run, error->kind == ERROR_INVALID ? "unsupported" : "failed", error->detail);
}

static void prepare(struct execution *execution, struct admission *admission)
{
    struct measurement *const end = execution->runs + execution->count;
    const struct cancel_token *cancel = execution->sampler.cancel;
    struct error error;
    report(execution, "preparing", NULL);
    for (struct measurement *run = execution->runs; run < end && !cancel_due(cancel); run++)
        if (admission_admit(admission, run->entry, &run->prepared_case, &error))
            end_with_error(run, &error);

    for (size_t i = 0; i < json_array_size(admission->target_names); i++) {
        struct file_cache *file_cache = admission->file_caches[i];
        if (!file_cache || cancel_due(cancel) ||
            !file_cache_provide(file_cache, cancel,
                                (struct file_cache_observer){report_writing, execution}, &error))
            continue;
        for (struct measurement *run = execution->runs; run < end && !cancel_due(cancel); run++)
            if (run->prepared_case.file_cache == file_cache)
                end_with_error(run, &error);
    }
}

/* A shared job would take the pages from under another. */
static void drop_inherited_pages(const struct execution *execution)
{
    for (const struct measurement *run = execution->runs; run < execution->runs + execution->count; run++)
        if (execution->sampler.exclusive && !run->state)
            cache_drop(&run->prepared_case.dataset, execution->sampler.cancel);
}

static bool may_continue(const struct execution *execution, const struct measurement *run)
{
    return !run->state && !cancel_due(execution->sampler.cancel);
}

static void check_all(const struct execution *execution)
{
    for (struct measurement *run = execution->runs; run < execution->runs + execution->count; run++) {
        if (!may_continue(execution, run))
            continue;
        report(execution, "checking", run);
        sampler_check(&execution->sampler, run);
    }
}

static bool is_precise(const struct execution *execution, const struct measurement *run)
{
    return run->state ||
           run_margin_percent(run) <= json_get_number(execution->settings, "precision_percent");
}

/* The rule sees only the widths of intervals, never a difference between cases, and all cases stop
 * together. So it cannot favour the moments at which a difference happens to look real. */
static void decide_on_more_rounds(struct execution *execution, int64_t rounds,
                                  int64_t budget_ends_ns)
{
    if (rounds >= RUNNER_MIN_ROUNDS && clock_steady_ns() >= budget_ends_ns) {
        execution->samples_wanted = rounds;
        return;
    }
    for (size_t i = 0; i < execution->count && rounds == execution->samples_wanted; i++)
        if (!is_precise(execution, &execution->runs[i]))
            execution->samples_wanted = smaller(rounds + rounds / 2, SPEC_MAX_SAMPLES);
}

static void end_complete_runs(const struct execution *execution)
{
    for (struct measurement *run = execution->runs; run < execution->runs + execution->count; run++) {
        if (samples_taken(run) < execution->samples_wanted)
            continue;
        if (execution->automatic && !is_precise(execution, run))
            json_add_note(
                run->warnings,
                "sampling ended before the interval was within precision_percent %g; raise "
                "time_budget, or measure when the machine is idle",
                json_get_number(execution->settings, "precision_percent"));
        run_end(run, "done", NULL);
    }
}

/* Each round samples every case once, so that drift hits all cases alike. Every other round mirrors
 * the one before, which also evens out whatever depends on the place in a round. */
static void sample_all(struct execution *execution)
{
    uint64_t random = (uint64_t)json_get_integer(execution->settings, "seed");
    int64_t budget_ends_ns =
        clock_steady_ns() + value_nanoseconds(execution->settings, "time_budget");
    size_t *order = xcalloc(execution->count, sizeof *order);
    for (size_t i = 0; i < execution->count; i++)
        order[i] = i;
    for (int64_t round = 1;
         round <= execution->samples_wanted && !cancel_due(execution->sampler.cancel); round++) {
        bool mirrored = round % 2 == 0;
        if (!mirrored)
            random_shuffle(order, execution->count, &random);
        for (size_t i = 0; i < execution->count; i++) {
            struct measurement *run = &execution->runs[order[mirrored ? execution->count - 1 - i : i]];
            if (!may_continue(execution, run))
                continue;
            report(execution, "sampling", run);
            sampler_sample(&execution->sampler, run);
        }
        if (execution->automatic)
            decide_on_more_rounds(execution, round, budget_ends_ns);
    }
    end_complete_runs(execution);
    free(order);
}

static void measure(struct execution *execution, struct cancel_token *cancel)
{
    const json_t *settings = execution->settings;
    struct memory memory = memory_measure("");
    int64_t limit = json_get_integer(settings, "memory_limit");
    execution->sampler.memory_limit = limit ? limit : memory.available / 10 * 9;
    cancel->deadline_ns = clock_steady_ns() + value_nanoseconds(settings, "max_duration");

    int64_t offset_ms = clock_calendar_offset_ms();
    struct admission admission;
    admission_init(&admission, execution->sampler.host, memory);
    prepare(execution, &admission);
    drop_inherited_pages(execution);
    check_all(execution);
    sample_all(execution);
    admission_fini(&admission);

    int64_t jump_ms = clock_calendar_offset_ms() - offset_ms;
    for (size_t i = 0; llabs(jump_ms) > CLOCK_JUMP_MS && i < execution->count; i++)
        json_add_note(execution->runs[i].warnings,
                      "the calendar jumped %s by %s during the job, so the run's date may be off. "
                      "Samples use another clock, but if the machine slept, repeat the job",
                      jump_ms > 0 ? "ahead" : "back",
                      units_duration((double)llabs(jump_ms) * MILLISECOND).text);
}

json_t *runner_run(const struct host *host, const json_t *plan, struct cancel_token *cancel,
                   struct runner_observer observer)
{
    const json_t *settings = json_object_get(plan, "settings");
    const json_t *cases = json_object_get(plan, "cases");
    bool exclusive = json_get_flag(settings, "exclusive");
    bool automatic = json_text_is(settings, "samples", "auto");
    struct execution execution = {
        .settings = settings,
        .observer = observer,
        .sampler = {.host = host,
                    .cancel = cancel,
                    .exclusive = exclusive,
                    .timeout_ns = value_nanoseconds(settings, "timeout")},
        .runs = xcalloc(json_array_size(cases), sizeof(struct measurement)),
        .count = json_array_size(cases),
        .automatic = automatic,
        .samples_wanted = automatic ? FIRST_LOOK : json_get_integer(settings, "samples"),
    };
    FOR_EACH_ITEM (entry, i, cases)
        run_init(&execution.runs[i], entry);

    report(&execution, "waiting", NULL);
    struct error unfinished;
    int lock = host_lock_for_job(host->lock_path, exclusive, cancel);
    if (lock < 0) {
        error_from_errno(&unfinished, "cannot take the host lock %s", host->lock_path);
    } else {
        measure(&execution, cancel);
        error_set(&unfinished, ERROR_SYSTEM, "the job reached its max_duration of %s",
                  json_get_text(settings, "max_duration"));
    }
    const char *state = lock < 0 ? "failed" : "timeout";
    files_close(&lock);

    json_t *machine = machine_describe();
    json_t *records = json_array();
    for (struct measurement *run = execution.runs; run < execution.runs + execution.count; run++) {
        if (cancel_requested(cancel))
            run_end(run, "cancelled", NULL);
        run_end(run, state, unfinished.detail);
        json_array_append_new(records, run_to_json(run, machine, !exclusive));
        run_fini(run);
    }
    json_decref(machine);
    free(execution.runs);
    return records;
}
