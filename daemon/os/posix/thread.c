/* Cancel tokens, and the threads that repeat a step until they are cancelled. */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <poll.h>
#include <unistd.h>
#include <uv.h>

/* A token has a pipe, so that it can be waited for beside other descriptors. */
int cancel_init(struct cancel_token *cancel)
{
    int ends[2] = {-1, -1};
    int failure = uv_pipe(ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE);
    cancel->fd = ends[0];
    cancel->write_fd = ends[1];
    cancel_reset(cancel);
    errno = -failure;
    return failure ? -1 : 0;
}

void cancel_fini(struct cancel_token *cancel)
{
    if (cancel->fd < 0)
        return;
    close(cancel->fd);
    close(cancel->write_fd);
}

void cancel_reset(struct cancel_token *cancel)
{
    char requests[256];
    while (read(cancel->fd, requests, sizeof requests) == sizeof requests)
        continue;
    atomic_store(&cancel->requested, false);
    cancel->deadline_ns = INT64_MAX;
}

void cancel_request(struct cancel_token *cancel)
{
    atomic_store(&cancel->requested, true);
    if (cancel->fd >= 0)
        files_write_all(cancel->write_fd, "", 1); /* a full pipe is readable already */
}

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
    poll(&(struct pollfd){.fd = cancel->fd, .events = POLLIN}, 1, milliseconds);
    return cancel_due(cancel);
}

static void *repeat(void *argument)
{
    struct ticker *ticker = argument;
    while (!cancel_requested(&ticker->stop)) {
        cancel_reset(&ticker->wake);
        int64_t delay = ticker->step(ticker->context, &ticker->stop);
        struct pollfd watched[] = {{ticker->stop.fd, POLLIN, 0}, {ticker->wake.fd, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), (int)divide_up(clamp(delay, 0, DAY), MILLISECOND));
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
