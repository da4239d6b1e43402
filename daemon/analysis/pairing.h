/* Which runs are compared with which. */
#pragma once

#include "model/run.h"

struct pairing_rule {
    bool any_two;                 /* each side is one run, to be compared whatever it is */
    const struct setting *varied; /* or NULL, to pair equal cases */
    struct value base_value;
    struct value other_value;
    bool any_processors; /* Go's names pair whatever number of processors they end with */
};

struct run_pair {
    const struct run *base;
    const struct run *other;
};
DEFINE_LIST(run_pairs, struct run_pair);
DEFINE_LIST(run_pointers, const struct run *);

struct pairing {
    struct run_pairs pairs;
    struct run_pointers only_in_base;
    struct run_pointers only_in_other;
};

/* Only runs that are done pair up. With a varied setting, runs that do not have their side's value
 * are left out altogether. */
struct pairing pairing_match(struct arena *arena, struct runs base, struct runs other,
                             const struct pairing_rule *rule);

/* Pairs the runs of each further revision with those of the first. */
struct pairing pairing_of_revisions(struct arena *arena, struct runs runs,
                                    struct strings revisions);

/* These two take the latest run of each of a branch's series. The first leaves out those that an
 * older commit left behind. */
struct runs runs_of_newest_commit(struct arena *arena, struct runs latest);
/* Keeps the jobs that have a case in common with `others`, on the same machines if there are such.
 * A case of those jobs that `others` lack is then missing, and one of another suite is not. */
struct runs runs_to_compare_with(struct arena *arena, struct runs latest, struct runs others,
                                 bool any_processors);
/* As processor_names_match() gives them. */
struct index runs_match_processor_names(struct arena *arena, struct runs base, struct runs other);
