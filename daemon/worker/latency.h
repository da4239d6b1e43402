/* The latencies of chunks. Each thread counts into a histogram of its own. */
#pragma once

#include <jansson.h>
#include <stdint.h>

void latency_record(int64_t nanoseconds);
/* These two only while no thread records. */
void latency_reset(void);
/* As histogram_to_json() gives it; NULL when nothing was recorded. */
json_t *latency_to_json(void);
