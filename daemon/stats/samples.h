/* A list of measurements. */
#pragma once

#include <jansson.h>

struct samples {
    double *values;
    size_t count;
};

/* The caller frees the values. */
struct samples samples_from_json(const json_t *numbers);
