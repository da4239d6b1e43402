#include "stats/samples.h"

#include "base/alloc.h"

struct samples samples_from_json(const json_t *numbers)
{
    size_t count = json_array_size(numbers);
    struct samples samples = {xcalloc(count, sizeof(double)), count};
    for (size_t i = 0; i < count; i++)
        samples.values[i] = json_number_value(json_array_get(numbers, i));
    return samples;
}
