/* Jobs as the queue sees them. hub/lifecycle.h decides how they change. */
#pragma once

#include "model/job.h"
#include "model/machine.h"
#include "store/store.h"

struct queue_entry {
    int64_t seq;
    const char *id;
    const char *parent;
    const char *platform;
    struct route *route; /* NULL for a parent, which runs nowhere */

    /* queue_save() stores the rest. */
    enum job_state state;
    const char *error;
    int64_t attempt;
    int64_t crashes; /* attempts that ended because a process or a machine was lost */
    bool cancel_requested;
    bool handed_in; /* its runs are stored */
    int64_t machine_seq;
    int64_t started_at;
    int64_t finished_at;
    int64_t samples_done;
    int64_t samples_total;
    /* The machine and the start of the latest attempt. They are kept when the job goes back into
     * the queue, so that a late result can still count. */
    const char *holder;
    int64_t holder_seq;
    int64_t assigned_at;
};
DEFINE_LIST(queue_entries, struct queue_entry);

/* NULL when there is no such job. */
struct queue_entry *queue_find(struct db *db, const char *id);
/* NULL unless this is the job's latest attempt, and it was given to that machine. */
struct queue_entry *queue_find_attempt(struct db *db, const char *holder, struct attempt attempt);
/* These lists are oldest first. A family is a job and its children. */
struct queue_entries queue_family(struct db *db, const char *id);
struct queue_entries queue_running_on(struct db *db, const char *machine_id);
struct queue_entries queue_running_elsewhere(struct db *db, const char *machine_id);
struct queue_entries queue_in_line(struct db *db, const char *route_text);
struct queue_entries queue_unfinished_for_slurm(struct db *db);
/* Announces the job and its holder. */
void queue_save(struct db *db, const struct queue_entry *job);
/* All that a machine needs to start the job. NULL on failure. */
struct assignment *queue_read_assignment(struct db *db, const char *id);
bool queue_has_at_least(struct db *db, int64_t count);

/* A parent's children, summed up. */
struct child_totals {
    struct strings states;    /* the names of those that any child is in */
    struct strings failed_on; /* the names of the machines */
    /* Only the highest attempt, the samples and the times. It finishes with the last child. */
    struct queue_entry sum;
};

/* NULL on failure. */
struct child_totals *queue_sum_children(struct db *db, int64_t parent_seq);
/* Whether a child of the job is running, or has asked Slurm for a node. False for NULL. */
bool queue_has_active_child(struct db *db, const char *parent_id);

/* The children of a job with `together`, as one of them sees them. */
struct group_state {
    int64_t size;
    const char *own_machine;
    const char *ended_on; /* a machine whose child has ended, or NULL */
};

/* NULL on failure. */
struct group_state *queue_read_group(struct db *db, const char *parent_id, int64_t own_seq);

struct queued_job {
    int64_t seq;
    const char *id;
    int64_t priority;
    bool exclusive;
    int64_t overtaken; /* how many younger jobs started while it was the oldest */
};

/* The queued jobs that have the same route. Only two of each line are read, so that dispatching
 * costs the same however long the queue is. */
struct line {
    const char *route_text;
    struct route route;
    struct queued_job first; /* by priority, and then by age */
    struct queued_job oldest;
};
DEFINE_LIST(lines, struct line);

struct lines queue_lines(struct db *db);
/* NULL when the line is empty. */
struct line *queue_find_line(struct db *db, const char *route_text);
void queue_note_overtaken(struct db *db, int64_t seq);

/* The hub's requests to Slurm, one for each attempt at a job. A request is stored before it is
 * made, so that a hub which dies in between finds it again by its name. */
struct allocation {
    const char *id;
    const char *job_id;
    const char *slurm_id;
    const char *status;  /* what Slurm said last */
    int64_t status_ms;   /* for how long it has said so */
    int64_t unwanted_ms; /* since its job ended or was cancelled, or NONE */
    int64_t machine_seq; /* of the node that has joined with its credential, or NONE */
    /* Only the list has these, of its job. */
    struct route route;
    struct job_settings settings;
};
DEFINE_LIST(allocations, struct allocation);

/* Opens requests for the jobs of a line that have none, until `max_open` are open in all. */
void allocations_open(struct db *db, const char *route_text, int64_t max_open);
/* The id of a job with `together` whose children have requests open, or NULL. */
const char *allocations_find_group(struct db *db);
/* This writes too: it notes the time for those that have become unwanted. */
struct allocations allocations_list(struct db *db);
/* By its own id or by its job's, with the other NULL. It gives NULL when there is none. */
struct allocation *allocations_find(struct db *db, const char *id, const char *job_id);
/* `slurm_id` is optional. */
void allocations_set_status(struct db *db, const char *id, const char *slurm_id,
                            const char *status);
void allocations_set_machine(struct db *db, const char *id, int64_t seq);
/* NULL closes them all. */
void allocations_close(struct db *db, const char *id);
