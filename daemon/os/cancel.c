#include "os/cancel.h"

#include "base/clock.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

int cancel_init(struct cancel_token *cancel)
{
    cancel->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    cancel_reset(cancel);
    return cancel->fd < 0 ? -1 : 0;
}

void cancel_fini(struct cancel_token *cancel)
{
    if (cancel->fd >= 0)
        close(cancel->fd);
}

void cancel_reset(struct cancel_token *cancel)
{
    eventfd_t ignored;
    eventfd_read(cancel->fd, &ignored);
    atomic_store(&cancel->requested, false);
    cancel->deadline_ns = INT64_MAX;
}

void cancel_request(struct cancel_token *cancel)
{
    atomic_store(&cancel->requested, true);
    eventfd_write(cancel->fd, 1);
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
