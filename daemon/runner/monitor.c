#include "runner/monitor.h"

#include "base/numbers.h"
#include "runner/measurement.h"
#include "runner/probes.h"

/* A job that was told to stop has its mounts probed after the first, and is left after the second.
 * The next job on its target removes the files that it leaves. */
#define STOP_QUIET (250 * MILLISECOND)
#define STOP_LIMIT (5 * SECOND)
/* Before its deadline, a job is ended only by a mount that stays silent for its timeout, or so
 * long. */
#define MAX_JOB_PATIENCE (30 * SECOND)
/* For a task other than a job. */
#define TASK_QUIET (500 * MILLISECOND)
#define TASK_LIMIT (10 * SECOND)
#define START_PATIENCE (3 * SECOND)
#define WAITING_REPORT_INTERVAL (5 * SECOND)
#define GROUP_LOOK_INTERVAL (250 * MILLISECOND)

struct monitor {
    const struct host *host;
    struct probe_list directories;     /* that the task uses */
    int64_t quiet_ns;                  /* without an event, before they are probed */
    int64_t patience_ns;               /* for their answers */
    int64_t limit_ns;                  /* on the steady clock */
    const struct cancel_token *cancel; /* of a job, until it has come due */
    struct task task;
    bool shares_lock; /* another machine of its group has taken this host's lock */
};

static int start(struct arena *arena, struct monitor *monitor, struct task_request request,
                 struct error *error)
{
    const struct host *host = monitor->host;
    struct strings runtimes = {0};
    for (size_t i = 0; request.job && i < request.job->cases.count; i++)
        if (!request.job->cases.items[i].unsupported)
            strings_add_once(arena, &runtimes, request.job->cases.items[i].bench.runtime);
    FOR_EACH (name, runtimes) {
        const struct runtime_status *status = runtimes_status(arena, host->runtimes, *name);
        if (status)
            LIST_ADD(arena, &request.runtimes, *status);
    }
    request.mounts = probes_target_mounts(arena, host->probes);
    return task_start(&monitor->task, host, &request, error);
}

static void begin_stopping(struct monitor *monitor)
{
    task_order(&monitor->task, TASK_CANCEL);
    monitor->cancel = NULL;
    monitor->quiet_ns = STOP_QUIET;
    monitor->patience_ns = PROBE_PATIENCE;
    monitor->limit_ns = clock_steady_ns() + STOP_LIMIT;
}

/* NULL when the process has ended, a mount hangs, or the limit has come. */
static struct task_event *await_event(struct arena *arena, struct monitor *monitor)
{
    struct probes *probes = monitor->host->probes;
    int64_t probe_ns = clock_steady_ns() + monitor->quiet_ns;
    for (;;) {
        if (cancel_due(monitor->cancel)) {
            begin_stopping(monitor);
            probe_ns = clock_steady_ns() + monitor->quiet_ns;
        }
        const struct cancel_token *cancel = monitor->cancel;
        int64_t until_ns = smaller(probe_ns, cancel ? cancel->deadline_ns : monitor->limit_ns);
        struct task_event *event = task_receive(arena, &monitor->task, until_ns, cancel);
        if (event || !monitor->task.open || clock_steady_ns() >= monitor->limit_ns)
            return event;
        if (clock_steady_ns() < probe_ns)
            continue;
        if (probes_silent(arena, probes, monitor->directories, monitor->patience_ns).count)
            return NULL;
        probes_send(probes, monitor->directories);
        probe_ns = clock_steady_ns() + monitor->patience_ns;
    }
}

static const char *names_of(struct arena *arena, const struct host *host, struct probe_list list)
{
    return strings_join(arena, probes_name(arena, host->probes, list), " or ");
}

/* The daemon holds the host's locks, since a process that hangs would never release them. */
static struct task_event *follow_job(struct arena *arena, struct monitor *monitor,
                                     const struct slots_options *options,
                                     const struct assignment *job,
                                     const struct cancel_token *cancel)
{
    int quiet = -1;
    bool sampling = false;
    for (;;) {
        LOCAL_ARENA(scratch);
        struct task_event *event = await_event(&scratch, monitor);
        files_close(&quiet);
        if (!event || event->kind == TASK_RESULT)
            return event ? record_copy(arena, &task_event_type, event) : NULL;
        if (event->kind == TASK_PROGRESS)
            options->progress(options->context, job, event->progress);
        if (event->kind == TASK_MEET) {
            struct arrival arrival = *event->arrival;
            arrival.attempt =
                (struct attempt){.id = job->attempt.id, .number = job->attempt.number};
            struct group_start start = options->meet(options->context, &scratch, arrival, cancel);
            task_order_start(&monitor->task, &start);
        }
        struct error error;
        if (event->kind == TASK_FETCH &&
            options->fetch(options->context, job, event->commit, event->path, cancel, &error))
            task_order_failure(&monitor->task, error.detail);
        sampling = event->kind == TASK_SAMPLE_BEGINS || (sampling && event->kind == TASK_MEET);
        if (sampling && !monitor->shares_lock)
            quiet = host_lock_for_sample(options->host->lock_path, cancel);
        /* The order to stop goes first, so that no sample begins without the lock. */
        if (cancel_due(monitor->cancel))
            begin_stopping(monitor);
        task_order(&monitor->task, TASK_GO_ON);
    }
}

