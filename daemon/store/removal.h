/* Deleting results, with what follows from it: baselines hold theirs, and steps are found anew. */
#pragma once

#include <jansson.h>

struct db;

void removal_of_job(struct db *db, const char *id);
void removal_of_run(struct db *db, const char *id);
/* All of them, or none. */
void removal_of_runs(struct db *db, const json_t *ids);
