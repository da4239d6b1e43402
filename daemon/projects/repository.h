/* The hub's copy of a project's git repository. A user's text reaches git only as one argument
 * after `--end-of-options`. */
#pragma once

#include "model/code.h"
#include "model/project.h"
#include "os/os.h"

struct repository {
    struct arena *arena;
    const struct projects *projects;
    const char *project;
    const char *path; /* of the copy */
    struct error *error;
    const struct cancel_token *cancel; /* optional */

    /* Known after repository_fetch(). */
    const char *main_line;
    struct index times; /* by commit, for all that have been walked */
    struct index on_main_line;
};

/* `directory` holds the copies of all projects. It fails for a project without a repository. */
int repository_open(struct arena *arena, const struct projects *projects, const char *directory,
                    const char *project, struct repository *repository, struct error *error);
/* Brings the copy up to date. All but repository_archive() need that first. */
int repository_fetch(struct repository *repository);

/* A revision that is not on a main line gets `branch`, or else its own name if it is a branch. */
int repository_resolve(struct repository *repository, const char *revision, const char *branch,
                       const char *field, struct commit *commit);
/* From one commit to another, both included, each the parent of the next. It is empty when the
 * first is no ancestor of the second. */
int repository_path(struct repository *repository, const struct commit *first,
                    const struct commit *last, struct commits *path);
/* The branches and tags, the latest first. */
int repository_names(struct repository *repository, struct strings *names);
/* Fails with ERROR_NOT_FOUND when the commit has no such file. */
int repository_read(struct repository *repository, const char *commit, const char *name,
                    struct text *content);
/* Writes the commit's files as a tar archive. */
int repository_archive(struct repository *repository, const char *commit, const char *path);
