/* A job's spec, up to what a dry run says of it. */
#include "spec/spec.h"

#include "fuzz.h"
#include "runner/estimate.h"
#include "spec/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    json_t *names = json_pack("{s:o, s:o, s:o}", "target", json_words("default"), "runtime",
                              json_words("native node go"), "corpus", json_words("site own"));
    json_t *spec = document_parse((const char *)data, size, &error);
    json_t *plan = spec ? spec_plan(spec, names, &error) : NULL;
    REQUIRE(plan || (error.kind && error.kind <= ERROR_INVALID && *error.detail));
    if (plan)
        json_decref(needs_of(plan, NULL));
    json_decref(plan);
    json_decref(spec);
    json_decref(names);
    return 0;
}
