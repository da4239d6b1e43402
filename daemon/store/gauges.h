/* The state of the lab in a few figures, for monitoring. */
#pragma once

#include "model/series.h"

struct db;

/* At most `max_listed` machines and series get figures of their own. */
struct gauges gauges_read(struct db *db, int64_t max_listed);
