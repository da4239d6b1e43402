/* Machines come and go: who may join under which id and name, and what becomes of their jobs. */
#pragma once

#include "base/error.h"
#include "model/machine.h"

/* A machine's name, trimmed. NULL when the input cannot be one. */
const char *joining_parse_name(struct arena *arena, struct value input, struct error *error);
