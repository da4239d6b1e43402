/* A figure whose unit a file gives in words, such as "ms", "ops/sec" or "Megabytes". */
#pragma once

#include "imports/reading.h"

struct given_figure {
    const char *unit;
    const char
        *name; /* optional. Without one, a time is the run's time, and the unit names the rest */
    enum better better; /* optional. Without it, the user's choice counts, and else the unit */
    bool is_sample;     /* or else it stands for the whole run */
    double value;
};

/* Times become nanoseconds, sizes bytes, and their rates are by the second. Any other unit stays as
 * it is. A value that is not finite is left out with a warning. A refusal names the line of
 * `object`, or `line`. */
int draft_add_given(struct reading *reading, struct draft *draft, struct given_figure figure,
                    const json_t *object);
int draft_add_given_at(struct reading *reading, struct draft *draft, struct given_figure figure,
                       size_t line);
/* NaN unless it is a time, or a time for each operation. */
double unit_in_nanoseconds(const char *unit);
