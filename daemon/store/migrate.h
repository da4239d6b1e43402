/* Brings a database up to the newest of the numbered files in schema/migrations/. */
#pragma once

#include "store/db.h"

/* Refuses, before anything is written, a file that is damaged, not ours, or from a newer release.
 */
void migrate_check(struct db *db);
/* Reads every page, and holds each index against its table. */
void migrate_check_whole(struct db *db);
/* 0 for a new database. */
int64_t migrate_version(struct db *db);
void migrate_apply(struct db *db);
/* Writes the database's header again, unchanged. */
void migrate_touch(struct db *db);
