/* A machine's side of a job with `together`. All machines take the same cases in the same order, so
 * they can simply count their meetings. One that cannot go on with a case still comes once, to tell
 * the others. */
#include "runner/measurement.h"

#include "base/clock.h"

/* A sleep that can be cancelled is only exact to about this. */
enum { LAST_STRETCH_MS = 20 };

static void sleep_until(const struct cancel_token *cancel, int64_t time_ns)
{
    int64_t left_ms = (time_ns - clock_steady_ns()) / MILLISECOND;
    if (left_ms <= LAST_STRETCH_MS || !cancel_sleep(cancel, (int)(left_ms - LAST_STRETCH_MS)))
        self_sleep_until(time_ns);
}

static void leave(struct runner *runner, const struct measurement *present,
                  struct group_start start)
{
    pthread_mutex_lock(&runner->lock);
    const char *reason =
        arena_printf(runner->arena, "%s could not go on with %s, so the other machines stopped too",
                     start.absent, start.ended ? "the job" : "this case");
    FOR_EACH (measurement, runner->measurements) {
        if (measurement != present && !start.ended)
            continue;
        measurement->left_group = true;
        measurement_end(measurement, RUN_FAILED, reason);
    }
    pthread_mutex_unlock(&runner->lock);
}

int group_meet(struct runner *runner, struct measurement *measurement, struct observations *seen)
{
    LOCAL_ARENA(arena);
    struct arrival arrival = {.step = ++runner->group_steps, .absent = !seen};
    struct group_start start =
        runner->options->meet(runner->options->context, &arena, arrival, runner->cancel);
    if (start.absent)
        leave(runner, measurement, start);
    if (start.absent || !seen || cancel_due(runner->cancel))
        return -1;
    sleep_until(runner->cancel, start.time_ns);
    seen->late_ns = (double)(clock_steady_ns() - start.time_ns);
    seen->uncertainty_ns = (double)start.uncertainty_ns;
    return 0;
}
