/* Jobs pinned under a name, to compare later ones with. */
#pragma once

#include "model/series.h"
#include "store/page.h"

extern const struct page_source baselines_source;

/* Moves the name if it is taken. */
void baselines_pin(struct db *db, const char *name, const char *job_id);
struct baseline *baselines_find(struct db *db, const char *name);
void baselines_delete(struct db *db, const char *name);
/* The name of a baseline that has that job or that run in it, or NULL. */
const char *baselines_holding(struct db *db, const char *job_or_run_id);
