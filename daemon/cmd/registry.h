/* The strategies that this worker was built with. */
#pragma once

#include "worker/work.h"

struct registry_entry {
    const char *workload;
    const char *name;
    const struct strategy *strategy;
};

/* Ends with an empty entry. */
extern const struct registry_entry registry[];
