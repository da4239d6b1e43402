#include "http/connection_list.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <sys/socket.h>

struct connection {
    int fd;
    bool listed;
    bool shut;
    TAILQ_ENTRY(connection) link;
};

void connection_list_init(struct connection_list *list, size_t limit)
{
    *list = (struct connection_list){.limit = limit};
    TAILQ_INIT(&list->awaited);
}

void connection_list_set_served(struct connection_list *list, struct connection *connection,
                                bool served)
{
    if (connection->listed)
        TAILQ_REMOVE(&list->awaited, connection, link);
    connection->listed = !served && !connection->shut;
    if (connection->listed)
        TAILQ_INSERT_TAIL(&list->awaited, connection, link);
}

static void stop_counting(struct connection_list *list, struct connection *connection)
{
    list->count -= !connection->shut;
    connection->shut = true;
    connection_list_set_served(list, connection, true);
}

struct connection *connection_list_add(struct connection_list *list, int fd)
{
    struct connection *slowest = TAILQ_FIRST(&list->awaited);
    if (++list->count > list->limit && slowest) {
        shutdown(slowest->fd, SHUT_RDWR);
        stop_counting(list, slowest);
    }
    struct connection *connection = xcalloc(1, sizeof *connection);
    connection->fd = fd;
    connection_list_set_served(list, connection, false);
    return connection;
}

void connection_list_remove(struct connection_list *list, struct connection *connection)
{
    stop_counting(list, connection);
    free(connection);
}
