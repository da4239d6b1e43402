/* --check-config: finds what would stop a start or a job. It writes nothing and opens no port, so
 * it can run beside the daemon. */
#pragma once

#include "base/error.h"
#include "base/json.h"

int check_config(const json_t *options, struct error *error);
