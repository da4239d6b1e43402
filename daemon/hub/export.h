/* Results going out and coming in. The export is the whole store as lines of JSON, which /export
 * gives and /imports takes back. */
#pragma once

#include "base/random.h"
#include "imports/import.h"
#include "store/store.h"

/* How far an export has come. It starts zeroed. */
struct export_position {
    bool begun;
    enum export_kind kind;
    int64_t seq;
    int64_t records;
};

/* Appends the next few lines, and says whether more follow. All the pieces of an export must come
 * from one read transaction; store_check() tells whether one failed. */
bool export_add_piece(struct text *out, struct db *db, struct export_position *position);

struct restored {
    int64_t added[EXPORT_END]; /* by kind */
    struct strings notes;
    const char *last_job; /* the id of the export's last job without a parent, or NULL */
};

/* Adds all of an export or nothing, and changes nothing that the store has already. The bytes end
 * with a zero. */
int export_restore(struct arena *arena, struct store *store, const char *bytes, size_t length,
                   bool may_run_code, struct restored *restored, struct error *error);

/* The settings of a job that an import takes, beside `meta`. */
#define IMPORT_SETTINGS "name platform project branch commit"

/* Stores results that another tool measured as a finished job. Runs that are stored get their ids.
 * The same results with the same platform and origin give the earlier job, and store nothing. */
struct id imports_store(struct db *db, const struct import *import,
                        const struct job_settings *settings, bool *added);
