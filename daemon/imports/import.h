/* Turns another tool's result file into runs. The content of the file tells its format. */
#pragma once

#include "base/error.h"
#include "base/numbers.h"
#include "base/timestamp.h"
#include "model/run.h"

#define IMPORT_LARGEST_FILE (32 * MIB)

struct import_options {
    const char *machine;          /* optional: overrides the file */
    const struct timestamp *time; /* optional: overrides the file */
    const char *own_machine;      /* used when neither the user nor the file names a machine */
};

struct import {
    const char *source; /* the tool */
    const char *digest; /* the same for the same results */
    const char *machine;
    int64_t time_ms;
    struct strings notes;
    struct runs runs; /* at least one; each has its own machine */
};

int import_read(struct arena *arena, const char *text, struct import_options options,
                struct import *import, struct error *error);
