/* Where a project's commands run: under bubblewrap, with one folder of their own. */
#pragma once

#include "model/sample.h"
#include "os/os.h"

/* What this machine's administrator has said about running projects. The first three list them. */
struct project_rules {
    struct strings allowed;
    struct strings without_sandbox;
    struct strings with_network; /* while they are built */
    struct strings visible_paths;
    struct strings hidden_paths; /* benchd's own, in case they lie within the visible ones */
    const char *builds_directory;
    int64_t quota_bytes;
};

/* What a sandbox's folder holds. */
#define SANDBOX_CHECKOUT "checkout"
#define SANDBOX_HOME "home"
#define SANDBOX_TMP "tmp"
#define SANDBOX_PRINTED "printed"
#define SANDBOX_SOURCE "source.tar"

struct sandbox {
    const struct project_rules *rules;
    const struct code *code;
    const char *folder;
    bool is_build;
};

/* False where the administrator has switched it off. */
bool sandbox_is_on(const struct sandbox *sandbox);
/* Why this machine cannot run the project, or NULL. */
const char *sandbox_obstacle(struct arena *arena, const struct project_rules *rules,
                             const char *project);
/* Makes the folder, which only its owner may enter, and what is missing in it. */
int sandbox_create(const struct sandbox *sandbox, struct error *error);
const char *sandbox_path(struct arena *arena, const struct sandbox *sandbox, const char *name);
/* The folders in which commands are looked for, as PATH lists them. */
struct strings sandbox_search_path(struct arena *arena, const struct sandbox *sandbox);

/* Puts the sandbox between the worker that `command` starts, and a second worker inside. */
struct strings sandbox_wrap(struct arena *arena, const struct sandbox *sandbox,
                            struct strings command);
/* For that second worker. The caller adds the commands and the limits on time and memory. */
struct command_request *sandbox_request(struct arena *arena, const struct sandbox *sandbox,
                                        bool keeps_output);
/* Adds the remedy to a failure that is bubblewrap's own. Returns whether it was one. */
bool sandbox_explain(const char *project, struct error *error);
