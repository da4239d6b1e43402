/* --backup: copies a state directory, less its test files, so that the copy can take its place. */
#pragma once

#include "base/error.h"
#include "base/json.h"

int backup_run(const json_t *options, struct error *error);
