/* A project's own code: the commit and the commands that a case runs. */
#pragma once

#include "model/record.h"

struct commit {
    const char *id;
    const char *branch; /* whose history its runs join */
    const char *subject;
    /* Its place in that history. It is the committer's date, but always after the parent's. */
    int64_t time;
};
DEFINE_LIST(commits, struct commit);

/* An entry of `benchmarks` in benchd.json. */
struct benchmark {
    const char *name;
    const char *prepare; /* optional */
    const char *run;
    const char *check; /* optional */
    bool prints_results;
};
DEFINE_LIST(benchmarks, struct benchmark);

struct code {
    const char *project;
    struct commit commit;
    const char *build; /* optional */
    struct benchmark benchmark;
};

/* Whether it is a whole hash, and so fit to be an argument or a part of a path. Accepts NULL. */
bool commit_id_is_valid(const char *id);
/* NULL when the list does not have it. */
const struct commit *commits_find(struct commits commits, const char *id);

extern const struct record_type commit_type, benchmark_type, code_type;
/* As much of a failed command's output as a run keeps. */
struct strings output_last_lines(struct arena *arena, const char *output);
