/* benchd as a service: starts its parts in order, serves until a signal comes, and stops them in
 * reverse. */
#pragma once

#include "station.h"

int hub_run(const struct station *station, struct error *error);
