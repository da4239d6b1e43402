/* From a submitted spec to the plan of a job. */
#pragma once

#include "base/error.h"
#include "model/job.h"
#include "model/machine.h"

/* `names` are the targets, corpora and runtimes that the spec may use. NULL allows any. */
int spec_plan(struct arena *arena, struct map spec, const struct offers *names, struct plan *plan,
              struct error *error);
bool plan_runs_code(const struct plan *plan);
bool spec_runs_code(struct map spec);
/* Sets `bench` and `unsupported` from the settings of one case, as this release understands them.
 */
int spec_plan_case(struct arena *arena, struct map settings, struct planned_case *planned,
                   struct error *error);
/* Only the job's settings, with their defaults. Other members of the spec are ignored. */
int spec_job_settings(struct arena *arena, struct map spec, struct job_settings *settings,
                      struct error *error);

#define META_BRANCH_NOTE                                                                           \
    "meta.branch is only a label, so these runs join the main line's history; give branch "        \
    "instead to keep each branch apart, and see POST /jobs/move for the jobs so far"
/* Adds a note where `meta` was probably meant as one of the settings. */
void spec_note_meta(struct arena *arena, const struct job_settings *settings,
                    struct strings *notes);
/* For an error about a setting of a case from this entry of `cases`: changes its field to the one
 * that the spec has for it, such as `cases[2].file_size` for `file_sizes`. Returns -1. */
int spec_locate_field(struct map spec, size_t entry, struct error *error);
