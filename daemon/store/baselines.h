/* Jobs pinned under a name, to compare later ones with. */
#pragma once

#include "store/page.h"

extern const struct page_source baselines_source;

/* Moves the name if it is taken. */
void baselines_pin(struct db *db, const char *name, const char *job_id);
json_t *baselines_find(struct db *db, const char *name);
void baselines_delete(struct db *db, const char *name);
/* Fails the transaction if a baseline holds that job, or the job of that run. */
void baselines_protect(struct db *db, const char *job_or_run_id);
