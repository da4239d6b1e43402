#include "store/migrate.h"

#include "base/assets.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "schema/migrations/"
#define APPLICATION_ID 0x626E6368 /* "bnch" */
#define LARGEST_CHECKED_WHOLE (128 * MIB)
#define QUOTED(value) #value
#define SET_APPLICATION_ID(value) "PRAGMA application_id = " QUOTED(value)

/* 0 for an asset that is no migration. */
static int64_t version_of(const struct asset *asset)
{
    return string_starts_with(asset->path, FOLDER) ? strtoll(asset->path + strlen(FOLDER), NULL, 10)
                                                   : 0;
}

void migrate_check_whole(struct db *db)
{
    json_t *findings = db_values(db, "PRAGMA integrity_check(1)", NULL);
    const char *first = json_string_value(json_array_get(findings, 0));
    if (!string_is(first, "ok"))
        db_refuse(db, ERROR_INVALID, "It is damaged (%.200s). Restore a backup.", first);
    json_decref(findings);
}

/* Reading all of a large one would hold up every start, so only the ends of its tables are. */
static void look_for_damage(struct db *db)
{
    if (db_integer(db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
                   NULL) <= LARGEST_CHECKED_WHOLE) {
        migrate_check_whole(db);
        return;
    }
    json_t *probes =
        db_values(db,
                  "SELECT format('SELECT * FROM \"%w\" ORDER BY rowid %s LIMIT 1', name,"
                  " value) FROM pragma_table_list, json_each('[\"ASC\", \"DESC\"]')"
                  " WHERE pragma_table_list.type = 'table' AND NOT wr",
                  NULL);
    FOR_EACH_ITEM (probe, i, probes)
        db_script(db, json_string_value(probe));
    json_decref(probes);
}

int64_t migrate_version(struct db *db)
{
    return db_integer(db, "PRAGMA user_version", NULL);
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
    if (db_integer(db, "SELECT count(*) FROM sqlite_schema", NULL) &&
        db_integer(db, "PRAGMA application_id", NULL) != APPLICATION_ID)
        db_refuse(db, ERROR_INVALID, "It is another program's database.");
    look_for_damage(db);
}

void migrate_apply(struct db *db)
{
    int64_t version = migrate_version(db);
    for (const struct asset *asset = assets; asset->path; asset++) {
        if (version_of(asset) <= version)
            continue;
        char commit[128];
        snprintf(commit, sizeof commit, "PRAGMA user_version = %" PRId64 "; COMMIT",
                 version_of(asset));
        db_script(db, "BEGIN IMMEDIATE");
        db_script(db, asset->data);
        migrate_touch(db);
        db_script(db, commit);
    }
}

void migrate_touch(struct db *db)
{
    db_script(db, SET_APPLICATION_ID(APPLICATION_ID));
}
