/* A request's body while it arrives and is worked on. Small ones are kept in memory, under a budget
 * that all share; large ones go to a file without a name. Private to http/. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct uploads {
    const char *directory;
    size_t in_memory;
};

struct upload {
    struct uploads *all;
    struct text start;
    size_t length;
    int fd;
    char *mapping;
};

void upload_init(struct upload *upload, struct uploads *all);
int upload_add(struct upload *upload, const char *bytes, size_t length, struct error *error);
/* The whole body and a zero byte, or NULL. */
const char *upload_finish(struct upload *upload, struct error *error);
/* Leaves it empty. */
void upload_fini(struct upload *upload);
