/* What the hub knows in memory alone: when each agent was last heard from, and how far each job has
 * come. Heartbeats thus cost no disk write. Safe on any thread. */
#pragma once

#include "base/json.h"

struct heartbeats;

struct heartbeats *heartbeats_create(void);
void heartbeats_destroy(struct heartbeats *heartbeats);

/* Starts a machine's lease afresh, though it is not asking for work yet. */
void heartbeats_expect(struct heartbeats *heartbeats, const char *machine_id);
/* Renews the lease for a new poll, and numbers that. `returned` says that it was not listening. */
int64_t heartbeats_check_in(struct heartbeats *heartbeats, const char *machine_id, bool *returned);
/* An earlier poll may still be parked on a dead connection, and must get nothing. */
bool heartbeats_is_latest(struct heartbeats *heartbeats, const char *machine_id, int64_t poll);
/* The machine has stopped asking. Its lease runs on. */
void heartbeats_hang_up(struct heartbeats *heartbeats, const char *machine_id);
bool heartbeats_is_listening(struct heartbeats *heartbeats, const char *machine_id);
/* Removes and lists the machines that have been silent for `lease_ns`, and gives the time until the
 * next may be. */
json_t *heartbeats_take_silent(struct heartbeats *heartbeats, int64_t lease_ns, int64_t *next_ns);

/* Takes `progress`; NULL forgets the job. */
void heartbeats_set_progress(struct heartbeats *heartbeats, const char *job_id, json_t *progress);
/* NULL when nothing is known. */
json_t *heartbeats_dup_progress(struct heartbeats *heartbeats, const char *job_id);
/* By job. */
json_t *heartbeats_dup_all_progress(struct heartbeats *heartbeats);
