/* Which run of one side is compared with which of the other. */
#pragma once

#include "spec/settings.h"

struct pairing_rule {
    bool any_two;                 /* each side is one run, to be compared whatever it is */
    const struct setting *varied; /* or NULL, to pair equal cases */
    const json_t *base_value;
    const json_t *other_value;
};

/* {"pairs": [[base, other]], "only_in_base": [run], "only_in_other": [run]}. Only runs that are
 * done pair up. With a varied setting, runs that do not have their side's value are left out. */
json_t *pairing_match(const json_t *base_runs, const json_t *other_runs,
                      const struct pairing_rule *rule);
