/* The runs that one side of a comparison stands for. */
#pragma once

#include "model/run.h"

struct db;

enum selection_kind { SELECT_RUN, SELECT_JOB, SELECT_MACHINE, SELECT_PLATFORM, SELECT_BASELINE };

extern const char *const selection_kind_names[];

/* A machine or a platform gives the latest usable run of each case on each machine. Fails the
 * transaction when there is nothing of that name. */
struct runs selection_runs(struct db *db, enum selection_kind kind, const char *name);
