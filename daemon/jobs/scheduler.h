/* Submits the jobs of schedules when their turns come. */
#pragma once

#include "base/ticker.h"

/* Its context is the lab. */
ticker_step scheduler_step;
