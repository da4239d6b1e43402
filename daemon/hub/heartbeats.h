/* What the hub keeps in memory alone: when each agent was last heard from, and how far each job has
 * come. A heartbeat therefore costs no disk write. Safe on any thread. */
#pragma once

#include "model/plan.h"

struct heartbeats;

struct heartbeats *heartbeats_create(void);
void heartbeats_destroy(struct heartbeats *heartbeats);

/* Starts a machine's lease afresh, although it is not asking for work yet. */
void heartbeats_expect(struct heartbeats *heartbeats, const char *machine_id);
/* Renews the lease for a new poll, and gives the poll's number. `returned` says that the machine
 * was not listening before. */
int64_t heartbeats_check_in(struct heartbeats *heartbeats, const char *machine_id, bool *returned);
/* An earlier poll may still be waiting on a dead connection, and must get nothing. */
bool heartbeats_is_latest(struct heartbeats *heartbeats, const char *machine_id, int64_t poll);
/* The machine has stopped asking for work. Its lease runs on. */
void heartbeats_hang_up(struct heartbeats *heartbeats, const char *machine_id);
bool heartbeats_is_listening(struct heartbeats *heartbeats, const char *machine_id);
/* Ends the leases of the machines that have been silent for `lease_ns`, and adds their ids to
 * `silent`. Gives the time until the next lease may end. */
int64_t heartbeats_take_silent(struct arena *arena, struct heartbeats *heartbeats, int64_t lease_ns,
                               struct strings *silent);

struct live_job {
    const char *id;
    struct progress progress;
};
DEFINE_LIST(live_jobs, struct live_job);

void heartbeats_set_progress(struct heartbeats *heartbeats, const char *job_id,
                             struct progress progress);
void heartbeats_forget_progress(struct heartbeats *heartbeats, const char *job_id);
/* Copies what is known of one job, which may be nothing. For NULL it copies all. */
struct live_jobs heartbeats_copy_progress(struct arena *arena, struct heartbeats *heartbeats,
                                          const char *job_id);
