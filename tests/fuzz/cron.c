/* A cron expression, and its next two turns. */
#include "hub/scheduler.h"

#include "fuzz.h"

#define SOME_TIME INT64_C(1772352000000)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_dup_text(data, size);
    struct cron cron;
    struct error error;
    if (cron_parse(text, &cron, &error) == 0) {
        int64_t next = cron_next(&cron, SOME_TIME, size % 2);
        REQUIRE(next > SOME_TIME && next % 60000 == 0 && cron_next(&cron, next, size % 2) > next);
    }
    free(text);
    return 0;
}