static struct task_event *give_up(struct arena *arena, struct task *task)
{
    task_order(task, TASK_GIVE_UP);
    int64_t until_ns = clock_steady_ns() + STOP_LIMIT;
    struct task_event *event;
    while ((event = task_receive(arena, task, until_ns, NULL)) && event->kind != TASK_RESULT)
        continue;
    return event;
}

/* Gives the reason to the runs that had not ended. Without a result, none has. */
static struct runs end_runs(struct arena *arena, const struct assignment *job,
                            const struct task_event *result, enum run_state state,
                            const char *reason)
{
    struct runner unstarted = {arena, .job = job};
    if (!result)
        runner_init(&unstarted);
    struct runs runs = result ? result->runs : runner_finish(arena, &unstarted);
    FOR_EACH (run, runs) {
        if (run->state != RUN_TIMEOUT || run->error)
            continue;
        run->state = state;
        run->error = reason;
        run->verified &= state != RUN_FAILED;
    }
    return runs;
}

static bool was_cut_short(const struct run *run)
{
    return run->state == RUN_TIMEOUT || run->state == RUN_CANCELLED;
}

static void name_hung_mounts(struct arena *arena, const struct monitor *monitor, const char *job_id,
                             struct runs runs, bool left_behind)
{
    bool suspect = left_behind;
    FOR_EACH (run, runs)
        suspect |= was_cut_short(run);
    if (!suspect)
        return;
    const struct host *host = monitor->host;
    struct probe_list all = monitor->directories;
    struct probe_list silent = probes_await(arena, host->probes, all, PROBE_PATIENCE);
    const char *finding = NULL;
    if (silent.count)
        finding = arena_printf(arena, "there is no answer from %s", names_of(arena, host, silent));
    else if (left_behind && all.count)
        finding = arena_printf(arena, "its process did not stop, and may be waiting for %s",
                               names_of(arena, host, all));
    if (!finding)
        return;
    log_warning("job %s: %s", job_id, finding);
    FOR_EACH (run, runs)
        if (!was_cut_short(run))
            strings_add_note(arena, &run->warnings, "after this run, %s", finding);
        else
            run->error = run->error ? arena_printf(arena, "%s; %s", run->error, finding) : finding;
}

static bool is_in_group(const struct assignment *job)
{
    return job->settings.together && job->parent;
}

/* It reports again and again, or a hub that has restarted would count the wait as running time. It
 * gives up when the job's own group has the host, which would otherwise wait for itself. */
static int await_machine(const struct slots_options *options, const struct assignment *job,
                         struct cancel_token *cancel)
{
    struct progress waiting = runner_waiting_progress(job);
    for (;;) {
        options->progress(options->context, job, &waiting);
        cancel->deadline_ns =
            clock_steady_ns() + (is_in_group(job) ? GROUP_LOOK_INTERVAL : WAITING_REPORT_INTERVAL);
        int lock = host_lock_for_job(options->host->lock_path, job->settings.exclusive, cancel);
        if (lock >= 0 || errno != ECANCELED || cancel_requested(cancel))
            return lock;
        if (is_in_group(job) && host_lock_is_held_by_group(options->host->lock_path, job->parent)) {
            errno = ECANCELED;
            return -1;
        }
    }
}

void monitor_run_job(struct arena *arena, const struct slots_options *options,
                     const struct assignment *job, struct cancel_token *cancel,
                     struct job_result *outcome)
{
    const struct host *host = options->host;
    const struct job_settings *settings = &job->settings;
    struct error error;
    int lock = await_machine(options, job, cancel);
    bool shares_lock = lock < 0 && errno == ECANCELED && !cancel_requested(cancel);
    int group_lock = lock >= 0 && is_in_group(job)
                         ? host_lock_share_with_group(host->lock_path, job->parent)
                         : -1;
    if (lock < 0)
        error_from_errno(&error, "cannot take the host lock %s", host->lock_path);
    cancel->deadline_ns = clock_steady_ns() + settings->max_duration_ns;
    struct monitor monitor = {
        .host = host,
        .directories = probes_of(arena, host->probes, job->cases),
        .quiet_ns = larger(settings->timeout_ns, PROBE_PATIENCE),
        .patience_ns = clamp(settings->timeout_ns, PROBE_PATIENCE, MAX_JOB_PATIENCE),
        .limit_ns = INT64_MAX,
        .cancel = cancel,
        .shares_lock = shares_lock,
    };
    /* Another thread may be setting the attempt's `stopping`, so that is not read. */
    struct assignment copy = {
        .settings = job->settings, .cases = job->cases, .bisection = job->bisection};
    struct task_request request = {TASK_RUN, .job = &copy, .deadline_ns = cancel->deadline_ns};
    bool started = (lock >= 0 || shares_lock) && start(arena, &monitor, request, &error) == 0;
    struct task_event *result = started ? follow_job(arena, &monitor, options, job, cancel) : NULL;
    bool left_behind = !result && monitor.task.open;
    if (left_behind)
        result = give_up(arena, &monitor.task);
    task_close(&monitor.task);

