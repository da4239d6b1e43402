/* How long a plan will take and how much it will write, before it runs. */
#pragma once

#include "testfiles/dataset.h"

struct forecast {
    double iteration_ns;
    double check_ns;
    double sample_ns; /* with its process and its warm-up */
    double check_write_bytes;
    double sample_write_bytes;
};

/* `median_ns` is from an earlier run of the case, or NaN: then a guess stands in, which may be ten
 * times off. `files` are empty for a case without any. */
struct forecast forecast_case(const json_t *settings, const struct dataset *files,
                              double median_ns);
/* For `samples: auto`, as many as the budget allows. */
double forecast_samples(const json_t *job_settings, double round_ns);
