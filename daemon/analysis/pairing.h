/* Which run of one side is compared with which of the other. */
#pragma once

#include "model/run.h"

struct pairing_rule {
    bool any_two;                 /* each side is one run, to be compared whatever it is */
    const struct setting *varied; /* or NULL, to pair equal cases */
    struct value base_value;
    struct value other_value;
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
