#include "os/ticker.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <errno.h>

static void *repeat(void *argument)
{
    struct ticker *ticker = argument;
    while (!cancel_requested(&ticker->stop)) {
        cancel_reset(&ticker->wake);
        int64_t delay = ticker->step(ticker->context, &ticker->stop);
        cancel_await_either(&ticker->stop, &ticker->wake,
                            (int)divide_up(larger(0, smaller(delay, DAY)), MILLISECOND));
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
    if (!failed)
        errno = pthread_create(&ticker->thread, NULL, repeat, ticker);
    ticker->running = !failed && !errno;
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
