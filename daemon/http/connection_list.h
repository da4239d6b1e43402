/* The open connections. When there are too many, the one that has kept the server waiting longest
 * is shut, so that slow or dead clients cannot lock others out. Private to http/. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

struct connection;

struct connection_list {
    size_t limit;
    size_t count;
    TAILQ_HEAD(, connection) awaited; /* those whose turn it is, to send or to read; oldest first */
};

void connection_list_init(struct connection_list *list, size_t limit);
struct connection *connection_list_add(struct connection_list *list, int fd);
/* A connection that waits for the server is never shut. */
void connection_list_set_served(struct connection_list *list, struct connection *connection,
                                bool served);
void connection_list_remove(struct connection_list *list, struct connection *connection);
