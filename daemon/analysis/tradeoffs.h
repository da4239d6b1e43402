/* What the fastest way costs a server's other requests. */
#pragma once

#include "analysis/findings.h"

/* A sentence for each runtime whose runs have `loop_delay`. `rows` are ranked by time. */
struct strings tradeoffs_of(struct arena *arena, struct runs runs, struct places rows);
