/* A cancel token is a flag and a pipe, so that it can be waited for beside other descriptors. */

#include "base/clock.h"
#include "os/os.h"

#include <poll.h>
#include <unistd.h>
#include <uv.h>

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
    return cancel && (cancel_requested(cancel) || clock_steady_ns() >= cancel->deadline_ns);
}

bool cancel_sleep(const struct cancel_token *cancel, int milliseconds)
{
    struct pollfd watch = {.fd = cancel->fd, .events = POLLIN};
    poll(&watch, 1, milliseconds);
    return cancel_due(cancel);
}

void cancel_await_either(const struct cancel_token *a, const struct cancel_token *b,
                         int milliseconds)
{
    struct pollfd watched[] = {{a->fd, POLLIN, 0}, {b->fd, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), milliseconds);
}
