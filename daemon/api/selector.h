/* KIND:NAME, which names a side of a comparison. */
#pragma once

#include "api/call.h"

struct selector {
    char *kind; /* the caller's to free, on failure too */
    const char *name;
};

int selector_read(struct call *call, const char *parameter, const char *text,
                  struct selector *selector);
