#include "model/bisection.h"

const char *const step_kind_names[] = {"ends", "probe", "confirm", NULL};
const char *const step_verdict_names[] = {"open", "good", "bad", "unclear", "skipped", NULL};
static const char *const outcome_names[] = {"running",    "found",  "no_gap", "spread",
                                            "untestable", "unsure", NULL};

#define RECORD struct bisection_step
PRIVATE_RECORD_TYPE(step_type, "BisectionStep", "One commit, measured in turn with others.") = {
    CHOICE(kind, step_kind_names, 0,
           "`ends` holds bad against good, `probe` a commit between them against both, and "
           "`confirm` a commit against its parent."),
    FIELD(commit, 0),
    FIELD(subject, NULLABLE),
    FIELD(position, 0, "How many commits after good it is."),
    CHOICE(verdict, step_verdict_names, 0),
    FIELD(rounds, 0, "The samples of each commit in this step."),
    FIELD(ratio, NULLABLE, "Its value over that of good; with `confirm`, over its parent's."),
    FIELD(error, NULLABLE, "Why it was skipped."),
    {0},
};
#undef RECORD

#define RECORD struct bisection
RECORD_TYPE(bisection_type, "Bisection", "The search for the first bad commit.") = {
    CHOICE(outcome, outcome_names, 0,
           "Only `found` names a commit. `untestable` means that commits which do not build or "
           "run are in the way."),
    FIELD(text, NULLABLE, "The answer in words."),
    FIELD(commit, NULLABLE, "The first bad commit, confirmed against its parent."),
    FIELD(subject, NULLABLE),
    FIELD(commit_url, NULLABLE | IN_REPLY),
    FIELD(ratio, NULLABLE, "Its value over its parent's."),
    FIELD(ratio_ci, NULLABLE),
    FIELD(candidates, 0, "Without a commit: those that could not be told apart, oldest first."),
    FIELD(good, 0),
    FIELD(bad, 0),
    FIELD(gap_ratio, NULLABLE, "The value of bad over that of good."),
    FIELD(metric, NULLABLE),
    FIELD(result, NULLABLE, "Of a benchmark that prints results: the one that is followed."),
    FIELD(seeks_improvement, OPTIONAL),
    FIELD(commit_count, 0, "After good, up to and with bad."),
    FIELD(commits_tried, 0, "Each needs one build, unless that was kept."),
    NESTED(steps, FIELD_RECORDS, step_type, 0),
    NESTED(commits, FIELD_RECORDS, commit_type, IN_DOCUMENT | IN_MESSAGE),
    {0},
};
