/* Results that the hub has yet to acknowledge. Each is a file, so that it outlasts the agent; with
 * a full disk it is only in memory. Safe on any thread. */
#pragma once

#include "model/job.h"
#include "os/os.h"

/* It is kept as text, so what another release wrote is sent unchanged. */
struct spooled_result {
    struct attempt attempt;
    bool has_runs; /* otherwise it reports a failure */
    const char *message;
};

struct spool {
    struct arena arena;
    const char *directory;
    pthread_mutex_t lock;
    DEFINE_LIST(spool_entries, struct spool_entry) entries; /* oldest first */
};

/* Reads what an earlier process left. Needs fini either way. */
int spool_init(struct spool *spool, const char *state_dir, struct error *error);
void spool_fini(struct spool *spool);

void spool_add(struct spool *spool, const struct job_result *result);
/* A copy of the oldest, or one without a message. */
struct spooled_result spool_first(struct arena *arena, struct spool *spool);
void spool_remove(struct spool *spool, struct attempt attempt);
/* Keeps the file for a person to look at, and puts a report of the failure in its place. */
void spool_set_aside(struct spool *spool, struct attempt attempt, const char *reason);
/* Appends its attempts, which need no order to stop. */
void spool_add_holding(struct arena *arena, struct spool *spool, struct attempts *holding);
