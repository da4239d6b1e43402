/* What request handlers work with. Every part is safe to use from any thread. */
#pragma once

#include "hub/lab.h"

struct service {
    struct store *store;
    const struct lab *lab;
    const char *own_name; /* of this machine */
    const char *prefix;   /* of every path, as clients see it; empty without a proxy */
};
