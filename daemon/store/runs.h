/* Runs. They are written once, with the end of their job, and never changed. */
#pragma once

#include "base/units.h"
#include "store/page.h"

extern const struct page_source runs_source;

/* `place` has job_seq, machine_seq, platform, position and series_key, and from an export also the
 * run's id and series_id. `run` is as the runner made it. */
void runs_insert(struct db *db, const json_t *place, const json_t *run);
/* The member of a run from outside that the store and the formats could not work with, or "". */
struct short_text run_flaw(const json_t *run);
json_t *runs_find(struct db *db, const char *id);
/* In case order; for a parent, child by child. */
json_t *runs_of_job(struct db *db, const char *job_id);
