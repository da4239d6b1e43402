/* Whose code a result is about, and what the administrator has said about each project. */
#pragma once

#include "model/record.h"

/* Each is NULL when the job did not say. */
struct origin {
    const char *project;
    const char *branch;
    const char *commit;
};

extern const struct record_type origin_type;

/* In the last two maps and in lists, this name stands for every project that has no entry of its
 * own. */
#define EVERY_PROJECT "*"
#define COMMIT_PLACEHOLDER "{commit}"

struct projects {
    struct map repositories;   /* by project: a folder or a URL */
    struct map main_branches;  /* by project: their names, separated by spaces */
    struct map commit_urls;    /* by project: an address with COMMIT_PLACEHOLDER */
    double min_change_percent; /* a smaller step alerts nobody */
};

extern const struct projects default_projects;

/* Whether a list of projects has this one, or EVERY_PROJECT. */
bool projects_include(struct strings list, const char *project);
struct strings projects_main_lines(struct arena *arena, const struct projects *projects,
                                   const char *project);
/* A job without a branch is always on a main line. */
bool projects_is_main_line(const struct projects *projects, const char *project,
                           const char *branch);
/* NULL without a pattern or without a commit. */
const char *projects_commit_url(struct arena *arena, const struct projects *projects,
                                const char *project, const char *commit);
/* A full hash is cut to its first 12 digits. Other text stays whole. Accepts NULL. */
const char *commit_shortened(struct arena *arena, const char *commit);
