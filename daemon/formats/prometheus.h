/* Prometheus's text format. */
#pragma once

#include "base/json.h"

#define PROMETHEUS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* `gauges` are from gauges_read(). */
void prometheus_write(struct text *out, const json_t *gauges);
