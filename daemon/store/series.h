/* Series: the runs of one case on one machine under one platform tag. */
#pragma once

#include "store/page.h"

extern const struct page_source series_source;

/* The series of a new run, created if need be. `place` is as for runs_insert(). */
int64_t series_intern(struct db *db, const json_t *place, const json_t *run);
/* By series key, for those cases of a plan that have run: on its platform, or else anywhere. */
json_t *series_latest_medians(struct db *db, const json_t *plan);
json_t *series_find(struct db *db, const char *id);
