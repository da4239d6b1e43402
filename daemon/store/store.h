/* The database. Every call blocks, so none is made on the event loop's thread. Readers never wait:
 * each has a connection and a snapshot of its own. Writers take turns.
 *
 * A commit is synced to the disk, and checkpoints are made, only while no sample is being taken on
 * this host. A commit during a sample survives the daemon's death at once, and a power cut from the
 * next store_settle() or the kernel's own write-back. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "model/project.h"

struct store;
struct db;

struct store *store_open(const char *path, const char *host_lock_path, struct error *error);
void store_close(struct store *store);
/* Call it before other threads use the store. Queries then see these in place of the defaults. */
void store_set_projects(struct store *store, const struct projects *projects);
const struct projects *store_projects(const struct db *db);
/* Copies a database as it is at one moment, while a daemon may be using it. The copy is checked in
 * full, so a damaged original is noticed too. */
int backup_database(const char *from, const char *to, struct error *error);

/* What a commit changed. */
struct news {
    struct strings ids; /* of jobs, runs, machines and schedules */
    bool alert;         /* an alert was raised */
};

/* Called after each commit with news, on the thread that made it and before the next write. */
typedef void store_listener(void *context, const struct news *news);
void store_listen(struct store *store, store_listener *listener, void *context);
/* Adds an id to the transaction's news. Accepts NULL. */
void db_announce(struct db *db, const char *id);
/* Counts the commits that had news. */
int64_t store_revision(struct store *store);

/* Each begins a transaction, whose results go into `arena`. A failure is remembered, makes later
 * calls on `db` do nothing, and is reported by store_end(). */
struct db *store_read(struct store *store, struct arena *arena);
struct db *store_write(struct store *store, struct arena *arena);
/* For a write: whether this host is taking a sample. If not, none begins until the write ends. */
bool store_is_beside_a_sample(const struct db *db);
/* For those whom a client waits for. Once `patience_ns` have passed, it waits for no long write,
 * and gives a transaction that has failed with ERROR_BUSY. */
struct db *store_write_soon(struct store *store, struct arena *arena, int64_t patience_ns);
/* The same for the short writes that every job makes. Those that wait for each other share one
 * commit, and so one sync. Each still fails alone, and ends only once the commit is made. */
struct db *store_write_briefly(struct store *store, struct arena *arena, int64_t patience_ns);
#define STORE_PATIENCE (3 * SECOND)
/* Whether the present write has taken more than a second. These two never wait. */
bool store_is_in_long_write(struct store *store);
/* Why writes cannot be expected to succeed now, or NULL. */
const char *store_write_trouble(struct store *store);
/* Makes db_check_stopping() fail from now on. A long write calls that between its steps. */
void store_begin_stopping(struct store *store);
void db_check_stopping(struct db *db);
struct arena *store_arena(const struct db *db);
/* A new id, in that arena. */
const char *db_new_id(struct db *db);
/* For a long transaction that has an arena for each step. Gives the arena that it had. */
struct arena *store_use_arena(struct db *db, struct arena *arena);
/* Fails the transaction for a reason of ours, unless it has failed already. */
void db_refuse(struct db *db, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
/* Takes back a failure for something that does not exist or is ambiguous, and gives its text. NULL
 * when there was none. */
const char *db_forgive(struct db *db);
bool db_failed(const struct db *db);
/* Reports a failure so far, and leaves the transaction open. */
int store_check(const struct db *db, struct error *error);
/* Makes the transaction fail. */
void store_abandon(struct db *db, const struct error *reason);
/* Commits, unless something failed. */
int store_end(struct db *db, struct error *error);

/* Gives back the memory of the readers that a burst of requests left behind. */
void store_shed_readers(struct store *store);

/* Syncs the commits that were made during samples. */
void store_settle(struct store *store);

/* Lists, newest first, a page at a time. The cursor is a position, not an offset, so rows that come
 * and go between pages are neither repeated nor skipped. */
struct param;

struct page_request {
    struct map filters; /* name to text; names that the source does not know are ignored */
    struct map meta;    /* key to text, of the job */
    int64_t cursor;     /* 0 for the first page */
    int64_t limit;
    int64_t max_bytes; /* optional: the page ends with the row that passes it */
};

/* The type of a `struct page` with such items, for writing it as JSON. */
const struct record_type *page_type_of(struct arena *arena, const struct record_type *item_type);

struct page_filter {
    const char *name;
    /* SQL with the parameter :NAME, or NULL when the source's `joint_condition` covers it. */
    const char *condition;
    /* Optional: a SELECT of the `seq` of at least the rows that can match. When it gives few, they
     * are looked up; when many, going through the rows in order soon fills a page. */
    const char *candidates;
};

struct page_source {
    const struct record_type *type;
    const char *select; /* with a column `seq`, and no WHERE */
    const char *seq;
    const char *job_seq;               /* NULL when there is no job to have meta */
    const struct page_filter *filters; /* ends with an empty entry */
    const char *const *states;         /* ends with NULL; "" is not a state */
    /* Optional: one condition for several filters. Those that were not given are NULL in it. */
    const char *joint_condition;
    /* With that: the table and index that find a page fastest, as they follow FROM. */
    const char *(*joint_index)(struct map filters);
};

struct page page_read(struct db *db, const struct page_source *source,
                      const struct page_request *request);
/* All the records that meet `condition`, which may end in an ORDER BY. */
struct records page_select(struct db *db, const struct page_source *source, const char *condition,
                           const struct param *params);
/* The first that meets a condition on :id. Without one, the transaction fails with "There is no
 * NOUN", and the result is NULL. */
void *page_find(struct db *db, const struct page_source *source, const char *condition,
                const char *noun, const char *id);
