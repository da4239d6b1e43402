/* Signs within a run's samples that something other than the case was measured. */
#pragma once

#include "stats/samples.h"

/* The positions of samples that lie far from the rest, as a list. */
json_t *stats_outliers(struct samples samples);
/* The later half's median over the earlier half's where they clearly differ; otherwise 1. */
double stats_drift(struct samples samples);
/* Adds both to `report`, as "outliers" and "drift_ratio", with a warning for each that is found. */
void stats_report_disturbance(json_t *report, const json_t *samples_ns, json_t *warnings);
