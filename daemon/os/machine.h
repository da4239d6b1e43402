/* This machine: who it is, and how it is right now. Linux only. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/random.h"

/* The id is kept in the state directory, so that the name can change. */
int machine_load_id(const char *state_dir, struct id *id, struct error *error);
json_t *machine_describe(void);
