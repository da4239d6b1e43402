#include "base/halt.h"

#include "base/clock.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

int halt_init(struct halt *halt)
{
    halt->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    halt_reset(halt);
    return halt->fd < 0 ? -1 : 0;
}

void halt_fini(struct halt *halt)
{
    if (halt->fd >= 0)
        close(halt->fd);
}

void halt_reset(struct halt *halt)
{
    eventfd_t ignored;
    eventfd_read(halt->fd, &ignored);
    atomic_store(&halt->requested, false);
    halt->deadline_ns = INT64_MAX;
}

void halt_request(struct halt *halt)
{
    atomic_store(&halt->requested, true);
    eventfd_write(halt->fd, 1);
}

bool halt_requested(const struct halt *halt)
{
    return atomic_load(&halt->requested);
}

bool halt_due(const struct halt *halt)
{
    return halt && (halt_requested(halt) || clock_steady_ns() >= halt->deadline_ns);
}

bool halt_sleep(const struct halt *halt, int milliseconds)
{
    struct pollfd watch = {.fd = halt->fd, .events = POLLIN};
    poll(&watch, 1, milliseconds);
    return halt_due(halt);
}
