/* benchd as a service: starts its parts in order, serves until a signal comes, and stops them in
 * reverse. */
#pragma once

#include "cmd/installation.h"

int hub_run(const struct installation *installation, struct error *error);
