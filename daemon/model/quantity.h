/* Figures in the unit of a metric, as people type them and as people read them. */
#pragma once

#include "base/units.h"

#define UNIT_NS "ns"
#define UNIT_BYTES "bytes"
#define UNIT_BYTES_PER_SECOND "bytes/s"
#define UNIT_PER_SECOND "1/s"

/* Returns NULL, or what is wrong, worded to follow the quoted input. */
const char *quantity_parse(const char *text, const char *unit, double *value);
/* A dash for NaN. */
struct short_text quantity_text(double value, const char *unit);
