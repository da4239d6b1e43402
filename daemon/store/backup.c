#include "store/backup.h"

#include "store/db.h"
#include "store/migrate.h"

static int finish(struct db *db, const char *path, struct error *error)
{
    int result = db_failed(db) ? error_set(error, db->error.kind, "cannot back up %s. %s", path,
                                           db->error.detail)
                               : 0;
    db_close(db);
    return result;
}

int backup_database(const char *from, const char *to, struct error *error)
{
    if (migrate_check_files(from, error))
        return -1;
    struct db *db = db_open(from, SQLITE_OPEN_READONLY);
    migrate_check(db);
    if (!migrate_version(db))
        db_refuse(db, ERROR_INVALID, "It is empty.");
    bool readable = !db_failed(db);
    db_execute(db, "VACUUM INTO :path", PARAMS(PARAM_WITH("path", to, VERBATIM)));
    if (readable && db->error.kind == ERROR_NO_SPACE)
        error_set(&db->error, ERROR_NO_SPACE, "The backup's disk is full.");
    if (finish(db, from, error))
        return -1;
    db = db_open(to, SQLITE_OPEN_READONLY);
    migrate_check_whole(db);
    return finish(db, from, error);
}
