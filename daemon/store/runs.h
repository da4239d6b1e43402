/* Runs. They are written once, with the end of their job, and never changed. */
#pragma once

#include "store/page.h"

extern const struct page_source runs_source;

/* `job` has job_seq, machine_seq and platform; `run` is as the executor made it. */
void runs_insert(struct db *db, const json_t *job, size_t position, const char *series_key,
                 const json_t *run);
json_t *runs_find(struct db *db, const char *id);
/* In case order; for a parent, child by child. */
json_t *runs_of_job(struct db *db, const char *job_id);
