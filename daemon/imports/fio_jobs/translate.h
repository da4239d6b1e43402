/* Turns fio's job files and command lines into specs. */
#pragma once

#include "base/error.h"
#include "base/value.h"

struct fio_target {
    const char *name;
    int64_t device_bytes; /* 0 for a directory */
};

/* Sets the spec's `cases` and the job settings that fio's way of running needs. `notes` gets what
 * was replaced or left out. An error's field is the name of fio's option. */
int fio_translate(struct arena *arena, const char *text, struct fio_target target, struct map *spec,
                  struct strings *notes, struct error *error);
