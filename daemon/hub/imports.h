/* Stores results that another tool measured, as a finished job. */
#pragma once

#include "base/random.h"
#include "imports/import.h"
#include "model/plan.h"
#include "store/store.h"

/* Uses the name, the platform and the meta of `settings`. The same results on the same platform
 * give the earlier job, and store nothing. Runs that are stored get their ids. */
struct id imports_store(struct db *db, const struct import *import,
                        const struct job_settings *settings, bool *added);
