/* The figures by which runs can be compared. For every one of them, less is better. */
#pragma once

#include "stats/ratio.h"

/* The triggers that keep the table `blocks` list them too. */
#define METRIC_NAMES "time cpu peak_rss rss_growth longest_stall"

/* A run's value of the metric in each sample; none when its runtime cannot tell. */
struct samples metric_samples(const json_t *run, const char *metric);
double metric_median(const json_t *run, const char *metric);
/* "ns" or "bytes". */
const char *metric_unit(const char *metric);
/* The other's figure over the base's. */
struct ratio metric_ratio(const json_t *base, const json_t *other, const char *metric);
