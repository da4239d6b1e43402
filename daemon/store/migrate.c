/* Checks a database before it is used, migrates it, and makes backups of it. */
#include "base/assets.h"
#include "base/numbers.h"
#include "os/os.h"
#include "store/db.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER "schema/migrations/"
#define APPLICATION_ID 0x626E6368 /* "bnch" */
#define MAX_SIZE_CHECKED_WHOLE (128 * MIB)

enum { SMALLEST_PAGE = 512, LOG_HEADER = 32 };

/* The database is never opened here: closing it would drop this process's locks on it. */
static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) ? 0 : status.st_size;
}

/* All zeros are what a power cut leaves of a log that was only just begun. */
static bool log_is_damaged(const char *log)
{
    static const char magic[] = {0x37, 0x7F, 0x06};
    static const char zeros[4096];
    char start[sizeof zeros];
    int fd = open(log, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, start, sizeof start);
    files_close(&fd);
    return length > LOG_HEADER && memcmp(start, magic, sizeof magic) != 0 &&
           memcmp(start, zeros, (size_t)length) != 0;
}

/* 0 for an asset that is no migration. */
static int64_t version_of(const struct asset *asset)
{
    return string_starts_with(asset->path, FOLDER) ? strtoll(asset->path + strlen(FOLDER), NULL, 10)
                                                   : 0;
}

/* Reads every page, and compares each index with its table. */
static void check_whole(struct db *db)
{
    const char *first = db_select_text(db, "PRAGMA integrity_check(1)", NULL);
    if (!string_is(first, "ok"))
        db_refuse(db, ERROR_INVALID, "It is damaged (%.200s). Restore a backup.", first);
}

int64_t migrate_version(struct db *db)
{
    return db_select_integer(db, "PRAGMA user_version", NULL);
}

static void check_contents(struct db *db)
{
    int64_t newest = 0;
    for (const struct asset *asset = assets; asset->path; asset++)
        newest = larger(newest, version_of(asset));

    int64_t version = migrate_version(db);
    if (version > newest || version < 0)
        db_refuse(db, ERROR_INVALID,
                  "It has schema version %" PRId64 ", and this benchd knows up to %" PRId64
                  "; use the newer benchd that wrote it.",
                  version, newest);
    if (db_select_integer(db, "SELECT count(*) FROM sqlite_schema", NULL) &&
        db_select_integer(db, "PRAGMA application_id", NULL) != APPLICATION_ID)
        db_refuse(db, ERROR_INVALID, "It is another program's database.");
    const char *size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    if (db_select_integer(db, size, NULL) <= MAX_SIZE_CHECKED_WHOLE) {
        check_whole(db);
        return;
    }
    /* Reading all of a large database would slow every start, so this reads each table's ends. */
    const char *sql = "SELECT format('SELECT * FROM \"%w\" ORDER BY rowid %s LIMIT 1', name, value)"
                      " FROM pragma_table_list, json_each('[\"ASC\", \"DESC\"]')"
                      " WHERE pragma_table_list.type = 'table' AND NOT wr";
    struct strings probes = db_select_strings(db, sql, NULL);
    FOR_EACH (probe, probes)
        db_script(db, *probe);
}

/* The files are checked first, for the damage that SQLite would not report. It takes a database
 * that was cut short for a new one, and a log with a damaged header for an empty one. */
struct db *migrate_open(const char *path, int flags, struct error *error)
{
    LOCAL_ARENA(arena);
    const char *log = arena_printf(&arena, "%s-wal", path);
    bool has_log = size_of(log) > 0; /* first, since a running daemon makes it second */
    int64_t size = size_of(path);
    const char *damage = NULL;
    if (size < SMALLEST_PAGE && has_log)
        damage = " is empty or gone, but its log is there. Restore a backup, or move both away to "
                 "start anew.";
    else if (size < SMALLEST_PAGE && size)
        damage = " is cut short. Restore a backup.";
    else if (log_is_damaged(log))
        damage = "-wal is damaged. Restore a backup, or move it away to go on without the latest "
                 "commits.";
    if (damage) {
        error_set(error, ERROR_INVALID, "%s%s", path, damage);
        return NULL;
    }
    struct db *db = db_open(path, flags);
    check_contents(db);
    if (db_failed(db) && has_log && db->handle) /* closing would write the log into it */
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return db;
}

void migrate_apply(struct db *db)
{
    int64_t version = migrate_version(db);
    for (const struct asset *asset = assets; asset->path; asset++) {
        if (version_of(asset) <= version)
            continue;
        if (version && version_of(asset) == version + 1 && !db_failed(db))
            log_line("migrating the database from schema version %" PRId64, version);
        db_script(db, "BEGIN IMMEDIATE");
        db_script(db, asset->data);
        migrate_touch(db);
        db_script(db, arena_printf(db->arena, "PRAGMA user_version = %" PRId64 "; COMMIT",
                                   version_of(asset)));
    }
}

void migrate_compact(struct db *db)
{
    /* The copy that VACUUM makes may be too large for memory. */
    db_script(db, "PRAGMA auto_vacuum = FULL; PRAGMA temp_store = FILE; VACUUM");
    if (db_failed(db))
        log_warning("cannot make the database's file smaller. %s", db->error.detail);
    db->is_sparse = false;
    db->has_freed_space = true;
    db->error.kind = ERROR_NONE;
    db_script(db, "PRAGMA temp_store = MEMORY");
}

void migrate_touch(struct db *db)
{
    db_script(db, arena_printf(db->arena, "PRAGMA application_id = %d", APPLICATION_ID));
}

int backup_database(const char *from, const char *to, struct error *error)
{
    struct db *db = migrate_open(from, SQLITE_OPEN_READONLY, error);
    if (!db)
        return -1;
    if (!migrate_version(db))
        db_refuse(db, ERROR_INVALID, "It is empty.");
    bool readable = !db_failed(db);
    db_execute(db, "VACUUM INTO :path", PARAMS(PARAM_WITH("path", to, VERBATIM)));
    if (readable && db->error.kind == ERROR_NO_SPACE)
        error_set(&db->error, ERROR_NO_SPACE, "The backup's disk is full.");
    if (!db_failed(db)) {
        db_close(db);
        db = db_open(to, SQLITE_OPEN_READONLY);
        check_whole(db);
    }
    struct error why = db->error;
    db_close(db);
    return why.kind ? error_set(error, why.kind, "cannot back up %s. %s", from, why.detail) : 0;
}
