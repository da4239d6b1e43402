/* The database. Every call blocks, so none is made on the event loop's thread. Readers never wait:
 * each has a connection and a snapshot of its own. Writers take turns.
 *
 * A commit is synced to the disk, and checkpoints are made, only while no sample is being taken on
 * this host. A commit during a sample survives the daemon's death at once, and a power cut from the
 * next store_settle() or the kernel's own write-back. */
#pragma once

#include "base/error.h"

#include <jansson.h>

struct store;
struct db;

struct store *store_open(const char *path, const char *host_lock_path, struct error *error);
void store_close(struct store *store);

/* After each commit that changed jobs, runs, machines or schedules, on the thread that made it and
 * before the next write. The keys of `news` are their ids, and STORE_NEWS_ALERT if an alert was
 * raised. */
typedef void store_listener(void *context, const json_t *news);
#define STORE_NEWS_ALERT "alert"
void store_listen(struct store *store, store_listener *listener, void *context);
/* Counts those commits. */
int64_t store_revision(struct store *store);

/* Each begins a transaction. A failure is remembered, makes later calls on `db` do nothing, and is
 * reported by store_end(). */
struct db *store_read(struct store *store);
struct db *store_write(struct store *store);
/* Reports a failure so far, and leaves the transaction open. */
int store_check(const struct db *db, struct error *error);
/* Makes the transaction fail. */
void store_abandon(struct db *db, const struct error *reason);
/* Commits, unless something failed. */
int store_end(struct db *db, struct error *error);
/* The same, passing on what the transaction found; on failure that is released, and NULL returned.
 */
json_t *store_end_with(struct db *db, json_t *result, struct error *error);

/* Gives back the memory of the readers that a burst of requests left behind. */
void store_shed_readers(struct store *store);

/* Syncs the commits that were made during samples. */
void store_settle(struct store *store);
