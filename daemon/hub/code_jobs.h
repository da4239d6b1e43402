/* Jobs that run a project's code: which commits, which commands, and where the source comes from.
 */
#pragma once

#include "hub/submission.h"
#include "projects/manifest.h"

/* Among the repositories, it holds the archives that are being made for agents. */
#define OUTGOING_FOLDER "outgoing"

/* Opens a project's repository and fetches what is new in it. */
int code_open(struct arena *arena, const struct lab *lab, const char *project,
              struct repository *repository, struct error *error);
/* The revision of a case that names none. */
const char *code_default_revision(const struct repository *repository);

/* Gives the cases of a planned submission their code. It plans the spec again, with `names`, when
 * that leaves the benchmark or the revision open. */
int code_complete_plan(struct repository *repository, const struct offers *names,
                       struct submission *submission);
/* Makes a submission of a good and a bad revision into the search between them. */
int code_plan_bisection(struct submission *submission, struct bisection *bisection,
                        struct error *error);
/* For a schedule's turn, given the cases of its last job. Sets `spec` to one that measures the
 * commits that have come since, or to an empty one when there are none. */
void code_follow(const struct submission *submission, struct planned_cases before,
                 struct map *spec);

/* Writes a commit of the job as a tar archive. */
int code_write_source(const struct lab *lab, const struct assignment *job, const char *commit,
                      const char *path, const struct cancel_token *cancel, struct error *error);
