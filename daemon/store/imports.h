/* Results that were measured by another tool. */
#pragma once

#include "base/json.h"
#include "base/random.h"

struct db;

/* Stores what import_read() gave as a finished job. `settings` has its "name", "platform" and
 * "meta". The same results on the same platform give the earlier job, and store nothing. */
struct id imports_insert(struct db *db, const json_t *import, const json_t *settings, bool *added);
