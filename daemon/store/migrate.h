/* Brings a database up to the newest of the numbered files in schema/migrations/. */
#pragma once

#include "store/db.h"

/* Refuses, before anything is written, a file that is damaged, not ours, or from a newer release.
 */
void migrate_check(struct db *db);
/* Fails unless the pragma answers "ok". */
void migrate_check_pages(struct db *db, const char *pragma);
void migrate_apply(struct db *db);
/* Writes the database's header again, unchanged. */
void migrate_touch(struct db *db);
