#include "store/store.h"

#include "os/os.h"
#include "store/db.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define LONG_WRITE SECOND
#define BUSY_LOOK_INTERVAL (100 * MILLISECOND)

enum { CHECKPOINT_AT_PAGES = 1000 };

struct store {
    char *path;
    char *host_lock_path;
    const struct projects *projects;

    pthread_mutex_t writer_lock;
    struct db *writer;
    int disk_lock; /* held during a write that may sync */
    bool syncing;
    int64_t changes_before;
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

/* Call it with the writer's lock. */
static struct db *begin_write(struct store *store, struct arena *arena)
{
    store->writing_since_ns = clock_steady_ns();
    struct db *db = store->writer;
    db->error.kind = ERROR_NONE;
    db->arena = arena;
    /* Writes to a file that has lost its name would succeed, and be gone at the next start. */
    int moved = 0;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        db_refuse(db, ERROR_SYSTEM, "%s was moved or deleted. Put it back, or restart benchd.",
                  store->path);
    store->syncing = host_lock_for_disk_work(store->host_lock_path, &store->disk_lock);
    db_script(db, store->syncing ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    /* Before the write, because the first write after a checkpoint syncs in any mode. */
    if (store->syncing && store->wal_pages >= CHECKPOINT_AT_PAGES)
        sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    store->changes_before = sqlite3_total_changes64(db->handle);
    db_script(db, "BEGIN IMMEDIATE");
    return db;
}

struct db *store_write(struct store *store, struct arena *arena)
{
    pthread_mutex_lock(&store->writer_lock);
    return begin_write(store, arena);
}

bool store_is_in_long_write(struct store *store)
{
    int64_t since_ns = store->writing_since_ns;
    return since_ns && clock_steady_ns() - since_ns > LONG_WRITE;
}

struct db *store_write_soon(struct store *store, struct arena *arena, int64_t patience_ns)
{
    int64_t until_ns = clock_steady_ns() + patience_ns;
    while (clock_steady_ns() < until_ns || !store_is_in_long_write(store)) {
        int64_t look_ns = clock_steady_ns() + BUSY_LOOK_INTERVAL;
        if (!pthread_mutex_clocklock(&store->writer_lock, CLOCK_MONOTONIC,
                                     &(struct timespec){look_ns / SECOND, look_ns % SECOND}))
            return begin_write(store, arena);
    }
    struct db *db = store_read(store, arena);
    db_refuse(db, ERROR_BUSY,
              "The database is busy with a long write, such as a restore; try again later.");
    return db;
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

static void release_writer(struct store *store)
{
    struct db *db = store->writer;
    if (db->error.kind == ERROR_NO_SPACE || db->error.kind == ERROR_SYSTEM)
        store->write_failed = true;
    else if (!db_failed(db) && sqlite3_total_changes64(db->handle) != store->changes_before)
        store->write_failed = false;
    if (store->listener && (db->news.ids.count || db->news.alert) && !db_failed(db)) {
        store->revision++;
        store->listener(store->listener_context, &db->news);
    }
    if (store->syncing)
        give_space_back(db);
    db->news = (struct news){0};
    db->announced = (struct index){0};
    arena_fini(&db->own_arena);
    if (!store->syncing && sqlite3_total_changes64(store->writer->handle) != store->changes_before)
        atomic_store(&store->unsynced, true);
    files_close(&store->disk_lock);
    store->writing_since_ns = 0;
    pthread_mutex_unlock(&store->writer_lock);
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
    db_script(db, "COMMIT");
    int result = store_check(db, error);
    if (result)
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    if (db == db->store->writer)
        release_writer(db->store);
    else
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
