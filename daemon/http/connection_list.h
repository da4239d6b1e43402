/* The open connections. When there are too many, the one that has kept the server waiting longest
 * is shut, so that slow or dead clients cannot lock others out. Private to http/. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

struct guest;

struct connection_list {
    size_t most;
    size_t count;
    TAILQ_HEAD(, guest) awaited; /* those whose turn it is, to send or to read; oldest first */
};

void connection_list_init(struct connection_list *connection_list, size_t most);
struct guest *connection_list_admit(struct connection_list *connection_list, int fd);
/* A guest that waits for the server is never shut. */
void connection_list_set_served(struct connection_list *connection_list, struct guest *guest,
                                bool served);
void connection_list_dismiss(struct connection_list *connection_list, struct guest *guest);
