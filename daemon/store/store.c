#include "store/store.h"

#include "os/os.h"
#include "store/db.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#define LONG_WRITE SECOND
#define BUSY_LOOK_INTERVAL (100 * MILLISECOND)
#define COMMIT_LOOK_INTERVAL (10 * MILLISECOND)

enum { CHECKPOINT_AT_PAGES = 1000, MAX_SHARING_A_COMMIT = 16 };

/* A brief write that has ended, and waits for a later one to commit both. */
struct ended_write {
    sem_t committed;
    struct error error; /* of the commit */
};

struct store {
    char *path;
    char *host_lock_path;
    const struct projects *projects;

    pthread_mutex_t writer_lock;
    struct db *writer;
    int disk_lock; /* held during a write that may sync */
    bool syncing;
    int64_t changes_before;
    bool brief; /* the present write may share its commit */
    struct news news_before;
    atomic_int brief_waiting; /* for the lock */
    struct ended_write *ended[MAX_SHARING_A_COMMIT];
    size_t ended_count; /* while there are any, the transaction stays open between writes */
    int wal_pages;
    atomic_bool unsynced;
    _Atomic int64_t writing_since_ns; /* 0 between writes */
    atomic_bool write_failed;         /* and none has changed anything since */
    atomic_bool stopping;
    _Atomic int64_t revision;
    store_listener *listener;
    void *listener_context;

    pthread_mutex_t readers_lock;
    struct db *idle_readers;

    struct roster_cache roster_cache;
};

/* Having a hook also turns SQLite's own checkpoints off. */
static int note_wal_size(void *context, sqlite3 *handle, const char *name, int pages)
{
    ((struct store *)context)->wal_pages = pages;
    return SQLITE_OK;
}

/* A commit moves free pages to the end of the database, but the file keeps its length until the
 * whole log is written into it. A reader can prevent that, and a later commit then tries again. */
static void give_space_back(struct db *db)
{
    if (db_failed(db))
        return;
    if (db->is_sparse)
        migrate_compact(db);
    if (!db->has_freed_space)
        return;
    sqlite3_busy_timeout(db->handle, 0);
    db->has_freed_space =
        sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(db->handle, DB_BUSY_TIMEOUT_MS);
    /* The first write to an empty log syncs in any mode, so it is not left to a sample's time. */
    if (!db->has_freed_space)
        migrate_touch(db);
    db->error.kind = ERROR_NONE;
}

struct store *store_open(const char *path, const char *host_lock_path, struct error *error)
{
    struct db *db = migrate_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (!db)
        return NULL;
    struct store *store = db->store = xmalloc(sizeof *store);
    *store = (struct store){xstrdup(path), xstrdup(host_lock_path), &default_projects, .writer = db,
                            .disk_lock = -1};
    pthread_mutex_init(&store->writer_lock, NULL);
    pthread_mutex_init(&store->readers_lock, NULL);
    pthread_mutex_init(&store->roster_cache.lock, NULL);
    if (!migrate_version(db) && !db_failed(db)) {
        log_line("starting a new database, %s", path);
        db_script(db, "PRAGMA auto_vacuum = FULL");
    }
    /* Debian's SQLite would write zeros over every free page, just before it is cut off. */
    db_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                  "PRAGMA journal_size_limit = 16777216; PRAGMA secure_delete = FAST");
    /* With foreign keys on, a migration that makes a table anew would delete what refers to it. */
    db_script(db, "PRAGMA foreign_keys = OFF");
    migrate_apply(db);
    db_script(db, "PRAGMA foreign_keys = ON");
    db->is_sparse = !db_select_integer(db, "PRAGMA auto_vacuum", NULL);
    give_space_back(db);
    if (db_failed(db)) {
        error_set(error, db->error.kind, "cannot open %s. %s", path, db->error.detail);
        store_close(store);
        return NULL;
    }
    sqlite3_db_release_memory(db->handle); /* the pages that the check read */
    sqlite3_wal_hook(db->handle, note_wal_size, store);
    return store;
}

void store_set_projects(struct store *store, const struct projects *projects)
{
    store->projects = projects;
}

const struct projects *store_projects(const struct db *db)
{
    return db->store->projects;
}

struct roster_cache *store_roster_cache(const struct db *db)
{
    return &db->store->roster_cache;
}

void store_shed_readers(struct store *store)
{
    pthread_mutex_lock(&store->readers_lock);
    struct db *idle = store->idle_readers;
    store->idle_readers = NULL;
    pthread_mutex_unlock(&store->readers_lock);
    for (struct db *next; idle; idle = next) {
        next = idle->next_idle;
        db_close(idle);
    }
}

