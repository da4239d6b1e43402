#include "http/crowd.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <sys/socket.h>

struct guest {
    int fd;
    bool listed;
    bool shut;
    TAILQ_ENTRY(guest) link;
};

void crowd_init(struct crowd *crowd, size_t most)
{
    *crowd = (struct crowd){.most = most};
    TAILQ_INIT(&crowd->awaited);
}

void crowd_set_served(struct crowd *crowd, struct guest *guest, bool served)
{
    if (guest->listed)
        TAILQ_REMOVE(&crowd->awaited, guest, link);
    guest->listed = !served && !guest->shut;
    if (guest->listed)
        TAILQ_INSERT_TAIL(&crowd->awaited, guest, link);
}

static void strike_off(struct crowd *crowd, struct guest *guest)
{
    crowd->count -= !guest->shut;
    guest->shut = true;
    crowd_set_served(crowd, guest, true);
}

struct guest *crowd_admit(struct crowd *crowd, int fd)
{
    struct guest *slowest = TAILQ_FIRST(&crowd->awaited);
    if (++crowd->count > crowd->most && slowest) {
        shutdown(slowest->fd, SHUT_RDWR);
        strike_off(crowd, slowest);
    }
    struct guest *guest = xcalloc(1, sizeof *guest);
    guest->fd = fd;
    crowd_set_served(crowd, guest, false);
    return guest;
}

void crowd_dismiss(struct crowd *crowd, struct guest *guest)
{
    strike_off(crowd, guest);
    free(guest);
}
