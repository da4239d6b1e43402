/* Series: the runs of one case on one machine under one platform tag. */
#pragma once

#include "store/page.h"

extern const struct page_source series_source;

/* The series of a new run, created if need be. `job` has machine_seq and platform. */
int64_t series_intern(struct db *db, const json_t *job, const char *key, const json_t *run);
json_t *series_find(struct db *db, const char *id);
