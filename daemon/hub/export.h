/* The export: the whole store as lines of JSON, which /export gives and /imports takes back. */
#pragma once

#include "base/text.h"

#include <stdint.h>

struct db;

/* How far an export has come. It starts zeroed. */
struct export_position {
    bool begun;
    size_t section;
    int64_t seq;
    int64_t records;
};

/* Appends the next few lines, and says whether more follow. All the pieces of an export must come
 * from one read transaction; store_check() tells whether one failed. */
bool export_add_piece(struct text *out, struct db *db, struct export_position *position);
