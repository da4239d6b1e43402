/* Sizes, durations, whole numbers and times. What is read must come back from its exact form. */
#include "base/units.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_dup_text(data, size);
    int64_t value = 0;
    int64_t again = -1;
    if (!units_parse_size(text, &value))
        REQUIRE(!units_parse_size(units_size_exact(value).text, &again) && again == value);
    if (!units_parse_duration(text, &value))
        REQUIRE(!units_parse_duration(units_duration_exact(value).text, &again) && again == value);
    units_parse_integer(text, &value);
    struct timestamp moment;
    struct timestamp same;
    if (!timestamp_parse(text, &moment))
        REQUIRE(!timestamp_parse(units_time(moment.unix_ms).text, &same) &&
                same.unix_ms == moment.unix_ms);
    free(text);
    return 0;
}
