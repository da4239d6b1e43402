/* Whether the file systems of this machine's targets and corpora answer, and what they said last.
 * A directory has at most one probe at a time, so a hung mount holds one process however often it
 * is asked about. Safe on any thread. Only probes_await() waits. */
#pragma once

#include "base/clock.h"
#include "runner/task.h"

/* A mount that is silent for so long counts as hung. */
#define PROBE_PATIENCE SECOND

struct probe;
DEFINE_LIST(probe_list, struct probe *);

struct probes *probes_create(const struct host *host);
/* Accepts NULL. */
void probes_destroy(struct probes *probes);

struct probe_list probes_all(const struct probes *probes);
/* Those of the directories that the cases use. */
struct probe_list probes_of(struct arena *arena, const struct probes *probes,
                            struct planned_cases cases);

/* Probes the directories, except those that still owe an answer. */
void probes_send(struct probes *probes, struct probe_list list);
/* Probes all, unless that was done lately or an exclusive job has the machine. */
void probes_refresh(struct probes *probes);
/* Those that have owed an answer for `patience_ns`. */
struct probe_list probes_silent(struct arena *arena, struct probes *probes, struct probe_list list,
                                int64_t patience_ns);
/* Probes, and waits until each has answered or is silent. Gives the silent ones. */
struct probe_list probes_await(struct arena *arena, struct probes *probes, struct probe_list list,
                               int64_t patience_ns);

/* Takes over a task that hangs although its directories answer, as when one file server of several
 * is down. They then count as stalled until it ends. */
void probes_keep_stalled(struct probes *probes, struct probe_list list, struct task *task);
/* Those that are silent or stalled. */
struct probe_list probes_troubled(struct arena *arena, struct probes *probes,
                                  struct probe_list list);

/* Each like "target nfs (/mnt/nfs/bench, on the mount /mnt/nfs)". */
struct strings probes_name(struct arena *arena, struct probes *probes, struct probe_list list);
/* By target, its disk as it was last seen. */
struct map probes_target_disks(struct arena *arena, struct probes *probes);
/* By target, where its file system was mounted when it first answered. */
struct map probes_target_mounts(struct arena *arena, struct probes *probes);