void store_close(struct store *store)
{
    if (!store)
        return;
    store_shed_readers(store);
    if (!host_lock_for_disk_work(store->host_lock_path, &store->disk_lock) && store->writer->handle)
        sqlite3_db_config(store->writer->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    db_close(store->writer);
    files_close(&store->disk_lock);
    roster_release(store->roster_cache.roster);
    free(store->host_lock_path);
    free(store->path);
    free(store);
}

void store_listen(struct store *store, store_listener *listener, void *context)
{
    pthread_mutex_lock(&store->writer_lock);
    store->listener = listener;
    store->listener_context = context;
    pthread_mutex_unlock(&store->writer_lock);
}

int64_t store_revision(struct store *store)
{
    return store->revision;
}

struct db *store_read(struct store *store, struct arena *arena)
{
    pthread_mutex_lock(&store->readers_lock);
    struct db *db = store->idle_readers;
    if (db)
        store->idle_readers = db->next_idle;
    pthread_mutex_unlock(&store->readers_lock);
    if (!db)
        db = db_open(store->path, SQLITE_OPEN_READONLY);
    db->store = store;
    db->arena = arena;
    db_script(db, "BEGIN");
    return db;
}

static bool has_changed(const struct store *store)
{
    return sqlite3_total_changes64(store->writer->handle) != store->changes_before;
}

/* Commits unless the writer has failed, and tells the writes that waited for that. */
static void end_transaction(struct store *store)
{
    struct db *db = store->writer;
    db->arena = &db->own_arena; /* the last write's may be another thread's */
    db_script(db, "COMMIT");
    if (db_failed(db))
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    if (db->error.kind == ERROR_NO_SPACE || db->error.kind == ERROR_SYSTEM)
        store->write_failed = true;
    else if (!db_failed(db) && has_changed(store))
        store->write_failed = false;
    if (store->listener && (db->news.ids.count || db->news.alert) && !db_failed(db)) {
        store->revision++;
        store->listener(store->listener_context, &db->news);
    }
    if (!store->syncing && has_changed(store))
        atomic_store(&store->unsynced, true);
    for (size_t i = 0; i < store->ended_count; i++) {
        store->ended[i]->error = db->error;
        sem_post(&store->ended[i]->committed);
    }
    store->ended_count = 0;
    if (store->syncing)
        give_space_back(db);
    db->news = (struct news){0};
    db->announced = (struct index){0};
    arena_fini(&db->own_arena);
    files_close(&store->disk_lock);
}

static void begin_transaction(struct store *store)
{
    struct db *db = store->writer;
    store->syncing = host_lock_for_disk_work(store->host_lock_path, &store->disk_lock);
    db_script(db, store->syncing ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    /* Before the write, because the first write after a checkpoint syncs in any mode. */
    if (store->syncing && store->wal_pages >= CHECKPOINT_AT_PAGES)
        sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    store->changes_before = sqlite3_total_changes64(db->handle);
    db_script(db, "BEGIN IMMEDIATE");
}

/* Call it with the writer's lock. */
static struct db *begin_write(struct store *store, struct arena *arena, bool brief)
{
    store->writing_since_ns = clock_steady_ns();
    struct db *db = store->writer;
    /* Writes to a file that has lost its name would succeed, and be gone at the next start. */
    int moved = 0;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (store->ended_count && (!brief || moved))
        end_transaction(store);
    db->error.kind = ERROR_NONE;
    if (moved)
        db_refuse(db, ERROR_SYSTEM, "%s was moved or deleted. Put it back, or restart benchd.",
                  store->path);
    db->arena = arena;
    store->brief = brief;
    store->news_before = db->news;
    if (store->ended_count)
        db_script(db, "SAVEPOINT brief");
    else
        begin_transaction(store);
    return db;
}

struct db *store_write(struct store *store, struct arena *arena)
{
    pthread_mutex_lock(&store->writer_lock);
    return begin_write(store, arena, false);
}

bool store_is_in_long_write(struct store *store)
{
    int64_t since_ns = store->writing_since_ns;
    return since_ns && clock_steady_ns() - since_ns > LONG_WRITE;
}

static struct timespec steady_time_in(int64_t delay_ns)
{
    int64_t time_ns = clock_steady_ns() + delay_ns;
    return (struct timespec){time_ns / SECOND, time_ns % SECOND};
}

static struct db *write_soon(struct store *store, struct arena *arena, int64_t patience_ns,
                             bool brief)
{
    int64_t since_ns = clock_steady_ns();
    bool locked = false;
    store->brief_waiting += brief;
    while (!locked &&
           (clock_steady_ns() - since_ns < patience_ns || !store_is_in_long_write(store))) {
        struct timespec look = steady_time_in(BUSY_LOOK_INTERVAL);
        locked = !pthread_mutex_clocklock(&store->writer_lock, CLOCK_MONOTONIC, &look);
    }
    store->brief_waiting -= brief;
    if (locked)
        return begin_write(store, arena, brief);
    struct db *db = store_read(store, arena);
    db_refuse(db, ERROR_BUSY,
              "The database is busy with a long write, such as a restore; try again later.");
    return db;
}

struct db *store_write_soon(struct store *store, struct arena *arena, int64_t patience_ns)
{
    return write_soon(store, arena, patience_ns, false);
}

struct db *store_write_briefly(struct store *store, struct arena *arena, int64_t patience_ns)
{
    return write_soon(store, arena, patience_ns, true);
}

const char *store_write_trouble(struct store *store)
{
    if (store_is_in_long_write(store))
        return "a long write, such as a restore, keeps other writes waiting";
    return store->write_failed ? "the latest write to the database failed" : NULL;
}

void store_begin_stopping(struct store *store)
{
    store->stopping = true;
}

void db_check_stopping(struct db *db)
{
    if (db->store->stopping)
        db_refuse(db, ERROR_BUSY, "benchd is stopping.");
}

static void unlock_writer(struct store *store)
{
    store->writing_since_ns = 0;
    pthread_mutex_unlock(&store->writer_lock);
}

/* Ends a write that joined others. Its failure is its own, unless SQLite has dropped them all. */
static void end_savepoint(struct store *store)
{
    struct db *db = store->writer;
    if (db_failed(db) &&
        sqlite3_exec(db->handle, "ROLLBACK TO brief", NULL, NULL, NULL) == SQLITE_OK) {
        db->error.kind = ERROR_NONE;
        db->news = store->news_before;
        db->announced = (struct index){0};
    }
    db_script(db, "RELEASE brief");
}

/* Leaves the commit to the next writer. That one may give up, so this keeps looking. */
static struct error await_commit(struct store *store)
{
    struct ended_write write = {0};
    sem_init(&write.committed, 0, 0);
    store->ended[store->ended_count++] = &write;
    unlock_writer(store);
    for (;;) {
        struct timespec look = steady_time_in(COMMIT_LOOK_INTERVAL);
        if (!sem_clockwait(&write.committed, CLOCK_MONOTONIC, &look))
            break;
        if (pthread_mutex_trylock(&store->writer_lock))
            continue;
        if (store->ended_count)
            end_transaction(store);
        unlock_writer(store);
    }
    sem_destroy(&write.committed);
    return write.error;
}

/* A write that changed nothing waits too, since what it saw may not be committed yet. */
static struct error end_write(struct store *store)
{
    struct db *db = store->writer;
    struct error own = db->error;
    if (store->ended_count)
        end_savepoint(store);
    struct error commit;
    if (store->brief && store->brief_waiting && !db_failed(db) && has_changed(store) &&
        store->ended_count < MAX_SHARING_A_COMMIT) {
        commit = await_commit(store);
    } else {
        end_transaction(store);
        commit = db->error;
        unlock_writer(store);
    }
    return commit.kind ? commit : own;
}

static void release_reader(struct store *store, struct db *db)
{
    if (db->error.kind == ERROR_SYSTEM) {
        db_close(db); /* a new connection may do better */
        return;
    }
    db->error.kind = ERROR_NONE;
    pthread_mutex_lock(&store->readers_lock);
    db->next_idle = store->idle_readers;
    store->idle_readers = db;
    pthread_mutex_unlock(&store->readers_lock);
}

bool store_is_beside_a_sample(const struct db *db)
{
    return !db->store->syncing;
}

struct arena *store_arena(const struct db *db)
{
    return db->arena;
}

struct arena *store_use_arena(struct db *db, struct arena *arena)
{
    struct arena *before = db->arena;
    db->arena = arena;
    return before;
}

int store_check(const struct db *db, struct error *error)
{
    if (db_failed(db))
        *error = db->error;
    return db_failed(db) ? -1 : 0;
}

void store_abandon(struct db *db, const struct error *reason)
{
    db->error = *reason;
}

int store_end(struct db *db, struct error *error)
{
    if (db == db->store->writer) {
        struct error outcome = end_write(db->store);
        if (outcome.kind)
            *error = outcome;
        return outcome.kind ? -1 : 0;
    }
    db_script(db, "COMMIT");
    int result = store_check(db, error);
    if (result)
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    release_reader(db->store, db);
    return result;
}

void store_settle(struct store *store)
{
    if (!atomic_exchange(&store->unsynced, false))
        return;
    /* A synced commit takes all earlier ones with it. This one rewrites a single page. */
    LOCAL_ARENA(arena);
    struct db *db = store_write_soon(store, &arena, 0);
    bool synced = !db_failed(db) && store->syncing;
    if (synced)
        migrate_touch(db);
    if (store_end(db, &(struct error){0}) || !synced)
        atomic_store(&store->unsynced, true);
}
