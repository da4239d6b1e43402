/* A job file or a command line of fio's, up to the plan of its spec. */
#include "fuzz.h"
#include "imports/fio_jobs/translate.h"
#include "spec/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    LOCAL_ARENA(arena);
    char *text = fuzz_dup_text(data, size);
    struct fio_target target = {"default", size % 2 ? 0 : GIB};
    struct map spec = {0};
    struct strings notes = {0};
    struct plan plan;
    struct error error = {0};
    if (fio_translate(&arena, text, target, &spec, &notes, &error) ||
        spec_plan(&arena, spec, NULL, &plan, &error))
        REQUIRE(error.kind && error.kind <= ERROR_INVALID && *error.detail);
    else
        REQUIRE(plan.cases.count == value_list(map_get(spec, "cases")).count);
    free(text);
    return 0;
}
