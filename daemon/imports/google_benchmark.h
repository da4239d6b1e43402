/* What the readers of Google Benchmark's formats share. */
#pragma once

#include "imports/reading.h"

/* The library divides rates by CPU time, unless the benchmark chose real or manual time. This makes
 * its two own rates per second of real time. Other counters do not show whether they are rates. */
void google_benchmark_correct_rates(struct reading *reading, struct runs runs);
