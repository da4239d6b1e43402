/* Two sides compared case by case, and the gate that follows. */
#pragma once

#include "analysis/differences.h"
#include "analysis/evidence.h"

/* A row for each pair in one metric, in their order. The verdicts allow for the number of rows. */
struct comparison_rows comparison_judge(struct arena *arena, struct run_pairs pairs,
                                        const struct metric *metric, struct history_source history);

struct unfinished_run {
    const char *side; /* optional */
    const char *name;
    const char *machine;
    enum run_state state;
    const char *error;
};
DEFINE_LIST(unfinished_runs, struct unfinished_run);

enum gate_outcome { GATE_PASS, GATE_FAIL, GATE_INCONCLUSIVE };

/* Something that the data cannot tell. */
struct doubt {
    const char *name; /* of the case, if it is about one */
    const char *text;
    int64_t samples_needed;
};
DEFINE_LIST(doubts, struct doubt);

struct gate {
    double percent;
    bool strict;
    enum gate_outcome outcome;
    bool passed;
    struct strings failures; /* all that makes it not pass */
    struct strings losses;   /* those of them that are no doubts; clients do not see it */
    /* The first loss that is a missing result. Clients see it only in the answer. */
    const char *first_absence;
    struct doubts doubts;
    struct strings skipped;
};

/* Each member is NULL unless all runs of the side agree on it. */
struct compared_side {
    struct origin origin;
    const char *commit_url;
};

struct comparison {
    struct pairing pairing;
    struct metric_choice metrics;
    struct compared_side base;
    struct compared_side other;
    struct comparison_rows rows;
    double geomean_ratio;
    struct strings only_in_base;
    struct strings only_in_other;
    struct unfinished_runs not_done;
    struct strings recorded;
    struct metric_list unrecorded; /* asked for by name, and in no pair */
    struct strings notes;
    struct gate *gate;
    const char *answer;
};

extern const struct record_type comparison_type, unfinished_run_type, gate_type;

/* It has a row for each pair and metric. The caller sets the two sides. */
struct comparison comparison_of(struct arena *arena, const struct pairing *pairing,
                                struct metric_choice metrics, struct history_source history);

struct gate_rule {
    double percent; /* the largest loss that is allowed */
    bool strict;
    bool across_machines; /* the caller means to compare different machines */
};

/* Sets the comparison's gate, and marks the rows that other hardware keeps it from judging. */
void comparison_gate(struct arena *arena, struct comparison *comparison, struct gate_rule rule);
/* Adds a note if any of the runs has lost its samples. */
void comparison_note_dropped(struct arena *arena, struct strings *notes, struct run_pairs pairs);
