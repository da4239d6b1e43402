/* BRIDGE: the old forms of some functions, until their callers have moved. */
#pragma once

#include "base/json.h"
#include "base/random.h"

#include <sys/resource.h>

char *command_dup_output(json_t *arguments, const char *input, int64_t timeout_ns,
                         const struct cancel_token *cancel, struct error *error);
json_t *command_locate(const char *program);
json_t *disk_describe(const char *directory);
bool disk_is_remote(const json_t *description);
bool disk_is_memory(const json_t *description);
json_t *machine_describe(void);
int process_start(struct process *process, const json_t *command, const json_t *variables,
                  const char *directory);
int process_finish(struct process *process);
