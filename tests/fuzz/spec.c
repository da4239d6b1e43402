/* A job's spec, up to what a dry run says of it. */
#include "spec/spec.h"

#include "fuzz.h"
#include "runner/runner.h"
#include "spec/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    struct arena arena = {0};
    struct offers names = {.targets = strings_from_words(&arena, "default"),
                           .runtimes = strings_from_words(&arena, "native node go"),
                           .corpora = strings_from_words(&arena, "site own")};
    struct map spec;
    struct plan plan;
    if (document_parse(&arena, (const char *)data, size, &spec, &error) ||
        spec_plan(&arena, spec, &names, &plan, &error))
        REQUIRE(error.kind && error.kind <= ERROR_INVALID && *error.detail);
    else
        estimate_plan(&arena, &plan, (struct numbers){0});
    arena_fini(&arena);
    return 0;
}