    enum run_state state = result || left_behind ? RUN_TIMEOUT : RUN_FAILED;
    const char *reason;
    if (cancel_requested(cancel)) {
        state = RUN_CANCELLED;
        reason = NULL;
    } else if (state == RUN_FAILED) {
        reason = started ? "the job's process died" : arena_printable(arena, error.detail);
    } else if (cancel_due(cancel)) {
        reason = arena_printf(arena, "the job reached its max_duration of %s",
                              units_duration_exact(settings->max_duration_ns).text);
    } else {
        reason = arena_printf(arena, "the job made no progress within its timeout of %s",
                              units_duration_exact(settings->timeout_ns).text);
    }
    struct runs runs = end_runs(arena, job, result, state, reason);
    if (started)
        name_hung_mounts(arena, &monitor, job->attempt.id, runs,
                         left_behind || (result && result->stuck));
    files_close(&group_lock);
    files_close(&lock);
    outcome->runs = runs;
    outcome->bisection = result ? result->bisection : NULL;
}

/* Gives the task's failure. One that does not end in time has not failed, and clears `ended`. */
static int run_short_task(struct arena *arena, const struct host *host,
                          struct probe_list directories, struct task_request request, bool *ended,
                          struct error *error)
{
    request.deadline_ns = clock_steady_ns() + TASK_LIMIT;
    struct monitor monitor = {host, directories, TASK_QUIET, PROBE_PATIENCE,
                              .limit_ns = request.deadline_ns};
    if (start(arena, &monitor, request, error))
        return -1;
    const struct task_event *result = await_event(arena, &monitor);
    *ended = result || !monitor.task.open;
    task_order(&monitor.task, TASK_CANCEL);
    if (!*ended && !probes_silent(arena, host->probes, directories, PROBE_PATIENCE).count)
        probes_keep_stalled(host->probes, directories, &monitor.task);
    task_close(&monitor.task);
    if (*ended && !result)
        return error_set(error, ERROR_SYSTEM, "the process that checks the targets died");
    if (result && result->failure)
        return error_at(error, result->invalid ? ERROR_INVALID : ERROR_SYSTEM, result->field, "%s",
                        result->failure);
    return 0;
}

int monitor_check_plan(struct arena *arena, const struct host *host, const struct plan *plan,
                       const char **unchecked, struct error *error)
{
    struct planned_cases cases = plan->cases;
    bool walks = false;
    FOR_EACH (planned, cases)
        walks |= !planned->unsupported && planned->bench.corpus &&
                 map_find(host->corpora, planned->bench.corpus);
    struct probe_list directories = probes_of(arena, host->probes, cases);
    struct task_request request = {
        TASK_ADMIT, .job = &(struct assignment){.cases = cases, .settings = plan->settings}};
    int lock = -1;
    int result = 0;
    bool ended = false;
    if (!probes_troubled(arena, host->probes, directories).count &&
        (!walks || host_lock_between_jobs(host->lock_path, &lock)))
        result = run_short_task(arena, host, directories, request, &ended, error);
    files_close(&lock);
    *unchecked = NULL;
    if (result || ended)
        return result;
    struct probe_list troubled = probes_troubled(arena, host->probes, directories);
    *unchecked =
        arena_printf(arena, "whether the cases fit is checked when the job starts, because %s",
                     troubled.count ? arena_printf(arena, "there is no answer from %s",
                                                   names_of(arena, host, troubled))
                                    : "the machine is busy");
    return 0;
}

int monitor_sweep_targets(const struct host *host, struct error *error)
{
    LOCAL_ARENA(arena);
    probes_await(&arena, host->probes, probes_all(host->probes), START_PATIENCE);
    FOR_EACH (target, host->targets) {
        struct planned_case user = {.bench.target = target->name};
        struct probe_list directory =
            probes_of(&arena, host->probes, (struct planned_cases){.items = &user, .count = 1});
        struct task_request request = {TASK_SWEEP, .subject = target->name};
        bool ended;
        if (!probes_troubled(&arena, host->probes, directory).count &&
            run_short_task(&arena, host, directory, request, &ended, error))
            return error_set(error, error->kind, "target %s: %s", target->name, error->detail);
    }
    struct strings troubled = host_troubled_directories(&arena, host);
    FOR_EACH (name, troubled)
        log_warning("starting without an answer from %s", *name);
    return 0;
}
