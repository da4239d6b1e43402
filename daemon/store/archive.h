/* The whole store as records that refer to each other by id: what /export gives and /imports takes
 * back. Exports outlive releases, so a member of a record never changes its meaning. Secrets and
 * the state of work in progress are left out. */
#pragma once

#include "base/json.h"

#define ARCHIVE_MARK "benchd_export"
#define ARCHIVE_FORMAT 1

struct db;

/* The next few records, from one read transaction. `position` starts as an empty object. The first
 * record has ARCHIVE_MARK, the rest a "type", and the last is of the type "end". */
json_t *archive_read_next(struct db *db, json_t *position);

struct restoration;

struct restoration *restoration_begin(struct db *db);
/* What is there already stays as it is. A bad record fails the transaction. */
void restoration_add(struct restoration *restoration, json_t *record);
/* Gives {"added": counts by type, "notes", "job": the id of the last one, or null}. */
json_t *restoration_end(struct restoration *restoration);
