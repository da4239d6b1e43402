/* The runs that one side of a comparison stands for. */
#pragma once

#include "base/json.h"

struct db;

#define SELECTION_KINDS "run job machine platform baseline"

/* `kind` is one of those above. A machine or platform gives the latest usable run of each case on
 * each machine. Fails the transaction when there is no such thing. */
json_t *selection_runs(struct db *db, const char *kind, const char *name);
