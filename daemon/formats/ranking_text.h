/* A job's runs as ranked tables, each with what can be said of it. */
#pragma once

#include "analysis/ranking.h"
#include "base/units.h"
#include "formats/report.h"

void ranking_text(struct arena *arena, struct report report, struct runs runs,
                  struct rankings rankings);
/* " (LOW to HIGH)", or nothing when the interval is not known. */
struct short_text interval_text(struct interval interval);
