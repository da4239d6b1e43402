/* What request handlers work with. Every part is safe to use from any thread. */
#pragma once

#include "executor/host.h"
#include "jobs/pool.h"
#include "store/store.h"

struct service {
    struct store *store;
    struct pool *pool;
    const struct host *host;
    const json_t *platforms; /* this machine's tags */
};
