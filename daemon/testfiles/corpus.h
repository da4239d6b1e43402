/* A user's own tree of files, which is only ever read. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define CORPUS_MAX_FILES 100000

/* The regular files below `directory` as {"path", "size"}, sorted by path. Symbolic links are not
 * followed, and our own test files are left out. */
json_t *corpus_list(const char *directory, struct error *error);
