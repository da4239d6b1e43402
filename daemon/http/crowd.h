/* The open connections. When there are too many, the one that has kept the server waiting longest
 * is shut, so that slow or dead clients cannot lock others out. Private to http/. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

struct guest;

struct crowd {
    size_t most;
    size_t count;
    TAILQ_HEAD(, guest) awaited; /* those whose turn it is, to send or to read; oldest first */
};

void crowd_init(struct crowd *crowd, size_t most);
struct guest *crowd_admit(struct crowd *crowd, int fd);
/* A guest that waits for the server is never shut. */
void crowd_set_served(struct crowd *crowd, struct guest *guest, bool served);
void crowd_dismiss(struct crowd *crowd, struct guest *guest);
