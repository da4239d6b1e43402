/* What the hub knows in memory alone: when each agent was last heard from, and how far each job has
 * come. Heartbeats thus cost no disk write. Safe on any thread. */
#pragma once

#include "base/json.h"

struct roster;

struct roster *roster_create(void);
void roster_destroy(struct roster *roster);

/* Starts a machine's lease afresh, though it is not asking for work yet. */
void roster_expect(struct roster *roster, const char *machine_id);
/* Renews the lease for a new poll, and numbers that. `returned` says that it was not listening. */
int64_t roster_check_in(struct roster *roster, const char *machine_id, bool *returned);
/* An earlier poll may still be parked on a dead connection, and must get nothing. */
bool roster_is_latest(struct roster *roster, const char *machine_id, int64_t poll);
/* The machine has stopped asking. Its lease runs on. */
void roster_hang_up(struct roster *roster, const char *machine_id);
bool roster_is_listening(struct roster *roster, const char *machine_id);
/* Removes and lists the machines that have been silent for `lease_ns`, and gives the time until the
 * next may be. */
json_t *roster_take_silent(struct roster *roster, int64_t lease_ns, int64_t *next_ns);

/* Takes `progress`; NULL forgets the job. */
void roster_set_progress(struct roster *roster, const char *job_id, json_t *progress);
/* NULL when nothing is known. */
json_t *roster_dup_progress(struct roster *roster, const char *job_id);
/* By job. */
json_t *roster_dup_all_progress(struct roster *roster);
