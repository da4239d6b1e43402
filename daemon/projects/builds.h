/* The builds that this machine keeps. Jobs that run code have the machine to themselves, so only
 * one uses these at a time. They never run in a kept build, but in a copy of it. */
#pragma once

#include "projects/sandbox.h"

/* Where the build of this code is, or is to be made. */
struct sandbox builds_locate(struct arena *arena, const struct project_rules *rules,
                             const struct code *code);
/* The space that a kept build takes, or NONE. It counts as a use. */
int64_t builds_use(const struct sandbox *build);
/* Gives the build an empty folder. */
int builds_begin(const struct sandbox *build, struct error *error);
/* Keeps it, and removes the least recently used others until all fit the quota. */
int builds_keep(const struct sandbox *build, struct error *error);
void builds_discard(const struct sandbox *build);
int builds_copy(const struct sandbox *build, const struct sandbox *copy,
                const struct cancel_token *cancel, struct error *error);
