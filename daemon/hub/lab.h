/* The hub's view of its lab, shared by its threads. Every part is safe to use from any of them. */
#pragma once

#include "base/random.h"
#include "model/job.h"
#include "runner/host.h"
#include "store/store.h"

struct lab {
    struct store *store;
    struct heartbeats *heartbeats;
    struct deadlines *deadlines;
    struct barriers *barriers;
    const struct host *host;
    const struct projects *projects;
    const char *repositories; /* the folder with its copies of theirs */
    struct id machine_id;
    struct strings platforms; /* the hub's own tags */
    struct map partitions;    /* from a tag to Slurm's PARTITION[:CONSTRAINT] */
    const char *url;          /* as others reach the hub, without a final slash; NULL if unknown */
    int64_t started_ns;
    int64_t lease_ns;
    int64_t offline_wait_ns;

    /* The first two are woken by every commit that changes a job or a machine. */
    struct ticker *dispatcher;
    struct ticker *slurm_jobs;
    struct ticker *scheduler;
    /* Tells the followers of a job that it has new progress. */
    void (*progressed)(void *context, const char *job_id);
    /* Wakes the requests that wait for something about a job. */
    void (*changed)(void *context, const char *job_id);
    void *context;
};

/* What the hub keeps in memory alone: when each agent was last heard from, and how far each job has
 * come. A heartbeat therefore costs no disk write. Safe on any thread. */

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
 * `silent`, without copying them. Gives the time until the next lease may end. */
int64_t heartbeats_take_silent(struct arena *arena, struct heartbeats *heartbeats, int64_t lease_ns,
                               struct strings *silent);

struct live_job {
    const char *id;
    struct progress progress;
};
DEFINE_LIST(live_jobs, struct live_job);
void heartbeats_forget_progress(struct heartbeats *heartbeats, const char *job_id);
/* Copies what is known of one job, which may be nothing. For NULL it copies all. */
struct live_jobs heartbeats_copy_progress(struct arena *arena, struct heartbeats *heartbeats,
                                          const char *job_id);

/* Notes the progress of a running job, and tells those who follow it or its parent. */
void job_status_report(const struct lab *lab, const char *job_id, const char *parent_id,
                       struct progress progress);
/* Brings the progress of a stored job up to date, and sets its `parts`. A parent also gets the
 * claims of its children. */
void job_status_fill(const struct lab *lab, struct db *db, struct job *job);
/* The same for those jobs of a list that have not ended. Only parents get `parts`. */
void job_status_fill_list(const struct lab *lab, struct db *db, struct jobs jobs);
