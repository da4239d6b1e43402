/* Cancel tokens, and the threads that repeat a step until they are cancelled. */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

bool cancel_requested(const struct cancel_token *cancel)
{
    return atomic_load(&cancel->requested);
}

bool cancel_due(const struct cancel_token *cancel)
{
    bool due = cancel && (cancel_requested(cancel) || clock_steady_ns() >= cancel->deadline_ns);
    if (due)
        errno = ECANCELED;
    return due;
}

bool cancel_sleep(const struct cancel_token *cancel, int milliseconds)
{
    cancel_await(cancel, NULL, milliseconds);
    return cancel_due(cancel);
}

static void *repeat(void *argument)
{
    struct ticker *ticker = argument;
    while (!cancel_requested(&ticker->stop)) {
        cancel_reset(&ticker->wake);
        int64_t delay = ticker->step(ticker->context, &ticker->stop);
        cancel_await(&ticker->stop, &ticker->wake,
                     (int)divide_up(clamp(delay, 0, DAY), MILLISECOND));
    }
    return NULL;
}

int ticker_start(struct ticker *ticker, ticker_step *step, void *context, struct error *error)
{
    ticker->step = step;
    ticker->context = context;
    ticker->wake.fd = -1;
    bool failed = cancel_init(&ticker->stop) || cancel_init(&ticker->wake);
    atomic_store(&ticker->ready, true);
    errno = failed ? errno : pthread_create(&ticker->thread, NULL, repeat, ticker);
    ticker->running = !errno;
    return ticker->running ? 0 : error_from_errno(error, "cannot start a thread");
}

void ticker_wake(struct ticker *ticker)
{
    if (atomic_load(&ticker->ready))
        cancel_request(&ticker->wake);
}

void ticker_stop(struct ticker *ticker)
{
    if (!ticker->running)
        return;
    cancel_request(&ticker->stop);
    pthread_join(ticker->thread, NULL);
    ticker->running = false;
}

void ticker_fini(struct ticker *ticker)
{
    ticker_stop(ticker);
    if (!atomic_exchange(&ticker->ready, false))
        return;
    cancel_fini(&ticker->stop);
    cancel_fini(&ticker->wake);
}
