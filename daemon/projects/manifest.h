/* A project's benchd.json, which says how to build it and what to run. */
#pragma once

#include "projects/repository.h"

#define MANIFEST_NAME "benchd.json"

struct manifest {
    const char *build; /* optional */
    struct benchmarks benchmarks;
};

int manifest_parse(struct arena *arena, const struct text *content, struct manifest *manifest,
                   struct error *error);
/* `revision` names the commit in messages. */
int manifest_read(struct repository *repository, const char *commit, const char *revision,
                  struct manifest *manifest);
struct strings manifest_names(struct arena *arena, const struct manifest *manifest);
