#include "http/connection_list.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <sys/socket.h>

struct guest {
    int fd;
    bool listed;
    bool shut;
    TAILQ_ENTRY(guest) link;
};

void connection_list_init(struct connection_list *connection_list, size_t most)
{
    *connection_list = (struct connection_list){.most = most};
    TAILQ_INIT(&connection_list->awaited);
}

void connection_list_set_served(struct connection_list *connection_list, struct guest *guest,
                                bool served)
{
    if (guest->listed)
        TAILQ_REMOVE(&connection_list->awaited, guest, link);
    guest->listed = !served && !guest->shut;
    if (guest->listed)
        TAILQ_INSERT_TAIL(&connection_list->awaited, guest, link);
}

static void strike_off(struct connection_list *connection_list, struct guest *guest)
{
    connection_list->count -= !guest->shut;
    guest->shut = true;
    connection_list_set_served(connection_list, guest, true);
}

struct guest *connection_list_admit(struct connection_list *connection_list, int fd)
{
    struct guest *slowest = TAILQ_FIRST(&connection_list->awaited);
    if (++connection_list->count > connection_list->most && slowest) {
        shutdown(slowest->fd, SHUT_RDWR);
        strike_off(connection_list, slowest);
    }
    struct guest *guest = xcalloc(1, sizeof *guest);
    guest->fd = fd;
    connection_list_set_served(connection_list, guest, false);
    return guest;
}

void connection_list_dismiss(struct connection_list *connection_list, struct guest *guest)
{
    strike_off(connection_list, guest);
    free(guest);
}
