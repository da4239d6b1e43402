/* The state of the lab in a few figures, for monitoring. */
#pragma once

#include "base/json.h"

/* So many machines and series have figures of their own, since each costs the monitor memory. */
#define GAUGES_MAX_LISTED 1000

struct db;

/* Each member is a list of rows, with a "value" and otherwise labels. */
json_t *gauges_read(struct db *db);
