/* A job's runs as ranked tables, each with what can be said of it. */
#pragma once

#include "base/units.h"
#include "formats/report.h"

void ranking_text(struct report report, const json_t *runs, const json_t *ranking);
/* " (LOW to HIGH)" for something with a "ratio_ci", or else nothing. */
struct short_text ranking_interval(const json_t *row);
