/* Checks a database before it is used, and brings it up to the newest of the numbered files in
 * schema/migrations/. */
#pragma once

#include "store/db.h"

/* Refuses the damage that SQLite would not report. It takes a database that was cut short for a new
 * one, and a log with a damaged header for an empty one, which it then overwrites. */
int migrate_check_files(const char *path, struct error *error);
bool migrate_has_log(const char *path);
/* Refuses a database that is damaged, not ours, or from a newer release. It writes nothing. */
void migrate_check(struct db *db);
/* Reads every page, and compares each index with its table. */
void migrate_check_whole(struct db *db);
/* 0 for a new database. */
int64_t migrate_version(struct db *db);
void migrate_apply(struct db *db);
/* Writes the database's header again, unchanged. */
void migrate_touch(struct db *db);
