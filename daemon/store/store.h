/* The database. Every call blocks, so none is made on the event loop's thread. Readers never wait:
 * each has a connection and a snapshot of its own. Writers take turns.
 *
 * A commit is synced to the disk, and checkpoints are made, only while no sample is being taken on
 * this host. A commit during a sample survives the daemon's death at once, and a power cut from the
 * next store_settle() or the kernel's own write-back. */
#pragma once

#include "base/error.h"
#include "model/page.h"

struct store;
struct db;

struct store *store_open(const char *path, const char *host_lock_path, struct error *error);
void store_close(struct store *store);

/* What a commit changed. */
struct news {
    struct strings ids; /* of jobs, runs, machines and schedules */
    bool alert;         /* an alert was raised */
};

/* Called after each commit with news, on the thread that made it and before the next write. */
typedef void store_listener(void *context, const struct news *news);
void store_listen(struct store *store, store_listener *listener, void *context);
/* Counts those commits. */
int64_t store_revision(struct store *store);

/* Each begins a transaction, whose results go into `arena`. A failure is remembered, makes later
 * calls on `db` do nothing, and is reported by store_end(). */
struct db *store_read(struct store *store, struct arena *arena);
struct db *store_write(struct store *store, struct arena *arena);
struct arena *store_arena(const struct db *db);
/* For a long transaction that has an arena for each step. Gives the arena that it had. */
struct arena *store_use_arena(struct db *db, struct arena *arena);
/* Fails the transaction for a reason of ours, unless it has failed already. */
void db_refuse(struct db *db, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
bool db_failed(const struct db *db);
/* Reports a failure so far, and leaves the transaction open. */
int store_check(const struct db *db, struct error *error);
/* Makes the transaction fail. */
void store_abandon(struct db *db, const struct error *reason);
/* Commits, unless something failed. */
int store_end(struct db *db, struct error *error);
/* The same, giving `result` on success and NULL on failure. */
void *store_end_with(struct db *db, void *result, struct error *error);

/* Gives back the memory of the readers that a burst of requests left behind. */
void store_shed_readers(struct store *store);

/* Syncs the commits that were made during samples. */
void store_settle(struct store *store);
