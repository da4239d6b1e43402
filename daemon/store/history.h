/* BRIDGE: this whole file. */
#pragma once

#include "hub/history.h"
#include "store/page.h"

json_t *history_around(void *db, const json_t *run, const json_t *counterpart, const char *metric);
void history_refresh(struct db *db, const json_t *series_ids);
