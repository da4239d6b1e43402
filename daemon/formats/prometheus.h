/* Prometheus's text format. */
#pragma once

#include "model/series.h"

#define PROMETHEUS_TYPE "text/plain; version=0.0.4; charset=utf-8"

void prometheus_write(struct text *out, const struct gauges *gauges);
