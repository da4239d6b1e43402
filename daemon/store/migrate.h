/* Brings a database up to the newest of the numbered files in schema/migrations/. */
#pragma once

#include "store/db.h"

/* Refuses, before anything is written, a file that is not ours or comes from a newer release. */
void migrate_check(struct db *db);
void migrate_apply(struct db *db);
/* Writes the database's header again, unchanged. */
void migrate_touch(struct db *db);
