/* Waking a thread: by a cancel token, or by a signal to the process. */

#include "os/os.h"

#include <poll.h>
#include <signal.h>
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

void cancel_await(const struct cancel_token *one, const struct cancel_token *other,
                  int milliseconds)
{
    struct pollfd watched[] = {{one->fd, POLLIN, 0}, {other ? other->fd : -1, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), milliseconds);
}

static sigset_t request_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signals;
}

void self_hold_requests(void)
{
    sigset_t signals = request_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

enum self_request self_await_request(void)
{
    sigset_t signals = request_signals();
    int number;
    return sigwait(&signals, &number) == 0 && number == SIGHUP ? SELF_RELOAD : SELF_STOP;
}

void self_request_stop(void)
{
    kill(getpid(), SIGTERM);
}
