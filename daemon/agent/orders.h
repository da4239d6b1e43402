/* What an agent makes of its hub's orders, which may come from another release. */
#pragma once

#include "base/json.h"

/* Rewrites the jobs to start in this release's terms. Settings that the hub did not know get their
 * defaults. A case with one that is unknown here becomes `unsupported`: ignoring it would measure
 * something else under its name. */
void orders_localise(json_t *orders);
