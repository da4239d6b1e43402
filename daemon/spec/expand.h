/* The steps from a spec's parsed settings to its cases and claims. */
#pragma once

#include "model/job.h"
#include "spec/settings.h"

/* Turns lists of values into every combination. A list is only walked where its setting applies,
 * and the walk stops at the limit on cases, so no spec costs more than that many to refuse. Set
 * the first four members, and zero the rest. */
struct expansion {
    struct arena *arena;
    struct error *error;
    struct map spec;          /* as the user gave it, for the fields of errors */
    struct map runtime_kinds; /* optional; as in struct offers */
    struct planned_cases cases;
    struct strings notes;
    struct strings left_out; /* the settings that were given but do not apply somewhere */
    struct index places;     /* for each of those, a `struct strings` that says where */
    size_t entries;
    size_t combinations;
    size_t sizes;

    /* Of the entry that is being expanded. */
    struct map axes;
    const char *label;
    unsigned shared_traits; /* the defaults of all its cases follow these */
    struct index seen;      /* its cases so far, by their settings */
};

/* Adds the cases of one entry. `axes` maps the names of settings to lists of parsed values. */
int expansion_add(struct expansion *expansion, struct map axes, const char *label);
/* Adds the last notes, and sets each case's series key, name, work and title. */
void expansion_finish(struct expansion *expansion);

/* Each `alongside` must name exactly one other case, which can run in the background. */
int check_alongside(struct planned_cases cases, struct error *error);
/* The machines of a group must all take the same samples. */
int check_together(const struct job_settings *settings, struct planned_cases cases,
                   struct error *error);

/* Makes one claim for each entry and each combination of swept settings. `preset_cases` are the
 * unaltered cases of the preset that `expect` came from, if it did. */
int expect_plan(struct expansion *expansion, struct value expect, struct planned_cases preset_cases,
                struct claims *claims);
