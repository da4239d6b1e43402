/* What the machines of a job with `together` did as a whole. */
#pragma once

#include "analysis/matrix.h"

struct client_share {
    const char *machine;
    const char *run_id;
    double share;
    double bandwidth;
    double latency_p99;
};

/* Of one case. totals.c explains each field. */
struct total {
    const char *name;
    const char *label;
    const char *title;
    int64_t samples;
    struct estimates metrics;
    struct figures latency_ns;
    struct figures sync_latency_ns;
    double start_spread_ns;
    DEFINE_LIST(client_shares, struct client_share) clients;
    struct strings warnings;
};
DEFINE_LIST(totals, struct total);

extern const struct record_type total_type;

/* One for each case of which all the machines have a sample. Each column has a machine's runs. */
struct totals totals_of(struct arena *arena, struct matrix_columns machines);
