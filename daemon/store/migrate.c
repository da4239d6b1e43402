#include "store/migrate.h"

#include "base/assets.h"
#include "base/numbers.h"
#include "os/os.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER "schema/migrations/"
#define APPLICATION_ID 0x626E6368 /* "bnch" */
#define MAX_SIZE_CHECKED_WHOLE (128 * MIB)
#define QUOTED(value) #value
#define SET_APPLICATION_ID(value) "PRAGMA application_id = " QUOTED(value)

enum { SMALLEST_PAGE = 512, LOG_HEADER = 32 };

/* The database is never opened here: closing it would drop this process's locks on it. */
static int64_t size_of(const char *path, const char *suffix)
{
    struct stat status;
    char *whole = xasprintf("%s%s", path, suffix);
    int64_t size = stat(whole, &status) ? 0 : status.st_size;
    free(whole);
    return size;
}

bool migrate_has_log(const char *path)
{
    return size_of(path, "-wal") > 0;
}

/* All zeros are what a power cut leaves of a log that was only just begun. */
static bool log_is_damaged(const char *path)
{
    static const char magic[] = {0x37, 0x7F, 0x06};
    static const char zeros[4096];
    char start[sizeof zeros];
    char *log = xasprintf("%s-wal", path);
    int fd = open(log, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, start, sizeof start);
    files_close(&fd);
    free(log);
    return length > LOG_HEADER && memcmp(start, magic, sizeof magic) != 0 &&
           memcmp(start, zeros, (size_t)length) != 0;
}

int migrate_check_files(const char *path, struct error *error)
{
    bool has_log = migrate_has_log(path); /* first, since a running daemon makes it second */
    int64_t size = size_of(path, "");
    if (size < SMALLEST_PAGE && has_log)
        return error_set(error, ERROR_INVALID,
                         "%s is empty or gone, but its log is there. Restore a backup, or move "
                         "both away to start anew.",
                         path);
    if (size < SMALLEST_PAGE && size)
        return error_set(error, ERROR_INVALID, "%s is cut short. Restore a backup.", path);
    return log_is_damaged(path) ? error_set(error, ERROR_INVALID,
                                            "%s-wal is damaged. Restore a backup, or move it away "
                                            "to go on without the latest commits.",
                                            path)
                                : 0;
}

/* 0 for an asset that is no migration. */
static int64_t version_of(const struct asset *asset)
{
    return string_starts_with(asset->path, FOLDER) ? strtoll(asset->path + strlen(FOLDER), NULL, 10)
                                                   : 0;
}

void migrate_check_whole(struct db *db)
{
    const char *first = db_select_text(db, "PRAGMA integrity_check(1)", NULL);
    if (!string_is(first, "ok"))
        db_refuse(db, ERROR_INVALID, "It is damaged (%.200s). Restore a backup.", first);
}

/* Reading all of a large database would slow every start, so only the ends of its tables are read.
 */
static void look_for_damage(struct db *db)
{
    if (db_select_integer(db,
                          "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
                          NULL) <= MAX_SIZE_CHECKED_WHOLE) {
        migrate_check_whole(db);
        return;
    }
    struct strings probes =
        db_select_strings(db,
                          "SELECT format('SELECT * FROM \"%w\" ORDER BY rowid %s LIMIT 1', name,"
                          " value) FROM pragma_table_list, json_each('[\"ASC\", \"DESC\"]')"
                          " WHERE pragma_table_list.type = 'table' AND NOT wr",
                          NULL);
    FOR_EACH (probe, probes)
        db_script(db, *probe);
}

int64_t migrate_version(struct db *db)
{
    return db_select_integer(db, "PRAGMA user_version", NULL);
}

void migrate_check(struct db *db)
{
    int64_t newest = 0;
    for (const struct asset *asset = assets; asset->path; asset++)
        if (version_of(asset))
            newest = version_of(asset);

    int64_t version = migrate_version(db);
    if (version > newest || version < 0)
        db_refuse(db, ERROR_INVALID,
                  "It has schema version %" PRId64 ", and this benchd knows up to %" PRId64
                  "; use the newer benchd that wrote it.",
                  version, newest);
    if (db_select_integer(db, "SELECT count(*) FROM sqlite_schema", NULL) &&
        db_select_integer(db, "PRAGMA application_id", NULL) != APPLICATION_ID)
        db_refuse(db, ERROR_INVALID, "It is another program's database.");
    look_for_damage(db);
}

void migrate_apply(struct db *db)
{
    int64_t version = migrate_version(db);
    for (const struct asset *asset = assets; asset->path; asset++) {
        if (version_of(asset) <= version)
            continue;
        db_script(db, "BEGIN IMMEDIATE");
        db_script(db, asset->data);
        migrate_touch(db);
        db_script(db, arena_printf(db->arena, "PRAGMA user_version = %" PRId64 "; COMMIT",
                                   version_of(asset)));
    }
}

void migrate_touch(struct db *db)
{
    db_script(db, SET_APPLICATION_ID(APPLICATION_ID));
}
